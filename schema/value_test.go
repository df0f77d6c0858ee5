package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestValuesSurviveJSON(t *testing.T) {
	want := Fields{
		"int": 9007199254740993, "huge": json.Number("123456789012345678901234567890"), "float": 0.5, "null": nil,
		"list": []any{Content{"abc", 3}, Sealed{[]byte{1, 2}}}, "object": map[string]any{"$belay": "other"},
	}
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got Fields
	if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestASecretIsNeverPrinted(t *testing.T) {
	v := Fields{"a": []any{Secret{"hunter2"}}}
	data, _ := json.Marshal(v)
	if text := fmt.Sprintf("%v %+v %#v %s %q %s", v, v, v, v, v, data); strings.Contains(text, "hunter2") {
		t.Error(text)
	}
	if got := fmt.Sprint(Reveal(v)); got != "map[a:[hunter2]]" {
		t.Errorf("revealed: %s", got)
	}
}

func TestRewriteCopiesOnlyTheListsThatChange(t *testing.T) {
	given := func() Fields {
		return Fields{"same": []any{map[string]any{"a": 1}}, "other": []any{map[string]any{"a": 1, "b": []any{Secret{"x"}, "y"}}}}
	}
	before, want := given(), given()
	want["other"] = []any{map[string]any{"a": 1, "b": []any{"x", "y"}}}
	after := before.Rewrite(Reveal)
	if !reflect.DeepEqual(after, want) || !reflect.DeepEqual(before, given()) {
		t.Errorf("got %v, and left %v", after, before)
	}
	if &after["same"].([]any)[0] != &before["same"].([]any)[0] {
		t.Error("a list was copied for nothing")
	}
}
