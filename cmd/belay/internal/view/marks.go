package view

import (
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// The orders in which counts are listed.
var (
	actions = []schema.Action{
		schema.Create, schema.Adopt, schema.Update, schema.Replace, schema.Move, schema.Delete, schema.Forget,
	}
	outcomes = []schema.Outcome{
		schema.Done, schema.Failed, schema.Skipped, schema.Undone, schema.UndoFailed, schema.UndoSkipped,
	}
)

// marks gives each action, outcome and status its sign and colour.
var marks = map[string]screen.Span{
	"create":  screen.Green.Of("+"),
	"adopt":   screen.Cyan.Of("←"),
	"update":  screen.Yellow.Of("~"),
	"replace": screen.Magenta.Of("±"),
	"move":    screen.Cyan.Of("→"),
	"delete":  screen.Red.Of("-"),
	"forget":  screen.Dim.Of("/"),

	"new":       screen.Green.Of("+"),
	"changed":   screen.Yellow.Of("~"),
	"recreated": screen.Magenta.Of("±"),
	"removed":   screen.Red.Of("-"),

	"done":         screen.Green.Of("✓"),
	"failed":       screen.Red.Of("✗"),
	"undone":       screen.Cyan.Of("↩"),
	"undo-failed":  screen.Red.Of("!"),
	"undo-skipped": screen.Yellow.Of("!"),

	"succeeded":   screen.Green.Of("✓"),
	"rolled-back": screen.Yellow.Of("↩"),
	"interrupted": screen.Red.Of("!"),
	"ready":       screen.Green.Of("✓"),
	"pending":     screen.Yellow.Of("…"),

	"deny":      screen.Red.Of("✗"),
	"warn":      screen.Yellow.Of("!"),
	"undecided": screen.Cyan.Of("?"),
}

func mark[K ~string](kind K) screen.Span {
	if m, ok := marks[string(kind)]; ok {
		return m
	}
	return screen.Dim.Of("·")
}

// Marked puts the sign of an action, an outcome or a status before a name.
func Marked[K ~string](kind K, name any) screen.Text { return screen.Join(mark(kind), " ", name) }

// Word returns an action, an outcome or a status in its colour.
func Word[K ~string](kind K) screen.Span { return mark(kind).Style.Of(kind) }
