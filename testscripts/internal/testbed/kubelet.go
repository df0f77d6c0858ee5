package testbed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

type pod struct {
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		RestartPolicy string
		Containers    []struct{ Name, Image string }
	}
}

// playKubelet gives each new pod a status, until the API server is gone.
func (k *KubeCluster) playKubelet() {
	for {
		response, err := k.client.Get(k.URL + "/api/v1/pods?watch=true")
		if err != nil {
			return
		}
		for events := json.NewDecoder(response.Body); ; {
			var event struct {
				Type   string
				Object pod
			}
			if events.Decode(&event) != nil {
				break
			}
			if p := event.Object; event.Type == "ADDED" {
				path := fmt.Sprintf("/api/v1/namespaces/%s/pods/%s/status", p.Metadata.Namespace, p.Metadata.Name)
				_ = k.Do(http.MethodPatch, path, `{"status": `+p.status()+`}`) // it may be gone already
			}
		}
		_ = response.Body.Close()
	}
}

// status goes by the first container's image. One with "missing" in its name can't
// be pulled, one with "failing" fails, and any other runs, or succeeds if it is meant to end.
func (p pod) status() string {
	switch first := p.Spec.Containers[0]; {
	case strings.Contains(first.Image, "missing"):
		return fmt.Sprintf(`{"containerStatuses": [{"name": %q, "state": {"waiting": {"reason": "ImagePullBackOff"}}}]}`, first.Name)
	case strings.Contains(first.Image, "failing"):
		return fmt.Sprintf(`{"phase": "Failed", "containerStatuses": [{"name": %q, "state": {"terminated": {"exitCode": 1}}}]}`, first.Name)
	case p.Spec.RestartPolicy != "Always":
		return `{"phase": "Succeeded"}`
	}
	return `{"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}`
}
