package view

import (
	"strconv"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// sourceWidth is how much of a source line is shown: minified JSON is all one line.
const sourceWidth = 120

// Diagnostics shows each problem with its place, its source line and what to do.
func Diagnostics(p *screen.Printer, all schema.Diagnostics) {
	for _, d := range all {
		label := screen.Alarm.Of("error: ")
		if d.Severity == schema.Warning {
			label = screen.Caution.Of("warning: ")
		}
		if d.File != "" {
			p.Gap()
		}
		p.Wrap(label, d.Message)
		if place := screen.Spaced(" in ", screen.Bold.Of(d.Position), d.Path); len(place) > 0 {
			p.Wrap(screen.Dim.Of("  at "), place)
		}
		source(p, d, label.Style)
		for _, r := range d.Related {
			p.Wrap(screen.Dim.Of("  see "), screen.Spaced(": ", screen.Bold.Of(r.Position), r.Message))
		}
		if d.Suggestion != "" {
			p.Wrap(screen.Cyan.Of("  hint: "), d.Suggestion)
		}
		if d.File != "" {
			p.Gap()
		}
	}
}

// source shows the line, or the part of it around the column, over a caret.
func source(p *screen.Printer, d schema.Diagnostic, style screen.Style) {
	if d.Source == "" || d.Line == 0 {
		return
	}
	number := strconv.Itoa(d.Line)
	room := sourceWidth
	if p.Width() > 0 {
		room = max(min(room, p.Width()-len(number)-7), 20)
	}
	line := []rune(strings.ReplaceAll(strings.TrimRight(d.Source, "\r\n"), "\t", " "))
	at := min(max(d.Column-1, 0), len(line))
	if skip := at - room/2; len(line) >= room && skip > 0 {
		line, at = append([]rune("…"), line[skip+1:]...), at-skip
	}
	p.Line(screen.Dim.Of("    ", number, " | "), screen.Join(string(line)).Clip(room))
	if d.Column > 0 {
		before := strings.Repeat(" ", screen.Join(string(line[:at])).Width())
		p.Line(screen.Dim.Of("    ", strings.Repeat(" ", len(number)), " | "), before, style.Of("^"))
	}
}

// Refusals shows why belay won't act.
func Refusals(p *screen.Printer, all schema.Refusals) {
	for _, r := range all {
		p.Wrap(screen.Alarm.Of("refused: "), r.Error())
	}
}
