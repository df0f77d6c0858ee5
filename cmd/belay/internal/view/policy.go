package view

import (
	"fmt"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// PolicyTests prints a line for each case, and what the policies said of those that failed.
func PolicyTests(p *screen.Printer, tests []schema.PolicyTest) {
	failed := 0
	for _, t := range tests {
		if t.Passed {
			p.Line(screen.Green.Of("ok    "), t.Name)
			continue
		}
		failed++
		p.Line(screen.Alarm.Of("FAIL  "), t.Name)
		p.Wrap("      ", t.Position, ": ", t.Reason)
		for _, v := range t.Violations {
			p.Wrap("      ", screen.Spaced("  ", v.Policy, Word(v.Level), v.Address, v.Message))
		}
	}
	p.Gap()
	p.Line(fmt.Sprintf("%d passed, %d failed.", len(tests)-failed, failed))
}
