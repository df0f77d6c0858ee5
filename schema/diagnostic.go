package schema

import (
	"fmt"
	"slices"
	"strings"
)

// A Position is a place in a file. Lines and columns count characters from 1.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Severity tells a problem that stops belay from one that doesn't.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is one problem in what the user gave belay.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Position
	Path       string    `json:"path,omitempty"`       // the field, as in resources.config.spec.mode
	Source     string    `json:"source,omitempty"`     // the text of the line
	Suggestion string    `json:"suggestion,omitempty"` // what to do instead
	Related    []Related `json:"related,omitempty"`
}

// Related is a further place that a [Diagnostic] involves.
type Related struct {
	Message string `json:"message"`
	Position
}

func (d Diagnostic) Error() string {
	parts := slices.DeleteFunc([]string{d.String(), d.Path, d.Message}, func(s string) bool { return s == "" })
	text := strings.Join(parts, ": ")
	if d.Suggestion != "" {
		text += "; " + d.Suggestion
	}
	return text
}

// Diagnostics is the error for bad input. It holds every problem found.
type Diagnostics []Diagnostic

// Invalid returns the error for bad input that has no position, such as a flag.
func Invalid(format string, args ...any) error {
	return Diagnostics{{Severity: Error, Message: fmt.Sprintf(format, args...)}}
}

func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns ds if it holds an error, and nil if it holds only warnings.
func (ds Diagnostics) Err() error {
	if slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == Error }) {
		return ds
	}
	return nil
}
