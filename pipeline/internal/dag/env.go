package dag

import (
	"maps"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/formula"
	"github.com/belay-run/belay/pipeline/internal/tree"
	"github.com/belay-run/belay/pipeline/internal/validate"
	"github.com/belay-run/belay/policies"
	"github.com/belay-run/belay/schema"
)

// An env is the place from which expressions read: an instance of a block, on a target.
//
// A child's params and exports have no values of their own. They are evaluated for each
// reader, on the reader's target, which is how edges come to run between single resources.
type env struct {
	in     *instance
	block  *block // nil for what belongs to the bundle as a whole
	target *Target
	item   formula.Item
	ends   []*Node // of a link: from and to, or the unexpanded nodes that it waits for
	self   any

	values   Values
	problems *tree.Problems
	trail    *trail
}

// A trail is the params and exports through which an env was reached.
type trail struct {
	in      *instance
	formula *formula.Formula
	before  *trail
}

func (e env) on(t *Target) env {
	e.target = t
	return e
}

// quiet drops problems, for what is evaluated ahead of its time.
func (e env) quiet() env {
	e.problems = &tree.Problems{}
	return e
}

// enter moves to another place to evaluate f there. It fails if f is being evaluated already.
func (e env) enter(place env, of *instance, f *formula.Formula) (env, bool) {
	for t := e.trail; t != nil; t = t.before {
		if t.in == of && t.formula == f {
			e.problems.Errorf(f.Node, "this value depends on itself, through params and exports")
			return env{}, false
		}
	}
	place.values, place.problems, place.trail = e.values, e.problems, &trail{of, f, e.trail}
	return place, true
}

// atSite moves from a child to its include, keeping the reader's target.
func (e env) atSite(f *formula.Formula) (env, bool) { return e.enter(e.in.site.on(e.target), e.in, f) }

// inChild moves to one of a child's exports. A child that is on one target stays there.
func (e env) inChild(child *instance, f *formula.Formula) (env, bool) {
	place := child.env()
	if place.target == nil {
		place.target = e.target
	}
	return e.enter(place, child, f)
}

// context gives a formula the names that it uses.
func (e env) context(f *formula.Formula) formula.Context {
	c := formula.Context{Problems: e.problems}
	if f.Constant() {
		return c
	}
	c.Scope = &policies.Scope{Names: map[string]any{}, OnSecret: e.in.Source.OnSecret}
	for _, use := range f.Uses {
		if root := use.Root(); c.Scope.Names[root] == nil {
			c.Scope.Names[root] = e.name(root, f)
		}
	}
	return c
}

func (e env) name(root string, f *formula.Formula) any {
	switch root {
	case "params":
		if e.in.site == nil {
			return map[string]any(e.in.Params)
		}
		return childParams{e}
	case "bundle":
		return e.in.BundleObject()
	case "each":
		return e.each().Object()
	case "target":
		if e.target == nil {
			return schema.Unknown{}
		}
		return targetObject{e.in.expansion, e.target}
	case "targets":
		return e.in.targetObjects()
	case "self":
		return e.self
	case "from":
		return e.end(0)
	case "to":
		return e.end(1)
	}
	return blocks{e, validate.Kind(root), f}
}

// each returns the item, with a value that was not known at expansion brought up to date.
func (e env) each() formula.Item {
	if schema.Holds[schema.Unknown](e.item.Value) {
		items, _ := e.block.Each.Items(e.context(e.block.Each))
		if i := slices.IndexFunc(items, func(item formula.Item) bool { return item.Key == e.item.Key }); i >= 0 {
			return items[i]
		}
	}
	return e.item
}

// childParams is params inside a child.
type childParams struct{ env }

type paramKey struct {
	name   string
	target *Target
}

func (p childParams) Members() []string { return slices.Sorted(maps.Keys(p.in.unit.Params)) }

func (p childParams) Member(name string) (any, bool, error) {
	param, argument := p.in.unit.Params[name], p.in.site.block.Arguments[name]
	switch {
	case param == nil:
		return nil, false, nil
	case argument == nil:
		return param.Default, true, nil
	}
	if v, ok := p.in.params.Load(paramKey{name, p.target}); ok {
		return v, true, nil
	}
	site, ok := p.atSite(argument)
	if !ok {
		return schema.Unknown{}, true, nil
	}
	steady := true
	site.values = func(n *Node) (any, bool) {
		steady = false
		return p.values(n)
	}
	v := param.Take(argument, site.context(argument))
	if steady && !schema.Holds[schema.Unknown](v) {
		p.in.params.Store(paramKey{name, p.target}, v)
	}
	return v, true, nil
}

// exports is an instance of an include, as its parent reads it.
type exports struct {
	env
	child *instance
}

func (x exports) Members() []string {
	if x.child.readings != nil {
		return x.child.readings[0].first.ExportNames
	}
	return slices.Sorted(maps.Keys(x.child.unit.Exports))
}

func (x exports) Member(name string) (any, bool, error) {
	if x.child.readings != nil {
		all, err := x.foreignExports(x.child)
		v, found := all[name]
		return v, found, err
	}
	f := x.child.unit.Exports[name]
	if f == nil {
		return nil, false, nil
	}
	inner, ok := x.inChild(x.child, f)
	if !ok {
		return schema.Unknown{}, true, nil
	}
	return f.Eval(inner.context(f)), true, nil
}

func (x exports) On(target string) (any, error) {
	t, err := x.in.targetNamed(target)
	return exports{x.on(t), x.child}, err
}
