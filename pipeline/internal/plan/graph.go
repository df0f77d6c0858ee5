package plan

import "slices"

// sorted returns the steps with each after those it waits for, and otherwise in
// their order. Inferred edges that lie on a cycle are dropped; declared ones never do.
func sorted(steps []*Step) []*Step {
	order, component := components(steps)
	cyclic := false
	for _, s := range steps {
		s.Waits = slices.DeleteFunc(s.Waits, func(w Wait) bool {
			drop := w.weak && component[w.On] == component[s]
			cyclic = cyclic || drop
			return drop
		})
	}
	if cyclic {
		order, _ = components(steps)
	}
	return order
}

// components is Tarjan's algorithm. It names each strongly connected component by
// one of its steps, and finds them dependencies first.
func components(steps []*Step) (order []*Step, component map[*Step]*Step) {
	component = make(map[*Step]*Step, len(steps))
	index := make(map[*Step]int, len(steps))
	var stack []*Step
	var visit func(*Step) int
	visit = func(s *Step) (low int) {
		index[s] = len(index) + 1
		low, height := index[s], len(stack)
		stack = append(stack, s)
		for _, w := range s.Waits {
			if index[w.On] == 0 {
				low = min(low, visit(w.On))
			} else if component[w.On] == nil {
				low = min(low, index[w.On])
			}
		}
		if low == index[s] {
			for _, member := range stack[height:] {
				component[member] = s
			}
			order, stack = append(order, stack[height:]...), stack[:height]
		}
		return low
	}
	for _, s := range steps {
		if index[s] == 0 {
			visit(s)
		}
	}
	return order, component
}

// upstream returns these steps and all that they wait for.
func upstream(steps []*Step) map[*Step]bool {
	return reach(steps, func(s *Step) (next []*Step) {
		for _, w := range s.Waits {
			next = append(next, w.On)
		}
		return next
	})
}

// downstream returns the steps that pass the test and all that wait for them.
func downstream(steps []*Step, test func(*Step) bool) map[*Step]bool {
	waiters := map[*Step][]*Step{}
	var from []*Step
	for _, s := range steps {
		for _, w := range s.Waits {
			waiters[w.On] = append(waiters[w.On], s)
		}
		if test(s) {
			from = append(from, s)
		}
	}
	return reach(from, func(s *Step) []*Step { return waiters[s] })
}

func reach[T comparable](from []T, next func(T) []T) map[T]bool {
	reached := map[T]bool{}
	for pending := slices.Clone(from); len(pending) > 0; {
		item := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !reached[item] {
			reached[item] = true
			pending = append(pending, next(item)...)
		}
	}
	return reached
}
