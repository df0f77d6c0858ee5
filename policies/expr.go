package policies

import (
	"slices"
	"strings"

	"github.com/belay-run/belay/schema"
)

// An Expr is a parsed expression or template. It is safe for concurrent use.
type Expr struct {
	source     string
	parts      []part
	references []Reference
}

// A Scope is what an expression can read.
type Scope struct {
	// Names holds the root names. A value is as [schema.Fields] describes, or a [Lazy].
	Names map[string]any
	// OnSecret, if set, hears of each text that is computed from a secret, as a [schema.Secret].
	OnSecret func(any)
}

// A Lazy is an object whose members are computed when they are read. If it also has
// the method On(target string) (any, error), expressions may call .on("name") on it.
type Lazy interface {
	Member(name string) (value any, found bool, err error)
	Members() []string
}

// An Error is a fault in an expression, or in its evaluation. It never holds a secret.
type Error struct {
	Offset     int // in bytes, from the start of the source
	Message    string
	Suggestion string

	cause error
}

func (e *Error) Error() string {
	if e.Suggestion == "" {
		return e.Message
	}
	return e.Message + "; " + e.Suggestion
}

// Unwrap returns the error of the [Lazy] that failed, if one did.
func (e *Error) Unwrap() error { return e.cause }

// String returns the source.
func (e *Expr) String() string { return e.source }

// References lists what e reads, in the order of the source.
func (e *Expr) References() []Reference { return slices.Clone(e.references) }

// Eval returns e's value. What depends on an unknown is a [schema.Unknown], and what
// is computed from a secret is a [schema.Secret]; in a list or an object, that goes
// for each element by itself. A template that is one ${{ }} and nothing else keeps
// the type of its value.
func (e *Expr) Eval(scope Scope) (any, error) {
	if len(e.parts) != 1 || e.parts[0].tree == nil {
		return e.Render(scope)
	}
	m := machine{scope: scope}
	v, err := m.run(&e.parts[0])
	if err != nil || !schema.Holds[schema.Unknown](v) {
		return v, err
	}
	if u, ok := v.(schema.Unknown); ok {
		return schema.Unknown{Expr: e.source, Known: u.Known}, nil
	}
	return schema.Rewrite(v, func(leaf any) any {
		if u, ok := leaf.(schema.Unknown); ok && u.Expr == "" {
			return schema.Unknown{Expr: e.source}
		}
		return leaf
	}), nil
}

// Test evaluates a condition. Its result means nothing unless known is true.
func (e *Expr) Test(scope Scope) (result, known bool, err error) {
	v, err := e.Eval(scope)
	if err != nil {
		return false, false, err
	}
	switch v := schema.Reveal(v).(type) {
	case bool:
		return v, true, nil
	case schema.Unknown, schema.Sealed:
		return false, false, nil
	}
	return false, false, &Error{Message: "want true or false, got " + KindOf(v), Suggestion: "compare it with something"}
}

// Render is Eval for what must be text: it returns a string, a secret one, or an unknown.
func (e *Expr) Render(scope Scope) (any, error) {
	m := machine{scope: scope}
	var b strings.Builder
	var all marks
	for i := range e.parts {
		p := &e.parts[i]
		if p.tree == nil {
			b.WriteString(p.text)
			continue
		}
		v, err := m.run(p)
		if err != nil {
			return nil, err
		}
		if v = all.open(v); isUnknown(v) {
			continue
		}
		text, ok := scalarText(v)
		if !ok {
			return nil, notText(p, v)
		}
		b.WriteString(text)
	}
	if all.unknown {
		return schema.Unknown{Expr: e.source}, nil
	}
	return all.put(b.String()), nil
}

func notText(p *part, v any) error {
	suggestion := "use toJSON(), toYAML() or join()"
	if v == nil {
		suggestion = "give a default with ??"
	}
	return &Error{Offset: p.offset, Message: "can't insert " + KindOf(v) + " into text", Suggestion: suggestion}
}

// Describe renders a message for people. It masks each secret, shows lists and
// objects as JSON, and leaves in place a ${{ }} that is unknown or fails.
func (e *Expr) Describe(scope Scope) string {
	m := machine{scope: scope}
	var b strings.Builder
	for i := range e.parts {
		p := &e.parts[i]
		if p.tree == nil {
			b.WriteString(p.text)
		} else if v, err := m.run(p); err != nil || isUnknown(v) {
			b.WriteString(opening + p.text + closing)
		} else {
			b.WriteString(describe(v))
		}
	}
	return b.String()
}
