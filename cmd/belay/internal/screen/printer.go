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
	Color bool
	Live  bool       // the cursor can be moved
	Width func() int // in columns; 0 means no limit

	w       *bufio.Writer
	printed bool // since the last gap
	gap     bool // one is due before the next line
}

// New returns a printer that suits w and the environment's NO_COLOR and TERM.
func New(w io.Writer, getenv func(string) string) *Printer {
	p := &Printer{w: bufio.NewWriter(w), Width: func() int { return 0 }}
	if file, ok := w.(*os.File); ok && IsTerminal(w) {
		p.Live = getenv("TERM") != "dumb"
		p.Color = p.Live && getenv("NO_COLOR") == ""
		p.Width = func() int {
			columns, _, _ := term.GetSize(int(file.Fd()))
			return columns
		}
	}
	return p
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
	for _, span := range Join(parts...) {
		if p.Color && span.Style != Plain {
			p.Raw("\x1b[" + string(span.Style) + "m" + Escape(span.Text) + "\x1b[0m")
		} else {
			p.Raw(Escape(span.Text))
		}
	}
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

// Wrap writes head and then the body, which goes on below its own start after a
// line break or where the terminal ends.
func (p *Printer) Wrap(head any, body ...any) {
	line := Join(head)
	column, limit := line.Width(), p.Width()
	indent := column
	if limit > 0 && indent > limit/2 {
		indent = 4
	}
	for _, word := range words(Join(body...)) {
		size := Text{word}.Width()
		tooLong := limit > 0 && column+size > limit && column > indent && strings.TrimSpace(word.Text) != ""
		if word.Text == "\n" || tooLong {
			p.Line(trimRight(line))
			line, column = Join(strings.Repeat(" ", indent)), indent
		}
		if word.Text != "\n" {
			line, column = extend(line, word), column+size
		}
	}
	p.Line(trimRight(line))
}

// words splits t into words, single spaces and single line breaks.
func words(t Text) Text {
	var out Text
	for _, span := range t {
		for rest := strings.ReplaceAll(span.Text, "\r\n", "\n"); rest != ""; {
			n := strings.IndexAny(rest, " \n")
			if n < 0 {
				n = len(rest)
			}
			n = max(n, 1)
			out, rest = append(out, Span{span.Style, rest[:n]}), rest[n:]
		}
	}
	return out
}

// extend adds a word to the line. Words in one style share a span, unless it is
// plain, where that saves no escape sequence.
func extend(line Text, word Span) Text {
	if last := len(line) - 1; last >= 0 && word.Style != Plain && line[last].Style == word.Style {
		line[last].Text += word.Text
		return line
	}
	return append(line, word)
}

func trimRight(t Text) Text {
	for len(t) > 0 {
		last := &t[len(t)-1]
		if last.Text = strings.TrimRight(last.Text, " "); last.Text != "" {
			break
		}
		t = t[:len(t)-1]
	}
	return t
}
