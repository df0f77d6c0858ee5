package screen

import (
	"iter"
	"slices"
	"strings"
)

// hang is how far a line that goes on is indented, where nothing else says.
const hang = 4

// Wrap writes head and then the body, which goes on below its own start after a line break
// or where the terminal ends. If head takes over half of the terminal, a body
// that doesn't fit beside it goes below it.
func (p *Printer) Wrap(head any, body ...any) {
	line, text := Join(head), Join(body...)
	column, limit := line.Width(), p.Width()
	indent := column
	if limit > 0 && indent > limit/2 {
		plain := line.String()
		indent = len(plain) - len(strings.TrimLeft(plain, " ")) + hang
		if len(text) > 0 && column+text.Width() > limit {
			text = Join("\n", text)
		}
	}
	p.flow(line, indent, text)
}

// flow adds the words of text to line, and starts further lines at the indent.
func (p *Printer) flow(line Text, indent int, text Text) {
	column, limit, afterSpace := line.Width(), p.Width(), true
	for word := range words(text, limit > 0) {
		size, space := Text{word}.Width(), word.Text == " "
		tooLong := limit > 0 && column+size > limit && column > indent && afterSpace && !space
		if word.Text == "\n" || tooLong {
			p.Line(trimRight(line))
			line, column = Join(strings.Repeat(" ", indent)), indent
		}
		if word.Text != "\n" {
			line, column, afterSpace = extend(line, word), column+size, space
		}
	}
	p.Line(trimRight(line))
}

// Prose writes paragraphs as they are, unless the terminal is too narrow for that. Indented ones always stay.
func (p *Printer) Prose(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		tooWide := func(line string) bool { return p.Width() > 0 && Join(line).Width() > p.Width() }
		if strings.HasPrefix(paragraph, " ") || !slices.ContainsFunc(strings.Split(paragraph, "\n"), tooWide) {
			p.Block("", paragraph)
		} else {
			p.Wrap("", strings.ReplaceAll(paragraph, "\n", " "))
		}
		p.Gap()
	}
}

// words splits t into single line breaks and what is between them, and if asked, that into words and single spaces.
func words(t Text, atSpaces bool) iter.Seq[Span] {
	separators := "\n"
	if atSpaces {
		separators = " \n"
	}
	return func(yield func(Span) bool) {
		for _, span := range t {
			for rest := strings.ReplaceAll(span.Text, "\r\n", "\n"); rest != ""; {
				n := strings.IndexAny(rest, separators)
				if n < 0 {
					n = len(rest)
				}
				if n = max(n, 1); !yield(Span{span.Style, rest[:n]}) {
					return
				}
				rest = rest[n:]
			}
		}
	}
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
