package main

import (
	"encoding/json"
	"slices"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// memory is what belay stores beside an object's fields.
type memory struct {
	// Exact means that the fields are just what the server made of the spec. While
	// both stay the same, there is no need to ask it again.
	Exact bool `json:"exact,omitempty"`
	// Found lists the outputs that were there before an installer ran.
	Found []string `json:"found,omitempty"`

	// What undo puts back besides the fields.
	Stamps      stamps          `json:"stamps,omitempty"`
	Managers    []object.Object `json:"managers,omitempty"`
	LastApplied any             `json:"lastApplied,omitempty"`
}

// beforeImage notes what undo needs of a live object.
func beforeImage(live object.Object) memory {
	m := memory{Stamps: stampsOn(live)}
	m.Managers = slices.DeleteFunc(live.Maps("metadata", "managedFields"), func(entry object.Object) bool {
		return entry.Text("subresource") == "status"
	})
	if text := live.Annotation(lastApplied); text != "" && isSecret(live) {
		m.LastApplied = sdk.Secret(text)
	} else if text != "" {
		m.LastApplied = text
	}
	return m
}

func (m memory) managers() []fieldset.Manager { return fieldset.Managers(m.Managers) }

// recall takes notes that it can't read for none.
func recall(raw json.RawMessage) (m memory) {
	if json.Unmarshal(raw, &m) != nil {
		return memory{}
	}
	return m
}
