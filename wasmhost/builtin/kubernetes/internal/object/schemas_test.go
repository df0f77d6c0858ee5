package object

import (
	"encoding/json"
	"testing"

	"github.com/belay-run/belay/wasmhost/internal/wire"
)

func withSchema(t *testing.T, apiVersion, schema string) (o Object) {
	t.Helper()
	if err := json.Unmarshal([]byte(`{"apiVersion":"`+apiVersion+`","v":{"openAPIV3Schema":`+schema+`}}`), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestOnlyTheSchemasOfDefinitionsStayText(t *testing.T) {
	for apiVersion, want := range map[string]bool{definitions: true, "templates.example.com/v1": false} {
		if _, got := withSchema(t, apiVersion, `{"a":1}`).Get("v", schemaMember).(wire.Text); got != want {
			t.Errorf("%s: got %v, want %v", apiVersion, got, want)
		}
	}
}

func TestSchemasCompareByValue(t *testing.T) {
	for other, want := range map[string]bool{
		`{"a":1,"b":["<",2]}`:          true,
		`{"b":["\u003c",2],"a":1}`:     true,
		`{"a": 1, "b": ["<", 2]}`:      true,
		`{"a":1,"b":["<",2],"c":null}`: true,
		`{"a":1,"b":[2,"<"]}`:          false,
		`{"a":"1","b":["<",2]}`:        false,
		`{"a":1}`:                      false,
	} {
		a, b := withSchema(t, definitions, `{"a":1,"b":["<",2]}`), withSchema(t, definitions, other).DropNulls()
		if a.Equal(b) != want || b.Equal(a) != want {
			t.Errorf("%s: want %v", other, want)
		}
	}
}
