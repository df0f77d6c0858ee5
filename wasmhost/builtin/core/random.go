package main

import (
	"crypto/rand"
	"encoding/json"

	"github.com/belay-run/belay/wasmhost/sdk"
)

type randomSpec struct {
	Length int `json:"length"`
}

type (
	randomRequest = sdk.Request[randomSpec, randomSpec]
	randomState   = sdk.State[randomSpec]
)

// inspectRandom puts the value into the memory too, which is what undo gets back.
func inspectRandom(_ *sdk.Host, r *randomRequest) (randomState, error) {
	s := randomState{Desired: &r.Spec}
	if r.Record != nil {
		if value := valueIn(r.Record.Outputs); value != "" {
			s.Current, s.Memory = r.Record.Fields, holding(value)
		}
	}
	return s, nil
}

// applyRandom keeps a value that is there: --force must not change a password.
func applyRandom(_ *sdk.Host, r *randomRequest) (randomState, error) {
	value := valueIn(r.Memory)
	if r.Desired != nil && len(value) != r.Desired.Length {
		value = randomText(r.Desired.Length)
	}
	return randomState{Outputs: holding(value), Memory: holding(value)}, nil
}

// deleteRandom has nothing to do, since the value is nowhere but in the record.
func deleteRandom(*sdk.Host, *randomRequest) error { return nil }

func holding(value string) any { return map[string]any{"value": sdk.Secret(value)} }

func valueIn(object json.RawMessage) string {
	var holder struct{ Value string }
	if json.Unmarshal(object, &holder) != nil {
		return ""
	}
	return holder.Value
}

func randomText(length int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	text, noise := make([]byte, 0, length), make([]byte, length)
	for len(text) < length {
		_, _ = rand.Read(noise) // it never fails
		for _, b := range noise {
			// Dropping what is out of range, instead of wrapping it, keeps each character as likely.
			if i := int(b % 64); i < len(alphabet) && len(text) < length {
				text = append(text, alphabet[i])
			}
		}
	}
	return string(text)
}
