package health

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

func decode(t *testing.T, text string) object.Object {
	t.Helper()
	o, err := object.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestJudge(t *testing.T) {
	const (
		seen    = `"observedGeneration": 2, `
		two     = `"replicas": 2`
		staged  = `"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": 2}}`
		manual  = `"updateStrategy": {"type": "OnDelete"}`
		rolling = seen + `"currentRevision": "a", "updateRevision": "b", `
	)
	conditions := func(list ...string) string { return `"conditions": [{` + strings.Join(list, "}, {") + `}]` }
	deadline := conditions(`"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"`)
	for _, c := range []struct{ kind, spec, status, want string }{
		{"apps/v1 Deployment", two, seen + `"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2`, "ready: 2 of 2"},
		{"apps/v1 Deployment", two, `"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "availableReplicas": 2`, "pending: its controller"},
		{"apps/v1 Deployment", "", seen + `"replicas": 2, "updatedReplicas": 1, "availableReplicas": 1`, "pending: 1 of 2 pods are old"},
		{"apps/v1 Deployment", "", seen + deadline, "failed: ProgressDeadlineExceeded"},
		{"apps/v1 Deployment", "", `"observedGeneration": 1, ` + deadline, "pending: its controller"},
		{"apps/v1 Deployment", "", seen + conditions(`"type": "ReplicaFailure", "status": "True", "message": "quota"`), "pending: 0 of 1 pods are updated; quota"},
		{"apps/v1 Deployment", `"replicas": 0`, "", "failed: replicas is 0"},
		{"apps/v1 StatefulSet", "", rolling + `"replicas": 1, "readyReplicas": 1`, "pending: 0 of 1 pods are updated"},
		{"apps/v1 StatefulSet", manual, rolling + `"replicas": 1, "readyReplicas": 1`, "ready"},
		{"apps/v1 StatefulSet", staged, rolling + `"replicas": 3, "readyReplicas": 3`, "pending: 0 of the 1 pods from partition 2"},
		{"apps/v1 StatefulSet", staged, rolling + `"replicas": 3, "readyReplicas": 3, "updatedReplicas": 1`, "ready"},
		{"apps/v1 StatefulSet", `"minReadySeconds": 9`, seen + `"replicas": 1, "readyReplicas": 1`, "pending: 0 of 1 pods are available"},
		{"apps/v1 DaemonSet", "", seen + `"desiredNumberScheduled": 0`, "pending: no node"},
		{"apps/v1 DaemonSet", "", seen + `"desiredNumberScheduled": 2, "numberAvailable": 2, "updatedNumberScheduled": 1`, "pending: 1 of 2 pods are updated"},
		{"apps/v1 DaemonSet", manual, seen + `"desiredNumberScheduled": 2, "numberAvailable": 2`, "ready"},
		{"apps/v1 ReplicaSet", two, seen + `"replicas": 2, "availableReplicas": 1`, "pending: 1 of 2"},
		{"batch/v1 Job", "", `"failed": 1`, "pending: it is not complete"},
		{"batch/v1 Job", "", conditions(`"type": "FailureTarget", "status": "True", "reason": "DeadlineExceeded"`), "failed: DeadlineExceeded"},
		{"v1 Pod", "", conditions(`"type": "PodScheduled", "status": "False", "reason": "Unschedulable"`), "pending: Unschedulable"},
		{"v1 Pod", "", `"phase": "Failed", "reason": "Evicted"`, "failed: Evicted"},
		{"v1 PersistentVolumeClaim", "", `"phase": "Lost"`, "failed"},
		{"v1 Service", `"type": "LoadBalancer"`, `"loadBalancer": {"ingress": [{}]}`, "pending"},
		{"v1 Service", `"type": "LoadBalancer"`, `"loadBalancer": {"ingress": [{"hostname": "lb"}]}`, "ready: its address is lb"},
		{"apiextensions.k8s.io/v1 CustomResourceDefinition", "", "", "pending"},
		{"apiextensions.k8s.io/v1 CustomResourceDefinition", "", conditions(`"type": "NamesAccepted", "status": "False"`), "failed"},
		{"apiregistration.k8s.io/v1 APIService", "", conditions(`"type": "Available", "status": "False"`), "pending"},
		{"apps/v1 deployment", "", "", "failed: Kubernetes has no kind"},
		{"apps/v1 Deployment.", "", "", "failed: Kubernetes has no kind"},
		{"a.test/v1 Widget", "", `"observedGeneration": "1"`, "pending: its controller"},
		{"a.test/v1 Deployment", `"replicas": 0`, "", "ready: it exists"},
		{"a.test/v1 Widget", "", `"observedGeneration": 1, ` + conditions(`"type": "Ready", "status": "True"`), "pending"},
		{"a.test/v1 Widget", "", conditions(`"type": "Ready", "status": "True", "observedGeneration": 1`), "pending"},
		{"a.test/v1 Widget", "", conditions(`"type": "Ready", "status": "Unknown"`), "pending: Ready is Unknown"},
		{"a.test/v1 Widget", "", conditions(`"type": "Ready", "status": "False"`, `"type": "Stalled", "status": "True", "message": "bad"`), "failed: bad"},
		{"a.test/v1 Widget", "", conditions(`"type": "Stalled", "status": "True", "observedGeneration": 1`), "pending"},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		text := fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"generation": 2}, "spec": {%s}, "status": {%s}}`, apiVersion, kind, c.spec, c.status)
		v := Rules{}.Judge(decode(t, text))
		if got := fmt.Sprintf("%s: %s", v.State, v.Reason); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, c.want)
		}
	}
}

func TestPodSelector(t *testing.T) {
	o := decode(t, `{"apiVersion": "apps/v1", "spec": {"selector": {"matchLabels": {"b": "2", "a": "1"}, "matchExpressions": [
		{"key": "c", "operator": "NotIn", "values": ["x", "y"]}, {"key": "d", "operator": "DoesNotExist"}]}}}`)
	if got, want := PodSelector(o), "a=1,b=2,c notin (x,y),!d"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStuckPodPrefersOneThatTellsWhy(t *testing.T) {
	got := StuckPod([]object.Object{
		decode(t, `{"metadata": {"name": "new", "creationTimestamp": "2"}}`),
		decode(t, `{"metadata": {"name": "old", "creationTimestamp": "1"}, "status": {"initContainerStatuses": [{"name": "seed", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}}`),
	})
	if want := "pod old: container seed: CrashLoopBackOff"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyTheLatestRolloutFailsADeployment(t *testing.T) {
	sets := []object.Object{
		decode(t, `{"metadata": {"name": "web-a", "annotations": {"deployment.kubernetes.io/revision": "10"}}}`),
		decode(t, `{"metadata": {"name": "web-b", "annotations": {"deployment.kubernetes.io/revision": "9"}}}`),
	}
	for name, want := range map[string]State{"web-a": Failed, "web-b": Pending, "unlisted": Failed} {
		if got := Reconsider(failed("ReplicaSet %q has timed out progressing.", name), sets); got.State != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}
