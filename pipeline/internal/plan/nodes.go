package plan

import (
	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/schema"
)

// nodes returns the graph that reports draw: every object of the plan, with its declared edges.
func (p *Plan) nodes() []schema.Node {
	nodes := make([]schema.Node, 0, len(p.Steps))
	for _, s := range p.Steps {
		switch {
		case s.Object.Type == nil || s.Inside != nil:
		case s.Node != nil:
			nodes = append(nodes, declaredNode(s.Node))
			for _, part := range s.Node.Parts {
				nodes = append(nodes, declaredNode(part))
			}
		case s.Changes():
			nodes = append(nodes, s.recordedNode())
		}
	}
	return nodes
}

// groups lists the members of each group that the nodes need: as the bundle has them, or else state.
func (p *Plan) groups(nodes []schema.Node) schema.Groups {
	declared, groups := map[string]*dag.Node{}, schema.Groups{}
	for _, group := range p.Graph.Groups {
		declared[group.Group] = group
	}
	for _, node := range nodes {
		for _, name := range node.NeedsAll {
			switch _, listed := groups[name]; {
			case listed:
			case declared[name] != nil:
				groups[name] = declaredNode(declared[name]).Needs
			default:
				groups[name] = p.Ledger.Group(name)
			}
		}
	}
	return groups
}

func declaredNode(n *dag.Node) schema.Node {
	node := schema.Node{Address: n.Address, Position: n.Position}
	if n.Type != nil {
		node.Type = n.Type.Name
	}
	for _, edge := range n.Edges {
		if edge.To.Group != "" {
			node.NeedsAll = append(node.NeedsAll, edge.To.Group)
		} else {
			node.Needs = append(node.Needs, edge.To.Address)
		}
	}
	return node
}

// recordedNode is for a step that has no block in the bundle to go by.
func (s *Step) recordedNode() schema.Node {
	node := schema.Node{Address: s.Change.Address, Type: s.Change.Type}
	if s.Object.Record == nil {
		return node
	}
	node.NeedsAll = s.Object.Record.NeedsAll
	for _, need := range s.Object.Record.Needs {
		if address, err := schema.ParseAddress(need); err == nil {
			node.Needs = append(node.Needs, address)
		}
	}
	return node
}
