package dag

import (
	"errors"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/belay-run/belay/pipeline/internal/tree"
	"github.com/belay-run/belay/schema"
)

// A preview is a graph resolved with no look at any object, so that outputs are unknown.
type preview struct {
	known    map[schema.Address]any
	resolved []Resolved // by node
	errs     []error
}

func (g *Graph) preview(known map[schema.Address]any) *preview {
	p := &preview{known, make([]Resolved, len(g.Nodes)), make([]error, len(g.Nodes))}
	parallel(g.Nodes, func(n *Node) {
		if !n.readsOthers() {
			p.resolved[n.index], p.errs[n.index] = n.Resolve(p.value)
		}
	})
	for _, n := range g.Nodes {
		if n.readsOthers() {
			p.resolved[n.index], p.errs[n.index] = n.Resolve(p.value)
		}
	}
	return p
}

func (p *preview) value(n *Node) (any, bool) {
	if v, ok := p.known[n.Address]; ok {
		return v, true
	}
	r := p.resolved[n.index]
	if r.Spec == nil || r.Undecided || n.Lookup || n.Unexpanded {
		return schema.Unknown{}, !r.LeftOut
	}
	return Value(n.Type, r.Spec, nil, false), true
}

func parallel(nodes []*Node, do func(*Node)) {
	var group sync.WaitGroup
	for share := range slices.Chunk(nodes, max(len(nodes)/runtime.GOMAXPROCS(0)+1, 64)) {
		group.Go(func() {
			for _, n := range share {
				do(n)
			}
		})
	}
	group.Wait()
}

func report(err error, at *tree.Node, problems *tree.Problems) {
	if placed, ok := errors.AsType[schema.Diagnostics](err); ok {
		problems.Add(placed...)
	} else if err != nil {
		problems.Errorf(at, "%v", err)
	}
}

// check finds what is wrong with the instances, as far as their values are known.
func (x *expansion) check() {
	p := x.graph.preview(x.known.Values)
	identities := make([]string, len(x.graph.Nodes))
	parallel(x.graph.Nodes, func(n *Node) {
		if p.errs[n.index] == nil {
			identities[n.index], p.errs[n.index] = x.identity(n, p.resolved[n.index])
		}
	})
	owners := map[[2]string]*Node{}
	for i, n := range x.graph.Nodes {
		report(p.errs[i], n.at, x.problems)
		x.checkRealm(n)
		x.readyByKind(n, p.resolved[i].Spec)
		if key := [2]string{n.Target.Name, identities[i]}; owners[key] != nil {
			d := x.problems.Errorf(n.at, "%v and %v are the same object, %s", owners[key].Address, n.Address, strings.Replace(identities[i], ":", " ", 1))
			d.Suggestion, d.Related = "let one resource manage it", owners[key].at.Related(owners[key].Address.String()+" is declared here")
		} else if identities[i] != "" {
			owners[key] = n
		}
	}
	for _, b := range x.graph.Bundles {
		_, err := b.Resolve(p.value)
		report(err, nil, x.problems)
	}
}

// identity returns what the node's object is known by on its target, or "" if it can't clash yet.
func (x *expansion) identity(n *Node, r Resolved) (string, error) {
	if r.LeftOut || r.Undecided || n.Unexpanded || n.Lookup || !n.Type.Handled() {
		return "", nil
	}
	spec := maps.Clone(r.Spec)
	for name, v := range r.Input {
		// A local path may be written whole or from the bundle's folder.
		if text, ok := v.(string); ok && n.Target.Name == schema.Local && n.Type.Marks(schema.Path{name}).Path {
			if !path.IsAbs(text) {
				text = path.Join(x.Source.Dir, text)
			}
			v = strings.TrimPrefix(text, x.Source.Dir+"/")
		}
		spec[name] = v
	}
	return n.Type.Identity(spec, n.Address, n.Target.Target)
}

var realmWords = map[schema.Realm]string{schema.OnMachine: "a machine", schema.OnKubernetes: "a Kubernetes cluster", schema.OnAWS: "an AWS account"}

func (x *expansion) checkRealm(n *Node) {
	if n.Type == nil || n.Lookup || !n.Type.Handled() || !n.Type.Module.Builtin() || n.Target.Name == schema.Local {
		return
	}
	realm := schema.OnMachine
	if n.Target.Kubernetes != nil {
		realm = schema.OnKubernetes
	} else if n.Target.AWS != nil {
		realm = schema.OnAWS
	}
	if realm != n.Type.Realm {
		x.problems.Errorf(n.at, "the type %s needs %s, and the target %s is %s", n.Type.Name, realmWords[n.Type.Realm], n.Target.Name, realmWords[realm]).Suggestion = "give it another target"
	}
}

// readyByKind gives a Kubernetes object with no ready the one that settings has for its kind.
func (x *expansion) readyByKind(n *Node, spec schema.Fields) {
	byKind := x.Main.Ready
	if len(byKind) == 0 || n.Ready != nil || n.Type == nil || n.Type.Realm != schema.OnKubernetes {
		return
	}
	kind, _ := spec["kind"].(string)
	version, _ := spec["apiVersion"].(string)
	for _, name := range []string{kind, kind + "." + path.Dir(version)} {
		if ready := byKind[name]; ready != nil {
			n.Ready = x.instances[0].env().on(n.Target).newCheck(ready)
		}
	}
}

// Outline returns the graph as it can be known without state. Lookups are left out, and
// edges pass through them.
func (g *Graph) Outline() (*schema.Outline, schema.Diagnostics) {
	var problems tree.Problems
	p, outline := g.preview(nil), &schema.Outline{Bundle: g.Name, Version: g.Version, Nodes: []schema.Node{}}
	for i, n := range g.Nodes {
		if report(p.errs[i], n.at, &problems); n.Lookup || p.resolved[i].LeftOut {
			continue
		}
		node := schema.Node{Address: n.Address, Type: "include", Needs: p.needs(n, []schema.Address{}, map[*Node]bool{}), Spec: p.resolved[i].Spec}
		if n.Type != nil {
			node.Type = n.Type.Name
		}
		outline.Nodes = append(outline.Nodes, node)
	}
	root, err := g.Bundles[0].Resolve(p.value)
	report(err, nil, &problems)
	outline.Exports = root.Exports
	return outline, problems.List()
}

func (p *preview) needs(n *Node, list []schema.Address, seen map[*Node]bool) []schema.Address {
	for _, edge := range n.Edges {
		switch to := edge.To; {
		case seen[to] || p.resolved[to.index].LeftOut:
		case to.Lookup:
			seen[to] = true
			list = p.needs(to, list, seen)
		default:
			seen[to], list = true, append(list, to.Address)
		}
	}
	return list
}
