// Package wire reads and writes JSON as encoding/json does, but faster in WASM, where
// a function call is dear and encoding/json makes two for each byte. It handles the
// common shapes in plain loops, and hands every other value to encoding/json.
package wire

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A shape is what there is to know about a type. Its kind is Invalid in a direction
// where the type is left to encoding/json.
type shape struct {
	read, write  reflect.Kind
	readsItself  bool
	writesItself bool
	fields       []field
	elem         *shape
}

type field struct {
	name                string
	index               int
	shape               *shape
	omitEmpty, omitZero bool
}

var (
	shapesMu sync.Mutex
	shapes   = map[reflect.Type]*shape{}
)

func shapeOf(t reflect.Type) *shape {
	shapesMu.Lock()
	defer shapesMu.Unlock()
	return study(t)
}

func study(t reflect.Type) *shape {
	if s := shapes[t]; s != nil {
		return s
	}
	s := &shape{}
	shapes[t] = s // before its parts, which may lead back to it
	if s.studyParts(t) {
		s.read, s.write = t.Kind(), t.Kind()
	}
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
		return s
	}
	switch reflect.New(t).Interface().(type) {
	case json.Unmarshaler:
		s.read, s.readsItself = reflect.Invalid, true
	case encoding.TextUnmarshaler:
		s.read = reflect.Invalid
	}
	switch reflect.New(t).Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		s.write, s.writesItself = reflect.Invalid, t.Implements(reflect.TypeFor[json.Marshaler]())
	}
	return s
}

// studyParts reports whether the type has one of the common shapes.
func (s *shape) studyParts(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Bool, reflect.Int, reflect.Int64, reflect.Float64:
		return true
	case reflect.String:
		return t != reflect.TypeFor[json.Number]()
	case reflect.Interface:
		return t.NumMethod() == 0
	case reflect.Pointer, reflect.Slice:
		s.elem = study(t.Elem())
		return t.Elem().Kind() != reflect.Uint8
	case reflect.Map:
		s.elem = study(t.Elem())
		return t.Key() == reflect.TypeFor[string]()
	case reflect.Struct:
		return s.studyFields(t)
	}
	return false
}

func (s *shape) studyFields(t reflect.Type) bool {
	for i := range t.NumField() {
		f := t.Field(i)
		tag := strings.Split(f.Tag.Get("json"), ",")
		if !f.Anonymous && (!f.IsExported() || f.Tag.Get("json") == "-") {
			continue
		}
		name, omitZero := tag[0], slices.Contains(tag[1:], "omitzero")
		if name == "" {
			name = f.Name
		}
		_, ownZero := reflect.New(f.Type).Interface().(interface{ IsZero() bool })
		if f.Anonymous || !isWord(name) || s.find(name) != nil || slices.Contains(tag[1:], "string") ||
			omitZero && (ownZero || f.Type.NumMethod() > 0 && f.Type.Kind() != reflect.Struct) {
			return false
		}
		s.fields = append(s.fields, field{name, i, study(f.Type), slices.Contains(tag[1:], "omitempty"), omitZero})
	}
	return true
}

func isWord(name string) bool {
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-$") == ""
}

func (s *shape) find(name string) *field {
	for i := range s.fields {
		if s.fields[i].name == name {
			return &s.fields[i]
		}
	}
	for i := range s.fields {
		if other := s.fields[i].name; len(other) <= len(name) && strings.EqualFold(other, name) {
			return &s.fields[i]
		}
	}
	return nil
}
