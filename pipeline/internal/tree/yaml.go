package tree

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/belay-run/belay/schema"
)

// nodeSize is what a value counts for beside its text, when an alias repeats it.
const nodeSize = 16

type yamlReader struct {
	file     *File
	problems Problems
	anchors  map[*yaml.Node]*anchor
	size     int  // of the values so far, with aliases expanded
	aliased  int  // the part of size that aliases added
	deepest  int  // the greatest depth inside the value being read
	stopped  bool // by a limit
	hasBang  bool // the text may have a tag that is just !
	manifest bool // the document being read is a Kubernetes object
}

type anchor struct {
	node         *Node // nil until it is read to its end
	size, height int
}

func readYAML(f *File) ([]*Node, schema.Diagnostics) {
	r := &yamlReader{file: f, anchors: map[*yaml.Node]*anchor{}, hasBang: strings.Contains(f.Text, " ! ")}
	decoder := yaml.NewDecoder(strings.NewReader(f.Text))
	var documents []*Node
	for !r.stopped {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.problems.Add(yamlProblem(f, err))
			break
		}
		r.manifest = hasKey(document.Content[0], "apiVersion") && hasKey(document.Content[0], "kind")
		if root := r.value(document.Content[0], nil, 1); root.Kind != Null {
			documents = append(documents, root)
		}
	}
	if r.problems.Failed() {
		return nil, r.problems.List()
	}
	return documents, nil
}

// repeats reports whether a map has this very member already. It searches, so it passes over large maps.
func repeats(n, key, value *Node) bool {
	return len(n.Keys) <= 1000 && n.Get(key.Text) != nil && schema.Equal(n.Get(key.Text).Value(), value.Value())
}

func hasKey(y *yaml.Node, name string) bool {
	for i := 0; y.Kind == yaml.MappingNode && i < len(y.Content); i += 2 {
		if y.Content[i].Value == name {
			return true
		}
	}
	return false
}

func (r *yamlReader) value(y *yaml.Node, parent *Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		return r.alias(y, depth)
	}
	if y.Anchor == "" {
		return r.fresh(y, parent, depth)
	}
	a, size, deepest := &anchor{}, r.size, r.deepest
	r.anchors[y], r.deepest = a, depth
	n := r.fresh(y, parent, depth)
	*a = anchor{n, r.size - size, r.deepest - depth}
	r.deepest = max(r.deepest, deepest)
	return n
}

func (r *yamlReader) alias(y *yaml.Node, depth int) *Node {
	at, a := r.file.At(y.Line, y.Column), r.anchors[y.Alias]
	if a == nil || a.node == nil {
		return r.stop(at, "the alias *"+y.Value+" is inside the value that it stands for")
	}
	r.size, r.aliased, r.deepest = r.size+a.size, r.aliased+a.size, max(r.deepest, depth+a.height)
	switch {
	case len(r.file.Text)+r.aliased > MaxSize:
		return r.stop(at, tooLarge)
	case depth+a.height > MaxDepth:
		return r.stop(at, tooDeep)
	}
	return a.node
}

func (r *yamlReader) stop(at *Node, message string) *Node {
	if !r.stopped {
		r.problems.Errorf(at, "%s", message).Path = ""
	}
	r.stopped = true
	return at
}

func (r *yamlReader) fresh(y *yaml.Node, parent *Node, depth int) *Node {
	n := &Node{Parent: parent, File: r.file, Line: y.Line, Column: y.Column}
	r.size, r.deepest = r.size+nodeSize+len(y.Value), max(r.deepest, depth)
	if r.stopped || depth > MaxDepth {
		return r.stop(n, tooDeep)
	}
	if !strings.HasPrefix(y.Tag, "!!") {
		n.Tag = y.Tag
	} else if r.hasBang && y.Style == 0 && y.Kind == yaml.ScalarNode && strings.HasPrefix(r.file.from(n.Line, n.Column), "! ") {
		n.Tag = "!" // the library drops it, which would turn the condition `! a` into `a`
	}
	switch y.Kind {
	case yaml.SequenceNode:
		n.Kind, n.Items = List, make([]*Node, len(y.Content))
		for i, item := range y.Content {
			n.Items[i] = r.value(item, n, depth+1)
		}
	case yaml.MappingNode:
		r.members(n, y, depth)
	default:
		n.Kind, n.Text, n.Plain = scalarKind(y), y.Value, y.Style == 0
	}
	return n
}

var digits = regexp.MustCompile(`^[-+]?[0-9][0-9_]*$`)

func scalarKind(y *yaml.Node) Kind {
	kind := String
	switch y.Tag {
	case "!!null":
		return Null
	case "!!bool":
		return Bool
	case "!!int":
		kind = Int
	case "!!float":
		// The library takes an integer that is too long for it as a float.
		if kind = Float; digits.MatchString(y.Value) {
			kind = Int
		}
	}
	if kind != String && number(kind, y.Value) == nil {
		return String // .inf and .nan, which JSON can't carry
	}
	return kind
}

func (r *yamlReader) members(n *Node, y *yaml.Node, depth int) {
	n.Kind, n.Keys, n.Items = Map, make([]*Node, 0, len(y.Content)/2), make([]*Node, 0, len(y.Content)/2)
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		key, value := r.value(y.Content[i], n, depth+1), r.value(y.Content[i+1], n, depth+1)
		switch {
		case y.Content[i].Tag == "!!merge":
			merged = append(merged, value.Elements()...)
		case key.Kind >= List:
			d := r.problems.Errorf(r.file.At(key.Line, key.Column), "a key must be a string, and this is %v", key.Kind)
			d.Suggestion = "an expression is written ${{ … }}; text that starts with { or [ needs quotes"
		case r.manifest && !r.stopped && repeats(n, key, value):
			// Templates often say the same thing twice, and kubectl lets them.
		default:
			n.Keys, n.Items = append(n.Keys, key), append(n.Items, value)
		}
	}
	if !r.stopped {
		checkKeys(n, &r.problems)
		r.merge(n, merged)
	}
}

// merge adds what << brings in. A map's own keys win, and then the earlier sources.
func (r *yamlReader) merge(n *Node, sources []*Node) {
	if sources == nil {
		return
	}
	has := map[string]bool{}
	for _, key := range n.Keys {
		has[key.Text] = true
	}
	for _, source := range sources {
		if source.Kind != Map {
			r.problems.Errorf(r.file.At(source.Line, source.Column), "<< takes maps, and this is %v", source.Kind)
		}
		for key, value := range source.Members() {
			if !has[key.Text] {
				has[key.Text] = true
				n.Keys, n.Items = append(n.Keys, key), append(n.Items, value)
			}
		}
	}
}
