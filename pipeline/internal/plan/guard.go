package plan

import (
	"fmt"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/glob"
	"github.com/belay-run/belay/pipeline/internal/handle"
	"github.com/belay-run/belay/schema"
)

// guardHeld refuses a delete that would take these with it, or that is half of a replacement.
func (p *Plan) guardHeld(s *Step, holds []string) {
	if s.deletes() && (len(holds) > 0 || s.Inside != nil) {
		p.guardData(s, s.Object, holds, "deleting it")
	}
}

// guardData refuses the loss of data, unless it was allowed by address.
func (p *Plan) guardData(s *Step, o handle.Object, holds []string, doing string) {
	if !o.Traits.HoldsData || glob.New(p.AllowDataLoss...).Address(s.Change.Address) {
		return
	}
	what := "the data in it"
	if len(holds) > 0 {
		what = strings.Join(holds, ", ")
	}
	s.refuse(schema.DataLoss, doing+" would destroy "+what)
}

// guardDependents refuses a filtered delete while a record that needs it is left as it is.
func (p *Plan) guardDependents(removals []*Step) {
	if !Filtered(p.Filter) {
		return
	}
	planned, leaving := map[string]bool{}, map[string]*Step{}
	for _, s := range p.Steps {
		if r := s.Object.Record; r != nil {
			planned[r.ID] = true
		}
	}
	for _, s := range removals {
		if s.Inside == nil && s.Change.Action == schema.Delete {
			leaving[s.Change.Address.String()] = s
		}
	}
	for _, r := range p.Ledger.All() {
		for _, need := range r.Needs {
			if s := leaving[need]; s != nil && !planned[r.ID] {
				s.refuse(schema.Needed, fmt.Sprintf("%s needs it, and the filter leaves that in place", r.Address))
			}
		}
	}
}
