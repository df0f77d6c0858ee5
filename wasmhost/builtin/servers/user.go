package main

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	sdk.Register("user", sdk.Resource[userSpec, userFields]{InspectAll: inspectUsers, Apply: applyUser, Delete: deleteUser})
}

// userFields are those that the spec sets.
type userFields struct {
	Name    string    `json:"name"`
	UID     *int      `json:"uid,omitempty"`
	Group   *string   `json:"group,omitempty"`
	Groups  *[]string `json:"groups,omitempty"`
	Home    *string   `json:"home,omitempty"`
	Shell   *string   `json:"shell,omitempty"`
	Comment *string   `json:"comment,omitempty"`
}

// or fills the fields that f leaves alone.
func (f userFields) or(g userFields) userFields {
	return userFields{
		f.Name, cmp.Or(f.UID, g.UID), cmp.Or(f.Group, g.Group), cmp.Or(f.Groups, g.Groups),
		cmp.Or(f.Home, g.Home), cmp.Or(f.Shell, g.Shell), cmp.Or(f.Comment, g.Comment),
	}
}

type userSpec struct {
	userFields
	System bool `json:"system"`
}

// A user is an account with all its fields. It is the Memory, from which undo makes it again.
type user struct {
	userFields
	GID int `json:"gid"`
}

type (
	userRequest = sdk.Request[userSpec, userFields]
	userState   = sdk.State[userFields]
)

func inspectUsers(h *sdk.Host, requests []*userRequest) ([]userState, error) {
	a, err := readAccounts(h)
	states := make([]userState, len(requests))
	for i, r := range requests {
		states[i] = describeUser(r.Spec.userFields, a.user(r.Spec.Name))
	}
	return states, err
}

func describeUser(wanted userFields, u *user) userState {
	if wanted.Groups != nil {
		slices.Sort(*wanted.Groups)
		wanted.Groups = new(slices.Compact(*wanted.Groups))
	}
	if u == nil {
		return userState{Desired: &wanted}
	}
	current := userFields{
		u.Name, managed(wanted.UID, *u.UID), managed(wanted.Group, *u.Group), managed(wanted.Groups, *u.Groups),
		managed(wanted.Home, *u.Home), managed(wanted.Shell, *u.Shell), managed(wanted.Comment, *u.Comment),
	}
	if wanted.Group != nil && *wanted.Group == strconv.Itoa(u.GID) {
		current.Group = wanted.Group
	}
	return userState{Current: &current, Desired: &wanted, Memory: u, Outputs: map[string]any{"uid": u.UID, "gid": u.GID, "home": u.Home}}
}

func applyUser(h *sdk.Host, r *userRequest) (userState, error) {
	was, err := recall[*user](r.Memory)
	a, readErr := readAccounts(h)
	if err := errors.Join(err, readErr); err != nil {
		return userState{}, err
	}
	switch live := a.user(r.Spec.Name); {
	case live == nil && was != nil && r.Purpose == sdk.ToRestore:
		err = a.restoreUser(h, was)
	case live == nil:
		err = a.addUser(h, *r.Desired, r.Spec.System)
	case was != nil && r.Purpose == sdk.ToRestore && r.Current != nil:
		// What the spec came to set only later goes back too.
		err = modifyUser(h, r.Desired.or(*describeUser(*r.Current, was).Current), live.userFields)
	default:
		err = modifyUser(h, *r.Desired, live.userFields)
	}
	if err != nil {
		return userState{}, err
	}
	a, err = readAccounts(h)
	return describeUser(r.Spec.userFields, a.user(r.Spec.Name)), err
}

func (a accounts) addUser(h *sdk.Host, wanted userFields, system bool) error {
	if _, taken := a.groups[wanted.Name]; taken && wanted.Group == nil {
		wanted.Group = &wanted.Name // useradd would try to make it
	}
	kind := "--create-home"
	if system {
		kind = "--system"
	}
	return change(h, slices.Concat([]string{"useradd", kind}, userOptions(wanted, userFields{}), []string{wanted.Name})...)
}

// restoreUser makes a removed user again, with the group that userdel took along.
func (a accounts) restoreUser(h *sdk.Host, was *user) error {
	if _, exists := a.groups[*was.Group]; !exists && *was.Group == was.Name {
		if err := addGroup(h, was.Name, &was.GID, false, nil); err != nil {
			return err
		}
	}
	return change(h, slices.Concat([]string{"useradd", "--no-create-home"}, userOptions(was.userFields, userFields{}), []string{was.Name})...)
}

func modifyUser(h *sdk.Host, wanted, live userFields) error {
	options := userOptions(wanted, live)
	if len(options) == 0 {
		return nil
	}
	return change(h, slices.Concat([]string{"usermod"}, options, []string{wanted.Name})...)
}

// userOptions are the same for useradd and usermod, in their short forms.
func userOptions(wanted, live userFields) (options []string) {
	if differs(wanted.UID, live.UID) {
		options = append(options, "-u", strconv.Itoa(*wanted.UID))
	}
	if wanted.Groups != nil && (live.Groups == nil || !slices.Equal(*wanted.Groups, *live.Groups)) {
		options = append(options, "-G", strings.Join(*wanted.Groups, ","))
	}
	add := func(option string, wanted, live *string) {
		if differs(wanted, live) {
			options = append(options, option, *wanted)
		}
	}
	add("-g", wanted.Group, live.Group)
	add("-d", wanted.Home, live.Home)
	add("-s", wanted.Shell, live.Shell)
	add("-c", wanted.Comment, live.Comment)
	return options
}

func deleteUser(h *sdk.Host, r *userRequest) error {
	if r.Current == nil {
		return nil
	}
	return change(h, "userdel", r.Spec.Name)
}
