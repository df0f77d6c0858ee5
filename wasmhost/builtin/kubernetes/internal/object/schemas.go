package object

import (
	"bytes"
	"strings"

	"github.com/belay-run/belay/wasmhost/internal/wire"
)

// The schemas of a CustomResourceDefinition stay text. They can be a megabyte, which
// decoded is fifteen, and no field manager owns less than a whole one.
const schemaMember = "openAPIV3Schema"

// DecodeAbout reads JSON from the host that holds objects of one API version.
func DecodeAbout(apiVersion string, data []byte, into any) error {
	if HasSchemas(apiVersion) {
		return wire.DecodeExcept(data, into, schemaMember)
	}
	return wire.Decode(data, into)
}

const definitions = "apiextensions.k8s.io/v1"

// HasSchemas reports whether an API version is that of definitions.
func HasSchemas(apiVersion string) bool { return apiVersion == definitions }

// UnmarshalJSON reads an object from the host, which sorts its members.
func (o *Object) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`{"apiVersion":"`+definitions+`"`)) {
		return wire.DecodeExcept(data, (*map[string]any)(o), schemaMember)
	}
	return wire.Decode(data, (*map[string]any)(o))
}

// opened decodes one level of a value that is still text.
func opened(v any) any {
	if text, ok := v.(wire.Text); ok {
		return text.Open()
	}
	return v
}

func withoutNulls(text wire.Text) wire.Text {
	if !strings.Contains(string(text), `":null`) {
		return text
	}
	level := text.Open()
	dropNulls(level)
	data, _ := wire.Encode(level) // it was decoded from JSON
	return wire.Text(data)
}
