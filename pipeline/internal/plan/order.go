package plan

import (
	"cmp"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/dag"
)

// order gives the steps their edges and sorts them.
func (p *Plan) order() {
	position := make(map[*dag.Node]int, len(p.Graph.Nodes))
	for i, n := range p.Graph.Nodes {
		position[n] = i - len(p.Graph.Nodes) // before the steps with no node
	}
	slices.SortStableFunc(p.Steps, func(a, b *Step) int {
		return cmp.Or(cmp.Compare(p.cost(a), p.cost(b)), cmp.Compare(position[a.Node], position[b.Node]))
	})
	writes, removals := p.split()
	p.declaredEdges()
	p.inferEdges(writes, removals)
	p.removalEdges(writes, removals)
	moveEdges(writes)
	p.hookEdges()
	p.Steps = sorted(p.Steps)
	for _, batch := range append(p.rolloutEdges(), p.Steps) {
		p.deletesLast(batch)
	}
	p.Steps = sorted(p.Steps)
	p.markLate()
}

func (p *Plan) cost(s *Step) float64 {
	if t := p.Graph.Targets[s.Object.Target.Name]; t != nil {
		return t.Cost
	}
	return 0
}

func (p *Plan) split() (writes, removals []*Step) {
	for _, s := range p.Steps {
		if s.Removes() {
			removals = append(removals, s)
		} else if s.Node != nil {
			writes = append(writes, s)
		}
	}
	return writes, removals
}

// meet adds a step that stands for all of these, so that many can wait for many cheaply.
func (p *Plan) meet(steps []*Step, until Until) *Step {
	m := meeting()
	for _, s := range steps {
		m.wait(s, until)
	}
	p.Steps = append(p.Steps, m)
	return m
}

func (p *Plan) declaredEdges() {
	for n, s := range p.steps {
		for _, edge := range n.Edges {
			if before := p.steps[edge.To]; before != nil {
				s.Waits = append(s.Waits, Wait{On: before, Until: Ready})
			}
		}
	}
}
