package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

// changeSetPrefix tells belay's change sets from those of people.
const changeSetPrefix = "belay-"

// deploy gives the stack the Desired template. Undo is the same, with an earlier one.
func deploy(h *sdk.Host, r *request) (state, error) {
	s, err := makeWay(h, r.Desired.Name)
	if err != nil {
		return state{}, err
	}
	name := changeSetPrefix + rand.Text()
	set, changes, err := createChangeSet(h, s, r, name)
	if err != nil {
		return state{}, err
	}
	if !changes {
		h.Logf("CloudFormation finds nothing to change in the stack %s", s.Name)
		return keep(h, s, r)
	}
	s, err = follow(h, set.StackID, func() error {
		return call(h, "ExecuteChangeSet", params{"ChangeSetName": set.ID, "ClientRequestToken": name}, nil)
	}, "CREATE_COMPLETE", "UPDATE_COMPLETE")
	if err != nil {
		return state{}, err
	}
	return observe(h, s, &request{Spec: r.Spec, Record: &sdk.Record[fields]{Fields: r.Desired}})
}

// makeWay returns the stack once it can take a change set.
func makeWay(h *sdk.Host, name string) (*stack, error) {
	s, err := settled(h, name)
	switch {
	case err != nil:
		return nil, err
	case s.Status == rolledBack:
		h.Logf("deleting the stack %s, whose creation had failed", name)
		return &stack{Name: name, Status: deleted}, s.delete(h)
	case s.stuck() != "":
		return nil, errors.New(s.stuck())
	}
	return s, nil
}

// keep takes the live stack as another spelling of the desired one.
func keep(h *sdk.Host, s *stack, r *request) (state, error) {
	found, err := observe(h, s, r)
	if err != nil {
		return state{}, err
	}
	live, err := s.fields(h)
	found.Current, found.Memory = r.Desired, memory{Equivalent: live.digest()}
	return found, err
}

type changeSet struct {
	ID      string `xml:"Id"`
	StackID string `xml:"StackId"`
}

// createChangeSet returns once the change set can be executed. If it can't, it is deleted again.
func createChangeSet(h *sdk.Host, s *stack, r *request, name string) (set changeSet, changes bool, err error) {
	p := changeSetParams(s, r)
	p["ChangeSetName"], p["ClientToken"] = name, name
	wanted := r.Spec
	wanted.fields = *r.Desired
	if err := attach(h, p, wanted); err != nil {
		return set, false, err
	}
	if err := call(h, "CreateChangeSet", p, &set); err != nil {
		return set, false, err
	}
	var described struct{ Status, StatusReason string }
	err = poll(func() (bool, error) {
		err := call(h, "DescribeChangeSet", params{"ChangeSetName": set.ID}, &described)
		return described.Status != "CREATE_PENDING" && described.Status != "CREATE_IN_PROGRESS", err
	})
	if err != nil || described.Status == "CREATE_COMPLETE" {
		return set, true, err
	}
	// Only the wording tells an empty change set from a faulty one.
	reason := described.StatusReason
	if !strings.Contains(reason, "didn't contain changes") && !strings.Contains(reason, "No updates are to be performed") || !s.exists() {
		err = fmt.Errorf("CloudFormation can't make a change set for the stack %s: %s", s.Name, reason)
	}
	return set, false, errors.Join(err, call(h, "DeleteChangeSet", params{"ChangeSetName": set.ID}, nil))
}

func changeSetParams(s *stack, r *request) params {
	p := params{"StackName": r.Desired.Name, "ChangeSetType": "CREATE"}
	if s.exists() {
		p["ChangeSetType"] = "UPDATE"
	}
	if r.Spec.Role != "" {
		p["RoleARN"] = r.Spec.Role
	}
	capabilities := r.Spec.Capabilities
	if capabilities == nil {
		capabilities = []string{"CAPABILITY_IAM", "CAPABILITY_NAMED_IAM", "CAPABILITY_AUTO_EXPAND"}
	}
	for i, capability := range capabilities {
		p[member("Capabilities", i)] = capability
	}
	for i, key := range slices.Sorted(maps.Keys(r.Desired.Parameters)) {
		p[member("Parameters", i)+".ParameterKey"] = key
		if value := r.Desired.Parameters[key]; value == hidden && s.exists() {
			p[member("Parameters", i)+".UsePreviousValue"] = "true" // of an adopted stack; belay never saw it
		} else {
			p[member("Parameters", i)+".ParameterValue"] = value
		}
	}
	addTags(p, s, r)
	return p
}

// addTags gives all the tags that the stack is to have, so also those that others set.
func addTags(p params, s *stack, r *request) {
	tags := s.tags()
	if r.Current != nil {
		for key := range r.Current.Tags {
			delete(tags, key)
		}
	}
	maps.Copy(tags, r.Desired.Tags)
	for i, key := range slices.Sorted(maps.Keys(tags)) {
		p[member("Tags", i)+".Key"], p[member("Tags", i)+".Value"] = key, tags[key]
	}
	if len(tags) == 0 && len(s.Tags) > 0 {
		p["Tags"] = "" // an empty list; with none at all the tags would stay
	}
}

func member(list string, i int) string { return fmt.Sprintf("%s.member.%d", list, i+1) }
