package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/health"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// conclude fills in the reply.
func (c *client) conclude(s *survey, all []*survey) (err error) {
	if s.planning() && s.desired == nil {
		s.desired = s.manifest
		s.noteUnserved(all)
	}
	s.askToReinstall()
	changes := !s.planning() || !s.current.Equal(s.desired)
	if s.planning() && changes && s.Purpose == sdk.ToPlan {
		if v := rulesOf(s.Options).Foresee(s.desired); v.State == health.Failed {
			return errors.New(v.Reason)
		}
	}
	s.reply.Current, s.reply.Desired = shown(s.current), shown(s.desired)
	if s.live != nil {
		s.describeLive(changes)
	}
	if s.Purpose == sdk.ToRemove || len(s.reply.Replaces) > 0 {
		s.reply.Holds, err = c.holds(s, all)
	}
	return err
}

func (s *survey) noteUnserved(all []*survey) {
	if !s.servedAsWritten() && s.live != nil {
		s.reply.Later = "the cluster doesn't serve " + s.manifest.Text("apiVersion") + " yet"
	} else if !s.servedAsWritten() && !slices.ContainsFunc(all, s.isRedefinedBy) {
		s.note("the cluster doesn't serve its kind yet")
	}
}

func (s *survey) describeLive(changes bool) {
	var m memory
	owned := s.live.Annotation(ownerStamp) != ""
	if changes || !owned || s.Record == nil {
		m = beforeImage(s.live)
	}
	m.Exact = !changes && !s.diverges
	s.reply.Memory, s.reply.Outputs = m, outputsOf(s.live)
	if !isInstaller(s.manifest) { // its outputs stand for it, and outlast it
		s.reply.UID = s.live.Text("metadata", "uid")
	}
	if s.live.Terminating() {
		s.reply.Readiness = new(sdk.Pending(health.Deleting(s.live)))
	}
	if s.Purpose == sdk.ToRemove && s.at.GroupKind() == "Namespace" && slices.Contains([]string{"default", "kube-system", "kube-public"}, s.at.Name) {
		s.reply.Refusals = append(s.reply.Refusals, sdk.Refusal{Ground: "foreign", Message: "Kubernetes never deletes this namespace"})
	}
	if owner := otherOwner(s.live, s.Options); owner != "" {
		message := fmt.Sprintf("%s belongs to the bundle %q", s.at, owner)
		if s.planning() {
			message += "; to hand it over, remove its annotation " + ownerStamp
		}
		s.reply.Refusals = append(s.reply.Refusals, sdk.Refusal{Ground: "foreign", Message: message})
	}
}

func (s *survey) note(text string) {
	s.reply.Note = strings.TrimPrefix(s.reply.Note+"; "+text, "; ")
}
