package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	sdk.Register("service", sdk.Resource[serviceSpec, serviceFields]{
		Inspect: inspectService, Apply: applyService, Delete: deleteService, Ready: serviceReady,
	})
}

type serviceFields struct {
	Running *bool `json:"running,omitempty"`
	Enabled *bool `json:"enabled,omitempty"`
}

type serviceSpec struct {
	serviceFields
	Name      string `json:"name"`
	OnTrigger string `json:"onTrigger"`
}

type (
	serviceRequest = sdk.Request[serviceSpec, serviceFields]
	serviceState   = sdk.State[serviceFields]
)

// fixedStates are those of a unit that systemctl can neither enable nor disable.
var fixedStates = []string{"static", "transient", "generated", "indirect"}

func yes(field *bool) bool { return field != nil && *field }

func (f serviceFields) off() bool { return !yes(f.Running) && !yes(f.Enabled) }

// inspectService takes a unit that is stopped and disabled for absent, unless that is what is wanted.
func inspectService(h *sdk.Host, r *serviceRequest) (s serviceState, err error) {
	wanted, live := r.Spec.serviceFields, serviceFields{}
	if wanted == (serviceFields{}) {
		wanted = serviceFields{new(true), new(true)}
	}
	if wanted.Running != nil {
		activity, err := unitState(h, "is-active", r.Spec.Name)
		if err != nil {
			return s, err
		}
		live.Running = new(activity == "active" || activity == "reloading" || activity == "activating")
	}
	fixed := false
	if wanted.Enabled != nil {
		state, err := unitState(h, "is-enabled", r.Spec.Name)
		if err != nil {
			return s, err
		}
		live.Enabled, fixed = new(state == "enabled" || state == "alias"), slices.Contains(fixedStates, state)
	}
	if s.Desired = &wanted; !live.off() || wanted.off() || fixed && wanted.Running == nil {
		s.Current = &live
	}
	if fixed {
		live.Enabled = wanted.Enabled
	}
	return s, nil
}

// unitState returns systemctl's one word. The exit status can't tell "no" from "no answer".
func unitState(h *sdk.Host, question, unit string) (string, error) {
	result, err := ask(h, "systemctl", question, unit)
	if words := strings.Fields(result.Stdout); err != nil || len(words) == 1 {
		return strings.Join(words, ""), err
	}
	if question == "is-enabled" && result.Exit != notFound && strings.Contains(result.Stderr, "unit file state") &&
		strings.HasSuffix(strings.TrimSpace(result.Stderr), "No such file or directory") {
		return "not-found", nil
	}
	return "", fmt.Errorf("systemctl %s %s gave no answer: %s", question, unit, strings.TrimSpace(result.Stderr+result.Stdout))
}

// applyService starts before it enables, so that a unit that can't start doesn't try at boot.
func applyService(h *sdk.Host, r *serviceRequest) (serviceState, error) {
	live, wanted, unit := cmp.Or(r.Current, &serviceFields{}), r.Desired, r.Spec.Name
	var err error
	switch triggered := r.Purpose == sdk.ToRerun; {
	case yes(wanted.Running) && !yes(live.Running):
		err = launch(h, "start", unit)
	case yes(wanted.Running) && triggered:
		err = launch(h, r.Spec.OnTrigger, unit)
	case wanted.Running == nil && triggered:
		err = launch(h, map[string]string{"restart": "try-restart", "reload": "try-reload-or-restart"}[r.Spec.OnTrigger], unit)
	case yes(live.Running) && differs(wanted.Running, live.Running):
		err = change(h, "systemctl", "stop", unit)
	}
	switch {
	case err != nil:
	case yes(wanted.Enabled) && !yes(live.Enabled):
		err = change(h, "systemctl", "enable", unit)
	case yes(live.Enabled) && differs(wanted.Enabled, live.Enabled):
		err = change(h, "systemctl", "disable", unit)
	}
	return serviceState{}, err
}

// launch has systemd read the unit's file again first, if that has changed, and forget
// its failures: after a few of them it would refuse the start that a rollback needs.
func launch(h *sdk.Host, verb, unit string) error {
	stale, err := ask(h, "systemctl", "show", "--property=NeedDaemonReload", unit)
	if err == nil && strings.Contains(stale.Stdout, "NeedDaemonReload=yes") {
		err = change(h, "systemctl", "daemon-reload")
	}
	if err == nil {
		_, err = ask(h, "systemctl", "reset-failed", unit) // it fails for a unit that isn't loaded yet
	}
	if err != nil {
		return err
	}
	return change(h, "systemctl", verb, unit)
}

func deleteService(h *sdk.Host, r *serviceRequest) error {
	r.Desired = &serviceFields{new(false), new(false)}
	_, err := applyService(h, r)
	return err
}

func serviceReady(h *sdk.Host, r *serviceRequest) (sdk.Readiness, error) {
	activity, err := unitState(h, "is-active", r.Spec.Name)
	reason := r.Spec.Name + " is " + activity
	switch activity {
	case "active":
		return sdk.Ready(reason), nil
	case "failed", "inactive":
		return sdk.Failed(reason), nil
	}
	return sdk.Pending(reason), err
}
