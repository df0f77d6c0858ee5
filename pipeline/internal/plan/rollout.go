package plan

import (
	"maps"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/rollout"
	"github.com/belay-run/belay/schema"
)

// Machine returns the name of the remote machine that the step works on, if it does.
func (s *Step) Machine() string { return machine(s.Object.Target) }

func machine(t schema.Target) string {
	if t.SSH == "" && t.Command == nil {
		return ""
	}
	return t.Name
}

// rolloutEdges ends each batch of machines with a gate that the next one waits for,
// and returns the steps of each batch. The steps must be sorted.
func (p *Plan) rolloutEdges() (batches [][]*Step) {
	if p.Graph.Settings.Rollout == nil {
		return nil
	}
	byMachine := map[string][]*Step{}
	for _, s := range p.Steps {
		if name := s.Machine(); name != "" {
			byMachine[name] = append(byMachine[name], s)
		}
	}
	var machines []*dag.Target
	for _, name := range slices.Sorted(maps.Keys(byMachine)) {
		t := p.Graph.Targets[name]
		if t == nil { // it has left the bundle
			t = &dag.Target{Target: byMachine[name][0].Object.Target}
		}
		machines = append(machines, t)
	}

	var gate *Step
	for _, names := range rollout.Batches(machines, machineNeeds(p.Steps), p.Graph.Settings.Rollout) {
		var batch []*Step
		for _, name := range names {
			batch = append(batch, byMachine[name]...)
		}
		for _, s := range batch {
			s.wait(gate, Applied)
		}
		gate = p.meet(batch, Over)
		gate.Gate = names
		batches = append(batches, batch)
	}
	return batches
}

// machineNeeds returns, for each machine, the others that it waits for, directly or
// through steps that are on no machine.
func machineNeeds(steps []*Step) map[string][]string {
	needs, behind := map[string][]string{}, map[*Step][]string{}
	for _, s := range steps {
		var machines []string
		for _, w := range s.Waits {
			machines = append(machines, behind[w.On]...)
		}
		name := s.Machine()
		if behind[s] = union(machines); name != "" {
			others := slices.DeleteFunc(behind[s], func(other string) bool { return other == name })
			needs[name], behind[s] = union(needs[name], others), []string{name}
		}
	}
	return needs
}
