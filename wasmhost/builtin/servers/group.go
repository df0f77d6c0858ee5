package main

import (
	"errors"
	"strconv"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	sdk.Register("group", sdk.Resource[groupSpec, groupFields]{InspectAll: inspectGroups, Apply: applyGroup, Delete: deleteGroup})
}

type groupFields struct {
	Name string `json:"name"`
	GID  *int   `json:"gid,omitempty"`
}

type groupSpec struct {
	groupFields
	System bool `json:"system"`
}

// A group is a line of /etc/group. It is the Memory, from which undo makes it again.
type group struct {
	GID     int      `json:"gid"`
	Members []string `json:"members,omitempty"`
}

type (
	groupRequest = sdk.Request[groupSpec, groupFields]
	groupState   = sdk.State[groupFields]
)

func inspectGroups(h *sdk.Host, requests []*groupRequest) ([]groupState, error) {
	groups, err := readGroups(h)
	states := make([]groupState, len(requests))
	for i, r := range requests {
		s := &states[i]
		s.Desired = &r.Spec.groupFields
		if g, ok := groups[r.Spec.Name]; ok {
			s.Current, s.Memory, s.Outputs = &groupFields{r.Spec.Name, managed(r.Spec.GID, g.GID)}, g, map[string]int{"gid": g.GID}
		}
	}
	return states, err
}

func applyGroup(h *sdk.Host, r *groupRequest) (groupState, error) {
	name, gid := r.Spec.Name, r.Desired.GID
	was, err := recall[*group](r.Memory)
	groups, readErr := readGroups(h)
	if err := errors.Join(err, readErr); err != nil {
		return groupState{}, err
	}
	var members []string
	if was != nil && r.Purpose == sdk.ToRestore {
		gid, members = &was.GID, was.Members
	}
	if live, exists := groups[name]; !exists {
		err = addGroup(h, name, gid, r.Spec.System, members)
	} else if differs(gid, &live.GID) {
		err = change(h, "groupmod", "--gid", strconv.Itoa(*gid), name)
	}
	if err != nil {
		return groupState{}, err
	}
	states, err := inspectGroups(h, []*groupRequest{r})
	return states[0], err
}

func addGroup(h *sdk.Host, name string, gid *int, system bool, members []string) error {
	argv := []string{"groupadd"}
	if gid != nil {
		argv = append(argv, "--gid", strconv.Itoa(*gid))
	}
	if system {
		argv = append(argv, "--system")
	}
	err := change(h, append(argv, "--", name)...)
	for _, member := range members {
		if err == nil {
			err = change(h, "usermod", "--append", "--groups", name, "--", member)
		}
	}
	return err
}

func deleteGroup(h *sdk.Host, r *groupRequest) error {
	groups, err := readGroups(h)
	if _, exists := groups[r.Spec.Name]; err != nil || !exists { // userdel takes a user's own group along
		return err
	}
	return change(h, "groupdel", r.Spec.Name)
}
