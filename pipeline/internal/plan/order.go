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
	p.moveEdges(writes)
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

// waitAll has each of the waiters wait until the steps are applied. It returns what then comes
// right after those: the waiters, or if they are many a meeting.
func (p *Plan) waitAll(waiters, steps []*Step) (next []*Step) {
	if next = waiters; len(waiters) > dag.Few && len(steps) > 0 {
		next = []*Step{p.meet(steps, Applied)}
		steps = next
	}
	for _, waiter := range waiters {
		for _, s := range steps {
			waiter.wait(s, Applied)
		}
	}
	return next
}

// declaredEdges has steps wait for what their nodes do. A group becomes a meeting.
func (p *Plan) declaredEdges() {
	meetings := map[*dag.Node]*Step{}
	var connect func(*Step, *dag.Node)
	connect = func(s *Step, n *dag.Node) {
		for _, edge := range n.Edges {
			if edge.To.Group != "" && meetings[edge.To] == nil {
				meetings[edge.To] = p.meet(nil, Ready)
				connect(meetings[edge.To], edge.To)
			}
			if before := cmp.Or(p.steps[edge.To], meetings[edge.To]); before != nil {
				s.Waits = append(s.Waits, Wait{On: before, Until: Ready})
			}
		}
	}
	for _, s := range p.Steps {
		if s.Node != nil && p.steps[s.Node] == s {
			connect(s, s.Node)
		}
	}
}
