package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

// pod fails only in the phase Failed: a container that crashes or can't be
// pulled is tried again, and may yet come up.
func pod(o object.Object) Verdict {
	phase := cmp.Or(o.Text("status", "phase"), "Pending")
	switch {
	case phase == "Succeeded":
		return ready("it has succeeded")
	case phase == "Failed":
		return failed("%s", cmp.Or(joined(o.Text("status", "reason"), o.Text("status", "message")), trouble(o), "it has failed"))
	case phase == "Running" && conditionOf(o, "Ready").status == "True":
		return ready("it is running and ready")
	}
	return pending("%s", cmp.Or(trouble(o), "its phase is "+phase+", and it is not ready"))
}

// trouble names what holds a pod up, if its status tells.
func trouble(pod object.Object) string {
	if c := conditionOf(pod, "PodScheduled"); c.status == "False" {
		return c.String()
	}
	for _, c := range append(pod.Maps("status", "initContainerStatuses"), pod.Maps("status", "containerStatuses")...) {
		if reason := c.Text("state", "waiting", "reason"); reason != "" && reason != "PodInitializing" {
			return fmt.Sprintf("container %s: %s", c.Text("name"), joined(reason, c.Text("state", "waiting", "message")))
		}
		if code := c.Int(0, "state", "terminated", "exitCode"); code != 0 {
			return fmt.Sprintf("container %s: %s", c.Text("name"), joined(fmt.Sprint("exited with ", code), c.Text("state", "terminated", "reason")))
		}
	}
	if c := conditionOf(pod, "Ready"); c.status == "False" {
		return c.String()
	}
	return ""
}

// PodSelector returns the label selector of a workload's pods, or "" for other kinds.
func PodSelector(o object.Object) string {
	if group := o.Ref().Group(); group != "apps" && group != "batch" {
		return ""
	}
	var terms []string
	labels := o.Map("spec", "selector", "matchLabels")
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		terms = append(terms, key+"="+labels.Text(key))
	}
	for _, e := range o.Maps("spec", "selector", "matchExpressions") {
		var values []string
		for _, v := range e.List("values") {
			values = append(values, fmt.Sprint(v))
		}
		switch key, operator := e.Text("key"), e.Text("operator"); operator {
		case "Exists":
			terms = append(terms, key)
		case "DoesNotExist":
			terms = append(terms, "!"+key)
		default:
			terms = append(terms, fmt.Sprintf("%s %s (%s)", key, strings.ToLower(operator), strings.Join(values, ",")))
		}
	}
	return strings.Join(terms, ",")
}

// StuckPod names the pod that best explains why a workload isn't ready: the
// newest that reports trouble, or else any that isn't ready. It is "" if all are.
func StuckPod(pods []object.Object) string {
	pods = slices.DeleteFunc(slices.Clone(pods), func(p object.Object) bool { return p.Terminating() || pod(p).State == Ready })
	if len(pods) == 0 {
		return ""
	}
	worst := slices.MaxFunc(pods, func(a, b object.Object) int {
		return cmp.Or(
			cmp.Compare(min(len(trouble(a)), 1), min(len(trouble(b)), 1)),
			cmp.Compare(a.Text("metadata", "creationTimestamp"), b.Text("metadata", "creationTimestamp")))
	})
	return fmt.Sprintf("pod %s: %s", worst.Ref().Name, pod(worst).Reason)
}
