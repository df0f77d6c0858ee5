package fieldset

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

// decode reads JSON in which ' stands for " and ` for \".
func decode(t *testing.T, text string) object.Object {
	t.Helper()
	o, err := object.Decode([]byte(strings.NewReplacer("'", `"`, "`", `\"`).Replace(text)))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func check(t *testing.T, what string, got map[string]any, want string) {
	t.Helper()
	if !decode(t, want).Equal(got) {
		text, _ := json.Marshal(got)
		t.Errorf("%s\n got %s\nwant %s", what, text, want)
	}
}

func TestAlgebra(t *testing.T) {
	for _, c := range []struct{ a, b, union, intersect, minus string }{
		{"{'f:a': {}}", "{'f:b': {}}", "{'f:a': {}, 'f:b': {}}", "{}", "{'f:a': {}}"},
		{"{'f:a': {}}", "{'f:a': {}}", "{'f:a': {}}", "{'f:a': {}}", "{}"},
		{"{'f:a': {}}", "{'f:a': {'f:x': {}}}", "{'f:a': {'.': {}, 'f:x': {}}}", "{}", "{'f:a': {}}"},
		{"{'f:a': {'.': {}, 'f:x': {}}}", "{'f:a': {'f:x': {}}}", "{'f:a': {'.': {}, 'f:x': {}}}", "{'f:a': {'f:x': {}}}", "{'f:a': {}}"},
	} {
		a, b := Set(decode(t, c.a)), Set(decode(t, c.b))
		check(t, c.a+" union "+c.b, a.Union(b), c.union)
		check(t, c.a+" intersect "+c.b, a.Intersect(b), c.intersect)
		check(t, c.a+" minus "+c.b, a.Minus(b), c.minus)
	}
}

const ports = "{'f:ports': {'k:{`port`:53,`protocol`:`TCP`}': {'.': {}, 'f:port': {}, 'f:name': {}}, 'k:{`port`:53,`protocol`:`UDP`}': {'.': {}, 'f:port': {}}}}"

func TestProject(t *testing.T) {
	for _, c := range []struct{ name, layout, live, manifest, want string }{
		{"others' members are left out", "{'f:m': {'f:a': {}, 'f:b': {}}}", "{'m': {'a': 1, 'b': 2}}", "{'m': {'a': 9}}", "{'m': {'a': 1}}"},
		{"an atomic map is whole", "{'f:m': {}}", "{'m': {'a': 1, 'b': 2}}", "{'m': {'a': 9}}", "{'m': {'a': 1, 'b': 2}}"},
		{"an empty map claims nothing inside", "{'f:m': {'f:b': {}}}", "{'m': {'b': 2}}", "{'m': {}}", "{'m': {}}"},
		{"a missing field is not false", "{}", "{'b': false}", "{'a': false, 'b': false}", "{'b': false}"},
		{"a key may be a default", ports, "{'ports': [{'port': 53, 'protocol': 'UDP'}, {'port': 53, 'protocol': 'TCP', 'name': 'x'}]}",
			"{'ports': [{'port': 53}]}", "{'ports': [{'port': 53, 'protocol': 'TCP'}]}"},
		{"a set has others' values", "{'f:l': {'v:`a`': {}, 'v:`b`': {}}}", "{'l': ['a', 'b']}", "{'l': ['b', 'c']}", "{'l': ['b']}"},
	} {
		manifest := decode(t, c.manifest)
		check(t, c.name, SetBy(manifest, Set(decode(t, c.layout))).Project(decode(t, c.live)), c.want)
	}
}

func TestPaths(t *testing.T) {
	got := strings.Join(Set(decode(t, ports)).Minus(Set(decode(t, strings.ReplaceAll(ports, "f:name", "f:other")))).Paths(), " ")
	if want := "ports[port=53,protocol=TCP].name"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
