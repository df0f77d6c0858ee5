// Package document builds the one JSON document that a command prints.
package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
)

// Format is the version of belay's documents and event lines. It changes only
// when a member is removed or changes its meaning.
const Format = 1

// Members are the top-level members of a document, by name.
type Members map[string]any

// Encode merges the parts, each a struct or [Members], into one object that also
// states the [Format]. Later parts win. A nil list is written as an empty one.
func Encode(parts ...any) (string, error) {
	merged := map[string]json.RawMessage{}
	for _, part := range append(parts, Members{"format": Format}) {
		data, err := marshal(filled(part), "")
		if err == nil {
			err = json.Unmarshal(data, &merged)
		}
		if err != nil {
			return "", err
		}
	}
	return Indented(merged)
}

// Indented encodes v on many lines.
func Indented(v any) (string, error) {
	data, err := marshal(v, "  ")
	return escapeUnsafe(string(data)), err
}

// Line encodes v on one line.
func Line(v any) (string, error) {
	data, err := marshal(v, "")
	return escapeUnsafe(string(data)), err
}

func marshal(v any, indent string) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return b.Bytes(), err
}

// escapeUnsafe escapes what JSON allows in strings, but a terminal or a CI system may obey.
func escapeUnsafe(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && screen.Unsafe(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return screen.Defuse(b.String())
}

// filled returns v with empty lists in place of nil ones, which it sets in place
// behind pointers and in lists.
func filled(v any) any {
	if members, ok := v.(Members); ok {
		for name, member := range members {
			members[name] = filled(member)
		}
		return members
	}
	if v == nil {
		return nil
	}
	settable := reflect.New(reflect.TypeOf(v)).Elem()
	settable.Set(reflect.ValueOf(v))
	fill(settable)
	return settable.Interface()
}

func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fill(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fill(value)
			}
		}
	case reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		for i := range v.Len() {
			fill(v.Index(i))
		}
	}
}
