package dag

import (
	"maps"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/formula"
	"github.com/belay-run/belay/pipeline/internal/tree"
	"github.com/belay-run/belay/pipeline/internal/validate"
	"github.com/belay-run/belay/schema"
)

// edges gathers one node's edges, each dependency once.
type edges struct {
	list  []Edge
	index map[*Node]int
}

func (es *edges) add(edge Edge) {
	if i, ok := es.index[edge.To]; ok {
		es.list[i].Reads = es.list[i].Reads || edge.Reads
		return
	}
	if es.index == nil {
		es.index = map[*Node]int{}
	}
	es.index[edge.To], es.list = len(es.list), append(es.list, edge)
}

// from adds an edge to each node that a formula refers to.
func (es *edges) from(e env, f *formula.Formula, reads bool) {
	if f == nil {
		return
	}
	for _, use := range f.Uses {
		var at schema.Position
		e.follow(use, func(to *Node) {
			if at.File == "" {
				at = use.At().Position()
			}
			es.add(Edge{to, reads, at})
		})
	}
}

// structure adds the edges of the fields that shape the graph.
func (es *edges) structure(e env, options *tree.Node) {
	for _, f := range []*formula.Formula{e.block.Each, e.block.Target, e.block.Options, e.block.When} {
		es.from(e, f, false)
	}
	for _, field := range []string{"needs", "triggers", "recreateWith"} {
		for _, name := range options.Get(field).Elements() {
			e.named(name, field == "needs", func(to *Node) { es.add(Edge{To: to, Position: name.Position()}) })
		}
	}
}

// findGate returns the edges that the includes around an instance give all inside it.
func (in *instance) findGate() []Edge {
	if in.site == nil {
		return nil
	}
	var es edges
	es.structure(*in.site, in.options)
	return slices.Concat(es.list, in.site.in.gate())
}

func (x *expansion) connect() {
	for _, n := range x.graph.Nodes {
		var es edges
		if n.reading != nil {
			n.reading.connect(n, &es)
		} else {
			n.connect(&es)
		}
		// A lookup doesn't wait for its include's needs, or it couldn't be made while they change.
		if !n.Lookup || n.Late {
			for _, edge := range n.env.in.gate() {
				es.add(edge)
			}
		}
		n.Edges = es.list
	}
}

func (n *Node) connect(es *edges) {
	e, b := n.env, n.env.block
	es.from(e, b.When, true)
	if b.Spec != nil {
		es.from(e, b.Spec.Formula, true)
		n.loadTemplates()
	}
	for _, field := range slices.Sorted(maps.Keys(n.templates)) {
		es.from(e, n.templates[field], true)
	}
	for _, command := range slices.Concat(b.Hooks["before"], b.Hooks["after"]) {
		es.from(e, command, true)
	}
	for _, end := range e.ends {
		es.add(Edge{end, true, n.Position})
	}
	es.structure(e, n.options)
	if n.Unexpanded {
		es.from(e, e.in.unit.Target, false)
	}
	if b.Ready != nil {
		var waits edges
		if waits.from(e, b.Ready.Expr, false); b.Ready.Use != nil {
			waits.from(e, b.Ready.Use.Formula, false)
		}
		for _, edge := range waits.list {
			if edge.To != n { // by then it has its value
				es.add(edge)
			}
		}
	}
}

// follow visits the nodes whose values a reference reads, through params and exports too.
func (e env) follow(use formula.Use, visit func(*Node)) {
	name, named := use.Member(1)
	switch root := use.Root(); root {
	case "resources", "data", "include":
		if b := e.in.blocks[validate.Kind(root).Qualify(name)]; b != nil {
			e.followBlock(b, use, visit)
		}
	case "each":
		if name != "key" && schema.Holds[schema.Unknown](e.item.Value) {
			e.followAll(e.block.Each, visit)
		}
	case "params":
		if e.in.site == nil {
			return
		}
		arguments := e.in.site.block.Arguments
		for _, param := range only(name, named, arguments) {
			if site, ok := e.atSite(arguments[param]); ok {
				site.followAll(arguments[param], visit)
			}
		}
	}
}

// only returns the one name if it is given and there, and with none given all of them.
func only(name string, given bool, among map[string]*formula.Formula) []string {
	switch {
	case !given:
		return slices.Sorted(maps.Keys(among))
	case among[name] == nil:
		return nil
	}
	return []string{name}
}

func (e env) followAll(f *formula.Formula, visit func(*Node)) {
	for _, use := range f.Uses {
		e.follow(use, visit)
	}
}

func (e env) followBlock(b *block, use formula.Use, visit func(*Node)) {
	keys, next := b.keys, 2
	if b.keyed() {
		if key, ok := use.Member(2); ok {
			keys = []string{key}
		} else if use.ByOwnKey() && e.item.Keyed {
			keys = []string{e.item.Key}
		}
		next = 3
	}
	if use.On != "" {
		e.target = e.in.Targets.ByName[use.On] // nil for policies.AnyTarget, so all of them
	}
	export, named := use.Member(next)
	b.visit(keys, e.target, visit, func(child *instance) {
		if child.readings != nil {
			child.visitAll(e.target, visit)
		}
		for _, name := range only(export, named, child.unit.Exports) {
			if inner, ok := e.inChild(child, child.unit.Exports[name]); ok {
				inner.followAll(child.unit.Exports[name], visit)
			}
		}
	})
}

// visit goes through the instances with some keys: those on the reader's target if the block is there, else all.
func (b *block) visit(keys []string, reader *Target, node func(*Node), child func(*instance)) {
	for _, n := range b.unexpanded {
		node(n)
	}
	onReader := slices.Contains(b.targets, reader)
	for _, key := range keys {
		slots := b.slots[key]
		own := onReader || slices.ContainsFunc(slots, func(s slot) bool { return s.target == reader })
		for _, s := range slots {
			if s.child != nil {
				child(s.child)
			} else if s.node != nil && (!own || s.target == reader) {
				node(s.node)
			}
		}
	}
}

// visitAll goes through every resource in an instance and its children.
func (in *instance) visitAll(reader *Target, visit func(*Node)) {
	for _, b := range in.order {
		if b.Kind != validate.Lookup {
			b.visit(b.keys, reader, visit, func(child *instance) { child.visitAll(reader, visit) })
		}
	}
}
