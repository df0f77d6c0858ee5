package plan

// inferEdges orders steps by their labels. What comes into being follows what provides
// for it, and what goes precedes it. For a resource that wants its object absent, it is
// the write that makes the object go, and the removal that brings it back.
func (p *Plan) inferEdges(writes, removals []*Step) {
	present, absent := byPresence(writes)
	p.labelEdges(writes, present, false)
	p.labelEdges(present, absent, false)
	p.labelEdges(absent, absent, true)

	going, returning := byPresence(removals)
	p.labelEdges(removals, going, true)
	p.labelEdges(going, absent, true)
	p.labelEdges(returning, returning, false)
}

func byPresence(steps []*Step) (present, absent []*Step) {
	for _, s := range steps {
		if s.Object.Traits.Absent {
			absent = append(absent, s)
		} else {
			present = append(present, s)
		}
	}
	return present, absent
}

// labelEdges has each of the steps wait for those of the leaders that provide a label
// which it follows; in reverse, for those that follow a label which it provides.
func (p *Plan) labelEdges(leaders, steps []*Step, reverse bool) {
	if len(steps) == 0 {
		return
	}
	labels := func(s *Step) (first, then []string) {
		if reverse {
			return s.Object.Traits.Follows, s.Object.Traits.Provides
		}
		return s.Object.Traits.Provides, s.Object.Traits.Follows
	}
	until := Applied
	if reverse {
		until = Over // one object that won't go is no reason to leave the rest
	}
	earlier := map[string][]*Step{}
	for _, s := range leaders {
		first, _ := labels(s)
		for _, label := range first {
			earlier[labelAt(s.place, label)] = append(earlier[labelAt(s.place, label)], s)
		}
	}
	for _, s := range steps {
		_, then := labels(s)
		for _, label := range then {
			key := labelAt(s.place, label)
			if len(earlier[key]) > 1 {
				earlier[key] = []*Step{p.meet(earlier[key], until)}
			}
			for _, before := range earlier[key] {
				s.wait(before, until)
			}
		}
	}
}
