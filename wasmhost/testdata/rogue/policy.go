//go:build wasip1

package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

type naming struct{ Field, Prefix string }

func init() { sdk.Register("prefix", sdk.Policy[naming](prefix)) }

// prefix quotes the whole spec in its denial, to show what a module gets to see.
func prefix(_ *sdk.Host, q *sdk.Query[naming]) ([]string, error) {
	var subject struct{ Change struct{ Spec map[string]any } }
	err := json.Unmarshal(q.Subject, &subject)
	if name, _ := subject.Change.Spec[q.With.Field].(string); err != nil || strings.HasPrefix(name, q.With.Prefix) {
		return nil, err
	}
	return []string{fmt.Sprint(subject.Change.Spec)}, nil
}
