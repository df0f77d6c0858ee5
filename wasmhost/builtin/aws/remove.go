package main

import (
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func remove(h *sdk.Host, r *request) error {
	s, err := settled(h, r.Spec.Name)
	if err != nil || s.Status == deleted {
		return err
	}
	return s.delete(h)
}

// clean deletes the empty stack that a failed or interrupted creation leaves.
func clean(h *sdk.Host, r *request) error {
	s, err := describe(h, r.Spec.Name)
	if err != nil || s.Status != rolledBack && s.Status != inReview {
		return err
	}
	for set, err := range list[struct{ ChangeSetName string }](h, "ListChangeSets", params{"StackName": s.ID}) {
		if err != nil || !strings.HasPrefix(set.ChangeSetName, changeSetPrefix) {
			return err // someone is reviewing a change set of their own
		}
	}
	return s.delete(h)
}

func (s *stack) delete(h *sdk.Host) error {
	_, err := follow(h, s.ID, func() error { return call(h, "DeleteStack", params{"StackName": s.ID}, nil) }, deleted)
	return err
}
