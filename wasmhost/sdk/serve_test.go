package sdk

import (
	"errors"
	"strings"
	"testing"

	"github.com/belay-run/belay/wasmhost/internal/wire"
)

func TestServe(t *testing.T) {
	type n struct {
		N int `json:"n"`
	}
	inspect := func(_ *Host, r *Request[n, n]) (State[n], error) {
		return State[n]{Desired: &r.Spec, Note: r.Options.Bundle}, nil
	}
	Register("single", Resource[n, n]{Inspect: inspect, Delete: func(*Host, *Request[n, n]) error { return Kept("in use") }})
	Register("batched", Resource[n, n]{InspectAll: func(_ *Host, rs []*Request[n, n]) ([]State[n], error) {
		return []State[n]{{Current: &rs[0].Spec}, {Err: errors.New("the second")}}, nil
	}})
	Register("env", Lookup[n](func(h *Host, _ *Query[n]) (any, error) { return h.Env("HOME") }))
	Register("odd", Policy[n](func(_ *Host, q *Query[n]) ([]string, error) { return []string{"no"}[:q.With.N%2], nil }))
	link := wire.NewLink(func(string, []byte) []byte { return []byte(`{"error":{"code":"denied","message":"no grant"}}`) })

	for header, want := range map[string]string{
		`"op":"inspect","name":"single","options":{"bundle":"b"}`: `{"desired":{"n":1},"note":"b"}`,
		`"op":"inspect","name":"batched"`:                         `{"current":{"n":1}} {"error":{"message":"the second"}}`,
		`"op":"delete","name":"single"`:                           `"note":"in use"`,
		`"op":"apply","name":"single"`:                            `the type single has no apply operation`,
		`"op":"lookup","name":"env"`:                              `{"error":{"code":"denied","message":"no grant"}}`,
		`"op":"judge","name":"odd"`:                               `{"denials":["no"]}`,
		`"op":"judge","name":"env"`:                               `the module registers no such policy`,
	} {
		var replies []string
		request := "{" + header + "}\n" + `{"spec":{"n":1}}` + "\n" + `{"spec":{"n":2}}` + "\n"
		serve([]byte(request), (*Host)(link), func(reply []byte) { replies = append(replies, string(reply)) })
		if got := strings.Join(replies, " "); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
}
