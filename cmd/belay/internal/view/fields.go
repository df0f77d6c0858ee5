package view

import (
	"slices"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// How much shows of an object that is created or deleted, unless verbose.
const (
	abridgedFields  = 12
	abridgedLines   = 10  // of each text
	abridgedColumns = 160 // of each value or line
)

const outside = "changed outside belay"

// Fields shows what a change does to each field, indented.
func Fields(p *screen.Printer, c schema.Change, verbose bool) {
	abridge := whole(c) && !verbose
	table := &screen.Table{Indent: "    "}
	shown := c.Fields
	if abridge && len(shown) > abridgedFields+1 {
		shown = shallowest(shown, abridgedFields)
	}
	for _, f := range shown {
		table.Row(f.Path, shorten(field(c, f), abridge))
		if f.Diff != "" && !f.Secret {
			table.Below(func() { lineDiff(p, f.Diff, whole(c), abridge) })
		}
	}
	if n := len(c.Fields) - len(shown); n > 0 {
		table.Row(more(n, "field"))
	}
	p.Table(table)
}

// shallowest returns the n fields with the shortest paths, which say most about an object, in their order.
func shallowest(fields []schema.FieldChange, n int) []schema.FieldChange {
	depth := func(f schema.FieldChange) int { return strings.Count(f.Path, ".") + strings.Count(f.Path, "[") }
	kept := map[string]bool{}
	for _, f := range slices.SortedStableFunc(slices.Values(fields), func(a, b schema.FieldChange) int { return depth(a) - depth(b) })[:n] {
		kept[f.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f schema.FieldChange) bool { return !kept[f.Path] })
}

func shorten(t screen.Text, abridge bool) screen.Text {
	if !abridge || t.Width() <= abridgedColumns {
		return t
	}
	return screen.Join(t.Clip(abridgedColumns), screen.Dim.Of(" (--verbose)"))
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
		p.Line("      ", shorten(screen.Join(style.Of(line)), abridge))
	}
}
