package view

import (
	"slices"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

const (
	abridgedFields = 12 // of an object that is created or deleted
	abridgedLines  = 10 // of each of its texts
	inlineWidth    = 48 // a lone field up to this wide shares its resource's line
	outside        = "changed outside belay"
)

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

// Fields shows what a change does to each field, indented.
func Fields(p *screen.Printer, c schema.Change, verbose bool) {
	abridge := whole(c) && !verbose
	table := &screen.Table{Indent: "    "}
	for i, f := range c.Fields {
		if abridge && i == abridgedFields && len(c.Fields) > i+1 {
			table.Row(more(len(c.Fields)-i, "field"))
			break
		}
		table.Row(f.Path, field(c, f))
		if f.Diff != "" && !f.Secret {
			table.Below(func() { lineDiff(p, f.Diff, whole(c), abridge) })
		}
	}
	p.Table(table)
}

func more(n int, noun string) screen.Span {
	return screen.Dim.Of("… ", Count(n, "more "+noun), " (--verbose)")
}

// field shows a field's values, unless a line diff will, and then what is special about it.
func field(c schema.Change, f schema.FieldChange) screen.Text {
	var parts []any
	if f.Diff == "" || f.Secret {
		parts = append(parts, transition(f, !whole(c)))
	}
	if f.Replaces && !strings.Contains(c.Reason, f.Path+" can't change") {
		parts = append(parts, screen.Magenta.Of("forces a replacement"))
	}
	allDrifted := !slices.ContainsFunc(c.Fields, func(f schema.FieldChange) bool { return !f.Drifted })
	if f.Drifted && (!allDrifted || !strings.Contains(c.Reason, "outside belay")) {
		parts = append(parts, screen.Yellow.Of(outside))
	}
	return screen.Spaced("   ", parts...)
}

// transition shows before → after. Unless both are asked for, a missing side is left out.
func transition(f schema.FieldChange, both bool) screen.Text {
	before, after := side(f.Before, f.Secret), side(f.After, f.Secret)
	if f.Unknown {
		after = unknown(f)
	}
	switch {
	case !both && f.Before == nil:
		return after
	case !both && f.After == nil && !f.Unknown:
		return before
	}
	return screen.Join(before, screen.Dim.Of(" → "), after)
}

func side(v any, secret bool) screen.Text {
	switch {
	case v == nil:
		return screen.Join(screen.Dim.Of("(none)"))
	case secret:
		return screen.Join(screen.Dim.Of(schema.Masked))
	}
	return screen.Join(Value(v))
}

func unknown(f schema.FieldChange) screen.Text {
	note := screen.Cyan.Of("(known at apply)")
	if f.After == nil || f.Secret {
		return screen.Join(note)
	}
	return screen.Spaced(" ", Value(f.After), note)
}

// lineDiff shows unified hunks. Text that comes or goes whole needs no hunk header.
func lineDiff(p *screen.Printer, diff string, whole, abridge bool) {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	if whole && strings.HasPrefix(lines[0], "@@") {
		lines = lines[1:]
	}
	for i, line := range lines {
		if abridge && i == abridgedLines && len(lines) > i+1 {
			p.Line("      ", more(len(lines)-i, "line"))
			return
		}
		style := screen.Dim
		switch {
		case strings.HasPrefix(line, "+"):
			style = screen.Green
		case strings.HasPrefix(line, "-"):
			style = screen.Red
		}
		p.Line("      ", style.Of(line))
	}
}
