package catalog

import (
	"strings"

	"cuelang.org/go/cue"
)

// deepestExported bounds the JSON Schema of a recursive spec.
const deepestExported = 8

// JSONSchema describes the spec as it may be written in a bundle, for editors: its fields, their
// kinds and their choices. Any value may also be what the schema expression admits. Finer
// constraints are left to [Type.Check].
func (t *Type) JSONSchema(expression any) map[string]any { return t.spec.export(expression, 0) }

func (s *shape) export(expression any, depth int) map[string]any {
	if s.kinds == cue.TopKind || depth > deepestExported {
		return map[string]any{}
	}
	var forms []any
	if s.kinds&cue.StructKind != 0 {
		forms = append(forms, s.exportObject(expression, depth))
	}
	if s.kinds&cue.ListKind != 0 {
		list := map[string]any{"type": "array"}
		if p := s.parts(); p.item != nil && len(p.first) == 0 {
			list["items"] = p.item.export(expression, depth+1)
		}
		forms = append(forms, list)
	}
	if choices := s.parts().choices; choices != nil {
		forms = append(forms, map[string]any{"enum": choices})
	} else if types := s.scalarTypes(); types != nil {
		forms = append(forms, map[string]any{"type": types})
	}
	return map[string]any{"anyOf": append(forms, expression)}
}

func (s *shape) scalarTypes() (types []string) {
	kinds := s.kinds
	if s.marks.WantsString { // any scalar will do, as the text that was typed
		kinds |= cue.NumberKind | cue.BoolKind
	}
	if kinds&cue.NumberKind == cue.IntKind {
		types = append(types, "integer")
	}
	for _, k := range []struct {
		kind cue.Kind
		name string
	}{{cue.StringKind, "string"}, {cue.FloatKind, "number"}, {cue.BoolKind, "boolean"}, {cue.NullKind, "null"}} {
		if kinds&k.kind != 0 {
			types = append(types, k.name)
		}
	}
	return types
}

func (s *shape) exportObject(expression any, depth int) map[string]any {
	p, object := s.parts(), map[string]any{"type": "object"}
	if !p.object.Exists() { // it has several forms
		return object
	}
	properties, required := map[string]any{}, []string{}
	for _, name := range p.names {
		f := p.fields[name]
		property := f.export(expression, depth+1)
		if forms, ok := property["anyOf"].([]any); f.required {
			required = append(required, name)
		} else if ok { // an empty field counts as absent
			property["anyOf"] = append(forms, map[string]any{"type": "null"})
		}
		for _, comment := range f.value.Doc() {
			property["description"] = strings.Join(strings.Fields(comment.Text()), " ")
		}
		properties[name] = property
	}
	object["properties"], object["required"] = properties, required
	if p.rest != nil {
		object["additionalProperties"] = p.rest.export(expression, depth+1)
	} else if !hasPatterns(p.object) {
		object["additionalProperties"] = false
	}
	return object
}

// hasPatterns reports whether an object takes members by a pattern, as in [=~"^x-"]: string.
func hasPatterns(object cue.Value) bool {
	fields, err := object.Fields(cue.Patterns(true))
	for err == nil && fields.Next() {
		if fields.Selector().ConstraintType() == cue.PatternConstraint {
			return true
		}
	}
	return false
}
