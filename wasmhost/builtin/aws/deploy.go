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
	p, err := stackParams(h, s, r)
	if err != nil {
		return state{}, err
	}
	changed, err := change(h, s, p)
	// Before a new parameter counts as having no effect, the stack itself has to say so.
	if isEmpty(err) && r.Current != nil && !maps.Equal(r.Current.Parameters, r.Desired.Parameters) {
		changed, err = follow(h, s.ID, func() error { return call(h, "UpdateStack", p, nil) }, "UPDATE_COMPLETE")
	}
	switch {
	case isEmpty(err) && s.exists():
		h.Logf("CloudFormation finds nothing to change in the stack %s", s.Name)
		return keep(h, s, r)
	case err != nil:
		return state{}, err
	}
	return observe(h, changed, &request{Spec: r.Spec, Record: &sdk.Record[fields]{Fields: r.Desired}})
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

// change makes a change set and executes it. One that can't be executed is deleted again.
func change(h *sdk.Host, s *stack, p params) (*stack, error) {
	name := changeSetPrefix + rand.Text()
	p = maps.Clone(p)
	if p["ChangeSetName"], p["ClientToken"], p["ChangeSetType"] = name, name, "CREATE"; s.exists() {
		p["ChangeSetType"] = "UPDATE"
	}
	var set struct {
		ID                   string `xml:"Id"`
		StackID              string `xml:"StackId"`
		Status, StatusReason string
	}
	if err := call(h, "CreateChangeSet", p, &set); err != nil {
		return nil, err
	}
	if err := poll(func() (bool, error) {
		err := call(h, "DescribeChangeSet", params{"ChangeSetName": set.ID}, &set)
		return set.Status != "CREATE_PENDING" && set.Status != "CREATE_IN_PROGRESS", err
	}); err != nil {
		return nil, err
	}
	if set.Status != "CREATE_COMPLETE" {
		return nil, errors.Join(fmt.Errorf("CloudFormation can't make a change set for the stack %s: %s", s.Name, set.StatusReason),
			call(h, "DeleteChangeSet", params{"ChangeSetName": set.ID}, nil))
	}
	return follow(h, set.StackID, func() error {
		return call(h, "ExecuteChangeSet", params{"ChangeSetName": set.ID, "ClientRequestToken": name}, nil)
	}, "CREATE_COMPLETE", "UPDATE_COMPLETE")
}

// isEmpty reports whether CloudFormation refused for want of changes, which only the wording tells.
func isEmpty(err error) bool {
	if _, ran := errors.AsType[failure](err); ran || err == nil {
		return false // a resource's failure may quote the same words
	}
	return strings.Contains(err.Error(), "didn't contain changes") || strings.Contains(err.Error(), "No updates are to be performed")
}

func stackParams(h *sdk.Host, s *stack, r *request) (params, error) {
	p := params{"StackName": r.Desired.Name}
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
	wanted := r.Spec
	wanted.fields = *r.Desired
	return p, attach(h, p, wanted)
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
