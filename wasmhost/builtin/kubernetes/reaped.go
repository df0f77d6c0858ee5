package main

import (
	"fmt"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/health"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// reapedJob returns how a Job ended that its ttlSecondsAfterFinished has since removed,
// which can happen before anyone has seen it end. Only its events are left to tell. The
// verdict is pending if the object is no such Job, or the cluster has no such event.
func (c *client) reapedJob(r *request, at object.Ref) (health.Verdict, error) {
	if at.GroupKind() != "Job.batch" || r.Spec.Get("spec", "ttlSecondsAfterFinished") == nil || isInstaller(r.Spec) || homeOf(r) == "" {
		return absent, nil
	}
	last, _ := object.Decode(r.Record.Outputs) // with none, no event matches
	list := ask("list", object.Ref{APIVersion: "v1", Kind: "Event", Namespace: homeOf(r)})
	list.Fields = "involvedObject.kind=Job,involvedObject.uid=" + last.Text("metadata", "uid")
	response, err := c.send(list)
	if err != nil {
		return absent, fmt.Errorf("the Job is gone, and its events can't tell how it ended: %w", err)
	}
	if v := health.JobByEvents(objects(response.Items)); v.State != health.Pending {
		return v, nil
	}
	return absent, nil
}

// readReaped lets a Job that was complete when it was reaped count as applied.
func (c *client) readReaped(s *survey) error {
	if s.Purpose == sdk.ToRemove || s.Record == nil || !s.Record.SameSpec {
		return nil
	}
	v, err := c.reapedJob(s.request, s.at)
	if v.State == health.Ready {
		s.current, s.desired = *s.Record.Fields, *s.Record.Fields
	}
	return err
}
