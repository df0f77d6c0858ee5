package validate

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/catalog"
	"github.com/belay-run/belay/pipeline/internal/formula"
	"github.com/belay-run/belay/pipeline/internal/parse"
	"github.com/belay-run/belay/pipeline/internal/tree"
	"github.com/belay-run/belay/policies"
	"github.com/belay-run/belay/schema"
)

// Kind is the key of the bundle under which a [Block] stands.
type Kind string

// The kinds.
const (
	Resource Kind = "resources"
	Link     Kind = "links"
	Lookup   Kind = "data"
	Include  Kind = "include"
)

// Qualify returns a block's name as an address has it.
func (k Kind) Qualify(name string) string {
	if k == Lookup {
		return "data." + name
	}
	return name
}

// A Block is a resource, link, lookup or include as written, before it is expanded.
type Block struct {
	Kind Kind
	Name string // qualified
	At   *tree.Node

	When, Each, Target *formula.Formula
	Options            *formula.Formula // a map of needs, tags and the other plain fields; nil if none is set

	Spec     *Spec
	Ready    *Check
	Hooks    Hooks
	From, To *tree.Node // a link's tags

	Child     *Unit
	Arguments map[string]*formula.Formula // an include's params
	Stack     *formula.Formula

	body *tree.Node
}

var optionFields = []string{"needs", "triggers", "recreateWith", "tags", "retry", "timeout", "protect", "retain", "adopt", "edits"}

// HasTags reports whether the block gives its instances tags.
func (b *Block) HasTags() bool { return b.body.Get("tags") != nil }

func (c *checker) defineBlock(u *Unit, b *Block) {
	s, body := c.scope(u, graphRoots...), b.body
	if b.Kind != Include {
		s = s.with("target")
	}
	b.Each = s.checked(formula.Expression(body.Get("each"), c.problems))
	if b.Each != nil {
		s = s.with("each")
	}
	if b.Kind == Link {
		s, b.From, b.To = s.with("each", "from", "to"), body.Get("from"), body.Get("to")
	}
	b.Target, b.When = s.without("target").selector(body.Get("target")), s.condition(body.Get("when"))
	if b.Target.Reads("each") && b.Each.Reads("target") {
		c.problems.Errorf(b.Target.Node, "target reads each, and each reads target").Suggestion = "let only one depend on the other"
	}
	if options := body.Select(optionFields...); options.Keys != nil {
		b.Options = s.template(options)
		c.checkNames(u, options)
	}
	switch b.Kind {
	case Include:
		c.defineInclude(s.with("target"), b)
	case Lookup:
		b.Spec = s.use(catalog.Lookup, body)
	default:
		b.Spec = s.spec(catalog.Resource, body.Get("type"), body.Get("spec"), b.At)
		b.Ready, b.Hooks = s.ready(body.Get("ready")), s.hooks(body.Get("hooks"))
	}
}

// checkNames checks the names that a block waits for, as far as they are in its own bundle.
func (c *checker) checkNames(u *Unit, options *tree.Node) {
	for _, field := range []string{"needs", "triggers", "recreateWith"} {
		for _, item := range options.Get(field).Elements() {
			if policies.IsTemplate(item.Text) || u.blocks[item.Text] != nil {
				continue
			}
			if a, ok := ParseAddress(item, c.problems); ok && u.blocks[firstName(a)] == nil {
				NoSuchName(item, firstName(a), maps.Keys(u.blocks), c.problems)
			}
		}
	}
}

// NoSuchName reports an entry of needs that names nothing.
func NoSuchName(at *tree.Node, name string, among iter.Seq[string], problems *tree.Problems) {
	d := problems.Errorf(at, "there is no resource or include %q", name)
	if root, rest, ok := strings.Cut(at.Text, "."); ok && (root == string(Resource) || root == string(Include)) {
		d.Suggestion = "write just " + rest
	} else if !problems.Crowded() {
		d.Suggestion = choose(name, slices.Sorted(among))
	}
}

// ParseAddress reads an address in a bundle, or reports why it can't.
func ParseAddress(n *tree.Node, problems *tree.Problems) (schema.Address, bool) {
	if n == nil {
		return schema.Address{}, false
	}
	a, err := schema.ParseAddress(n.Text)
	if err != nil {
		if d := problems.Errorf(n, "%v", err); strings.Contains(n.Text, ", ") {
			d.Suggestion = "put a list in brackets: [" + n.Text + "]"
		}
	}
	return a, err == nil
}

// firstName returns the block of the bundle itself that an address leads into.
func firstName(a schema.Address) string {
	if a.Child == string(Lookup) {
		return a.Resource()
	}
	name := cmp.Or(a.Child, a.Name)
	if i := strings.IndexAny(name, ".["); i >= 0 {
		return name[:i]
	}
	return name
}

func (c *checker) defineInclude(s scope, b *Block) {
	c.oneOf(b.At, b.body, string(parse.Native), string(parse.Manifests), string(parse.CloudFormation))
	b.Stack, b.Arguments = s.template(b.body.Get("stack")), map[string]*formula.Formula{}
	for key, value := range b.body.Get("params").Members() {
		b.Arguments[key.Text] = s.template(value)
	}
	switch {
	case b.Child == nil:
	case b.Stack != nil && b.Child.Format != parse.CloudFormation:
		c.problems.Errorf(b.body.Key("stack"), "stack goes only with cloudformation")
	case b.Child.Format == parse.Manifests && len(b.Arguments) > 0:
		c.problems.Errorf(b.body.Key("params"), "manifests are never templated, so they take no params").Suggestion = "write the objects as kubernetes.object in a bundle"
	case b.Child.Format == parse.Native:
		c.checkArguments(b)
	}
}

func (c *checker) checkArguments(b *Block) {
	names := b.Child.root.Get("params").Names()
	var hints string
	for key := range b.body.Get("params").Members() {
		if param := b.Child.Params[key.Text]; param == nil {
			c.problems.Errorf(key, "the included bundle has no param %q", key.Text).Suggestion = choose(key.Text, names)
			hints += policies.Suggest(key.Text, names)
		} else {
			param.Take(b.Arguments[key.Text], formula.Context{Problems: c.problems})
		}
	}
	for _, name := range names {
		if param := b.Child.Params[name]; b.Arguments[name] == nil && !param.hasDefault && !strings.Contains(hints, `"`+name+`"`) {
			d := c.problems.Errorf(b.At, "the included bundle needs the param %q", name)
			d.Suggestion, d.Related = "add it to the include's params", param.at.Related("declared here")
			if param.env != "" {
				d.Suggestion += "; only the root bundle reads the environment"
			}
		}
	}
}
