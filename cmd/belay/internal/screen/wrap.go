package screen

import "strings"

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
