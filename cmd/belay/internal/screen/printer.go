// Package screen lays text out for a terminal or a log. All that it prints is
// escaped first, so no caller can pass on a user's control sequence by mistake.
package screen

import (
	"bufio"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// A Printer writes lines to one stream. It buffers them until [Printer.Flush],
// and is not safe for concurrent use.
type Printer struct {
	Paint func(style Style, text string) string // nil for plain text
	Live  bool                                  // the cursor can be moved
	Width func() int                            // in columns; 0 means no limit

	w       *bufio.Writer
	printed bool // since the last gap
	gap     bool // one is due before the next line
}

// New returns a printer that suits w and the environment's NO_COLOR and TERM.
func New(w io.Writer, getenv func(string) string) *Printer {
	p := &Printer{w: bufio.NewWriter(w), Width: func() int { return 0 }}
	if file, ok := w.(*os.File); ok && IsTerminal(w) {
		p.Live = getenv("TERM") != "dumb"
		if p.Live && getenv("NO_COLOR") == "" {
			p.Paint = colour
		}
		p.Width = func() int {
			columns, _, _ := term.GetSize(int(file.Fd()))
			return columns
		}
	}
	return p
}

func colour(style Style, text string) string {
	if style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Capture returns what print prints, with no limit on the width. Paint may be nil.
func Capture(paint func(Style, string) string, print func(*Printer)) string {
	var b strings.Builder
	p := New(&b, nil)
	p.Paint = paint
	print(p)
	_ = p.Flush() // a builder takes everything
	return b.String()
}

// IsTerminal reports whether the stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Flush writes what is buffered, and returns the first error that any write met.
func (p *Printer) Flush() error { return p.w.Flush() }

// Raw writes s unescaped: a document for programs, or belay's own cursor movement.
func (p *Printer) Raw(s string) { _, _ = p.w.WriteString(s) } // Flush reports the error

// Gap asks for one blank line, if there are lines both before and after it.
func (p *Printer) Gap() { p.gap = p.printed }

// Print writes the parts, as [Join] takes them, and leaves the line open.
func (p *Printer) Print(parts ...any) {
	if p.gap {
		p.Raw("\n")
	}
	p.gap, p.printed = false, true
	var line strings.Builder
	for _, span := range Join(parts...) {
		if text := Escape(span.Text); p.Paint != nil {
			line.WriteString(p.Paint(span.Style, text))
		} else {
			line.WriteString(text)
		}
	}
	p.Raw(Defuse(line.String()))
}

// Line writes the parts as one line, however long.
func (p *Printer) Line(parts ...any) {
	p.Print(parts...)
	p.Raw("\n")
}

// Block writes each line of text after the prefix.
func (p *Printer) Block(prefix any, text string) {
	for line := range strings.Lines(text) {
		p.Line(prefix, strings.TrimRight(line, "\r\n"))
	}
}
