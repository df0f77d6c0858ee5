package view

import (
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// inlineWidth is how wide a lone field may be to share its resource's line.
const inlineWidth = 48

// changes gives each change a row, with its fields beside or below it.
func changes(p *screen.Printer, all []schema.Change, verbose bool) *screen.Table {
	table := &screen.Table{}
	for _, c := range all {
		inline := inlineField(c, p.Width())
		table.Row(
			Marked(c.Action, screen.Bold.Of(c.Address)),
			screen.Join(Word(c.Action), " ", screen.Dim.Of(c.Type)),
			screen.Spaced("   ", inline, Why(c)))
		if inline == nil {
			table.Below(func() { Fields(p, c, verbose) })
		}
	}
	return table
}

// whole reports whether the object appears or disappears, so that its fields have one side only.
func whole(c schema.Change) bool { return c.Action == schema.Create || c.Action == schema.Delete }

func inlineField(c schema.Change, width int) screen.Text {
	if len(c.Fields) != 1 || c.Fields[0].Diff != "" || whole(c) {
		return nil
	}
	text := screen.Join(c.Fields[0].Path, " ", field(c, c.Fields[0]))
	if size := text.Width(); size > inlineWidth || width > 0 && size > width/3 {
		return nil
	}
	return text
}

// Why gives a change's reason, and what else a reader should know of it.
func Why(c schema.Change) screen.Text { return screen.Spaced("   ", c.Reason, caveats(c)) }

// caveats lists what a reader should know of a change, and its reason doesn't say.
func caveats(c schema.Change) screen.Span {
	var notes []string
	add := func(applies bool, note string) {
		if applies && !strings.Contains(c.Reason, note) {
			notes = append(notes, note)
		}
	}
	add(c.From != schema.Address{} && !strings.Contains(c.Reason, c.From.String()), "was "+c.From.String())
	add(c.AtApply && !strings.Contains(c.Reason, "at apply"), "inspected at apply")
	add(c.MayDelete, "may be deleted")
	add(!c.Reversible, "irreversible")
	if notes == nil {
		return screen.Span{}
	}
	return screen.Yellow.Of("(", strings.Join(notes, ", "), ")")
}
