package main

import (
	"fmt"
	"time"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

const (
	maxRaces = 8               // attempts at a write that controllers keep getting ahead of
	maxLag   = 5 * time.Second // for the cluster to catch up with an earlier step
)

func apply(h *sdk.Host, r *request) (state, error) {
	c, manifest, fields := connect(h), manifestOf(r.Spec), r.Desired.Clone().DropNulls()
	delete(fields, reinstall)
	delete(fields, reorder)
	at, err := c.awaitKind(fields.Ref(), r.Options)
	if err != nil {
		return state{}, err
	}
	manifest, fields = placed(manifest, at), placed(fields, at)
	// The manifest itself is the better thing to send: admission may rewrite its own result again.
	notes := memory{Exact: r.Purpose != sdk.ToRestore && (r.Current == nil || sendsManifest(r.Options))}
	if notes.Exact {
		fields = manifest
	}
	if isInstaller(fields) {
		var run bool
		if run, notes.Found, err = c.prepareInstaller(r, at, fields); err != nil || !run {
			return state{Current: shown(*r.Desired), Identity: at.String(), Memory: notes}, err
		}
	}

	live, err := c.writeObject(r, at, fields)
	if err != nil {
		return state{}, scrubbed(err, fields)
	}
	result := state{Current: shown(fieldsOf(live, manifest)), Identity: at.String(), Outputs: outputsOf(live), Memory: notes}
	if !isInstaller(fields) {
		result.UID = live.Text("metadata", "uid")
	}
	if r.Purpose == sdk.ToRestore {
		result.Note = keptScale(live, fields)
	}
	return result, nil
}

// sendsManifest reports whether an update has no live values to merge in.
func sendsManifest(o *sdk.Options) bool { return o.Edits != "keep" && o.OnConflict != "live" }

// awaitKind waits until the cluster serves a kind. Discovery lists a custom one only
// once its definition is established.
func (c *client) awaitKind(ref object.Ref, o *sdk.Options) (at object.Ref, err error) {
	limit := seconds(o.CRDTimeout, 60)
	ok, err := poll(limit, func() (served bool, err error) {
		clear(c.kinds)
		at, served, err = c.locateOnceUp(ref, o)
		return served && at.APIVersion == ref.APIVersion, err
	})
	if !ok && err == nil {
		err = fmt.Errorf("after %s the cluster still serves no kind %s in %s; is its CustomResourceDefinition established?", limit, ref.Kind, ref.APIVersion)
	}
	return at, err
}

func (c *client) writeObject(r *request, at object.Ref, fields object.Object) (live object.Object, err error) {
	for range maxRaces {
		if r.Current != nil {
			if live, err = c.get(at); err != nil {
				return nil, err
			}
		}
		if r.Purpose == sdk.ToRestore {
			live, err = c.restore(r, live, fields)
		} else if live, err = c.inherit(live); err == nil {
			live, err = c.put(live, stamped(fields, stampsFor(live, fields, r.Options)))
		}
		if err == nil && live.Terminating() {
			// The write has landed on a predecessor whose deletion nobody waited for.
			if err = c.awaitGone([]object.Object{live}, r.Options); err == nil {
				live, r.Current = nil, nil
				continue
			}
		}
		if codeOf(err) != raced {
			break
		}
	}
	return live, err
}

// put applies an object over the live one, if any. It is forced, since the plan has settled any conflict.
func (c *client) put(live, body object.Object) (object.Object, error) {
	if err := c.claimLeftovers(live, body); err != nil {
		return nil, err
	}
	var response sdk.KubeResponse
	var err error
	_, _ = poll(maxLag, func() (bool, error) {
		response, err = c.send(write("apply", body.Ref(), body))
		return !passing(err, body.Ref()), nil
	})
	for _, warning := range response.Warnings {
		c.Logf("warning: %s", warning)
	}
	return response.Object, err
}
