package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

const maxBars = 300

// A chart is a timeline as the page shows it.
type chart struct {
	Bars    []bar
	Length  string
	Omitted int
}

type bar struct {
	Name, What, Took, Class string
	Left, Width             string // in percent
	Output                  template.HTML
}

// chart lays the spans out between the start of the first and the end of the last.
func (t *Timeline) chart() chart {
	if len(t.spans) == 0 {
		return chart{}
	}
	spans, length := t.spans, time.Duration(1)
	start := slices.MinFunc(spans, byStart).start
	for _, s := range spans {
		length = max(length, s.end.Sub(start))
	}
	if len(spans) > maxBars {
		spans = byBlock(spans)
	}
	c := chart{Length: brief(length), Omitted: max(len(spans)-maxBars, 0)}
	percent := func(d time.Duration) string { return fmt.Sprintf("%.2f", 100*float64(max(d, 0))/float64(length)) }
	for _, s := range notable(spans) {
		what, class := s.kind, s.kind
		if s.kind == stepping {
			what = string(s.action)
		}
		if s.trouble() > 0 {
			what, class = what+" "+strings.TrimPrefix(string(s.outcome), "undo-"), string(s.outcome)
		}
		c.Bars = append(c.Bars, bar{
			Name: s.address, What: what, Took: brief(s.took()), Class: class,
			Left: percent(s.start.Sub(start)), Width: percent(s.took()),
			Output: marked(func(p *screen.Printer) { p.Block("", strings.Join(s.output, "\n")) }),
		})
	}
	return c
}

// trouble ranks what went wrong with a span, from 0 for nothing.
func (s *span) trouble() int {
	return 1 + slices.Index([]schema.Outcome{schema.Skipped, schema.UndoSkipped, schema.UndoFailed, schema.Failed}, s.outcome)
}

// byBlock makes one span of those of a block's instances that went well.
func byBlock(spans []*span) (merged []*span) {
	type key struct {
		block, kind string
		action      schema.Action
	}
	blocks, counts := map[key]*span{}, map[key]int{}
	for _, s := range spans {
		address, err := schema.ParseAddress(s.address)
		if err != nil || s.trouble() > 0 {
			merged = append(merged, s)
			continue
		}
		k := key{address.Resource(), s.kind, s.action}
		if counts[k]++; counts[k] == 1 {
			blocks[k] = new(*s)
			merged = append(merged, blocks[k])
			continue
		}
		block := blocks[k]
		block.address, block.output = fmt.Sprintf("%d × %s", counts[k], k.block), nil
		if s.end.After(block.end) {
			block.end = s.end
		}
	}
	return merged
}

// notable returns as many spans as fit, in order: those that went wrong, and then the longest.
func notable(spans []*span) []*span {
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b *span) int {
		return cmp.Or(cmp.Compare(b.trouble(), a.trouble()), cmp.Compare(b.took(), a.took()))
	})
	spans = spans[:min(maxBars, len(spans))]
	slices.SortStableFunc(spans, byStart)
	return spans
}

func byStart(a, b *span) int { return a.start.Compare(b.start) }
