package pipeline_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/belay-run/belay/schema"
)

type object = map[string]any

var (
	ids    = []string{"1", "2", "3", "4", "5", "6"}
	values = []string{"red", "green", "blue"}
)

// A drawing is a bundle, and what it means: worked out here, not by the engine.
type drawing struct {
	files   map[string]string
	names   []string                 // of its blocks
	things  map[string]schema.Fields // by id
	watched map[string][]string      // by reload, the ids of its causes
}

func (d drawing) GoString() string { return fmt.Sprint(d.files) }

func sometimes(t *rapid.T, what string) bool { return rapid.IntRange(0, 3).Draw(t, what) == 3 }

// drawBundle draws from few names and ids, so that two drawings differ by every kind of
// edit: renames, swaps, replacements, moves into and out of a child, dropped instances.
func drawBundle(t *rapid.T) drawing {
	d := drawing{things: map[string]schema.Fields{}, watched: map[string][]string{}}
	free := rapid.Permutation(ids).Draw(t, "ids")
	resources, owned, plain := object{}, map[string][]string{}, map[string]string{}
	root := object{"name": "model", "resources": resources}
	ends := map[string][]string{}

	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}), 1, 4, rapid.ID).Draw(t, "names") {
		value := rapid.SampledFrom(values).Draw(t, "value")
		spec := object{"id": free[0], "value": value}
		block := object{"type": "thing", "spec": spec}
		owned[name], free = free[:1], free[1:]
		if len(plain) > 0 && sometimes(t, "reads") {
			source := rapid.SampledFrom(slices.Sorted(maps.Keys(plain))).Draw(t, "source")
			spec["value"], value = "${{ resources."+source+".echo }}", plain[source]
		} else if len(d.names) > 0 && sometimes(t, "needs") {
			block["needs"] = []string{rapid.SampledFrom(d.names).Draw(t, "need")}
		}
		if sometimes(t, "flavour") {
			spec["flavour"] = "mint"
		}
		switch {
		case sometimes(t, "each"):
			owned[name] = rapid.SliceOfNDistinct(rapid.SampledFrom([]string{name + "x", name + "y"}), 0, 2, rapid.ID).Draw(t, "keys")
			block["each"], spec["id"] = append([]string{}, owned[name]...), "${{ each.key }}"
		case sometimes(t, "left out"):
			block["when"], owned[name] = "false", nil
		default:
			plain[name] = value
			if tag := rapid.SampledFrom([]string{"", "from", "to"}).Draw(t, "tag"); tag != "" {
				block["tags"], ends[tag] = []string{tag}, append(ends[tag], spec["id"].(string))
			}
		}
		for _, id := range owned[name] {
			d.things[id] = fieldsOf(schema.Fields{"value": value, "flavour": spec["flavour"]})
		}
		resources[name], d.names = block, append(d.names, name)
	}

	if len(ends) == 2 {
		root["links"] = object{"wire": object{"from": "from", "to": "to", "type": "thing", "spec": object{"id": "${{ from.id }}-${{ to.id }}", "value": "wire"}}}
		for _, from := range ends["from"] {
			for _, to := range ends["to"] {
				d.things[from+"-"+to] = fieldsOf(schema.Fields{"value": "wire"})
			}
		}
	}
	if sometimes(t, "include") {
		value := rapid.SampledFrom(values).Draw(t, "value")
		root["include"] = object{"kid": object{"bundle": "kid", "params": object{"id": free[0], "value": value}}}
		d.things[free[0]] = fieldsOf(schema.Fields{"value": value})
	}
	if rapid.Bool().Draw(t, "reload") {
		name, other, cause := "reload", "restart", d.names[0]
		if sometimes(t, "renamed") {
			name, other = other, name
		}
		resources[name], d.watched[name] = object{"type": "reload", "spec": object{}, "triggers": []string{cause}}, owned[cause]
		root["moved"] = []object{{"from": other, "to": name}}
	}

	text, _ := json.Marshal(root)
	d.files = map[string]string{"belay.json": string(text), "kid/belay.yaml": child}
	return d
}

const child = `
name: kid
params: {id: {type: string}, value: {type: string}}
resources:
  inner:
    type: thing
    spec: {id: "${{ params.id }}", value: "${{ params.value }}"}
`

// drawForeign draws the things that were there before belay.
func drawForeign(t *rapid.T) map[string]schema.Fields {
	things := map[string]schema.Fields{}
	for _, id := range rapid.SliceOfN(rapid.SampledFrom(ids), 0, 2).Draw(t, "foreign") {
		things[id] = fieldsOf(schema.Fields{"value": rapid.SampledFrom([]string{"old", "red"}).Draw(t, "value")})
	}
	return things
}
