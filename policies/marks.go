package policies

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/belay-run/belay/schema"
)

// marks remembers what was taken off an operation's inputs, to put it on the result.
type marks struct{ unknown, secret bool }

var unknown any = schema.Unknown{}

func isUnknown(v any) bool {
	_, ok := v.(schema.Unknown)
	return ok
}

// open takes the marks off the outside of v. A secret that can't be unsealed counts as unknown.
func (k *marks) open(v any) any {
	switch v := v.(type) {
	case schema.Secret:
		k.secret = true
		return k.open(v.Value)
	case schema.Sealed:
		k.unknown = true
		return unknown
	case schema.Unknown:
		k.unknown = true
	case schema.Fields:
		return map[string]any(v)
	}
	return v
}

func (k marks) put(v any) any {
	switch {
	case k.unknown:
		return unknown
	case k.secret:
		switch v.(type) {
		case schema.Secret, schema.Sealed:
			return v
		case schema.Unknown:
			return unknown // its known members would lose the mark
		}
		return schema.Secret{Value: v}
	}
	return v
}

// computed is put for a new value, which the redactor can't know yet. Numbers and
// truth values are not reported: masking every 6 or true would only garble the output.
func (m *machine) computed(seen marks, v any) any {
	if seen.secret && !seen.unknown && m.scope.OnSecret != nil {
		switch v.(type) {
		case string, []any, map[string]any:
			m.scope.OnSecret(schema.Secret{Value: v})
		}
	}
	return seen.put(v)
}

// settle returns a copy of v that holds nothing lazy and none of expr's own types.
// With seen it takes off all marks; with nil it leaves them in place. It pays for every
// element, since a value that shares its parts can be far larger than it was to build.
func (m *machine) settle(n ast.Node, v any, seen *marks, depth int) any {
	if m.spend(n, 1); depth > maxDepth {
		panic(m.errorf(n, "the value is nested more than %d deep", maxDepth))
	}
	if seen != nil {
		v = seen.open(v)
	}
	switch x := v.(type) {
	case nil, bool, int, json.Number, schema.Unknown, schema.Sealed, schema.Content:
		return v
	case string:
		m.spend(n, len(x)/bytesPerUnit)
		return v
	case float64:
		if math.IsInf(x, 0) || math.IsNaN(x) {
			panic(m.errorf(n, "the result is not a finite number"))
		}
		return v
	case schema.Secret:
		inner := marks{secret: true}
		v = m.settle(n, x.Value, &inner, depth)
		return inner.put(v)
	case []any:
		list := make([]any, len(x))
		for i, item := range x {
			list[i] = m.settle(n, item, seen, depth+1)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(x))
		for name, member := range x {
			m.spend(n, len(name)/bytesPerUnit)
			object[name] = m.settle(n, member, seen, depth+1)
		}
		return object
	case Lazy:
		return m.settle(n, m.force(n, x), seen, depth)
	case time.Time, time.Duration:
		if seen != nil {
			return v
		}
		text, _ := scalarText(v)
		return text
	}
	return m.settle(n, m.convert(n, v), seen, depth)
}

// convert turns Go's typed lists, maps and integers into belay's.
func (m *machine) convert(n ast.Node, v any) any {
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return int(r.Int())
	case r.Kind() == reflect.String:
		return r.String()
	case r.Kind() == reflect.Slice || r.Kind() == reflect.Array:
		list := make([]any, r.Len())
		for i := range list {
			list[i] = r.Index(i).Interface()
		}
		return list
	case r.Kind() == reflect.Map:
		object := make(map[string]any, r.Len())
		for key, member := range r.Seq2() {
			object[fmt.Sprint(key)] = member.Interface()
		}
		return object
	}
	panic(m.errorf(n, "a %T is not a value", v))
}

// surface is open for an operation that looks at a list or an object, but not into its elements.
func (m *machine) surface(n ast.Node, v any, seen *marks) any {
	switch v := seen.open(v).(type) {
	case Lazy:
		return m.force(n, v)
	case []string:
		return m.convert(n, v)
	default:
		return v
	}
}

func (m *machine) force(n ast.Node, lazy Lazy) map[string]any {
	names := lazy.Members()
	m.spend(n, len(names))
	object := make(map[string]any, len(names))
	for _, name := range names {
		if member, found := m.lookUp(n, lazy, name); found {
			object[name] = member
		}
	}
	return object
}
