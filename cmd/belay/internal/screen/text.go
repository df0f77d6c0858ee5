package screen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A Style is how a terminal shows some text.
type Style string

// The styles, as their SGR parameters.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
	Alarm   Style = "1;31"
	Caution Style = "1;33"
)

// A Span is text in one style.
type Span struct {
	Style Style
	Text  string
}

// Of returns the parts, formatted and joined, in this style.
func (s Style) Of(parts ...any) Span {
	var b strings.Builder
	for _, part := range parts {
		fmt.Fprint(&b, part)
	}
	return Span{s, b.String()}
}

// Text is a run of spans.
type Text []Span

// Join makes one text of spans, texts and plain values.
func Join(parts ...any) Text {
	t := make(Text, 0, len(parts))
	for _, part := range parts {
		var span Span
		switch part := part.(type) {
		case Text:
			t = append(t, part...)
		case Span:
			span = part
		case string:
			span.Text = part
		default:
			span = Plain.Of(part)
		}
		if span.Text != "" {
			t = append(t, span)
		}
	}
	return t
}

// Spaced joins the parts that aren't empty, with gap between them.
func Spaced(gap string, parts ...any) Text {
	var t Text
	for _, part := range parts {
		next := Join(part)
		if len(t) > 0 && len(next) > 0 {
			t = append(t, Span{Text: gap})
		}
		t = append(t, next...)
	}
	return t
}

// String returns t unstyled and unescaped.
func (t Text) String() string {
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Width returns the number of columns that t takes on one line.
func (t Text) Width() int {
	n := 0
	for _, span := range t {
		for _, r := range Escape(span.Text) {
			n += runeWidth(r)
		}
	}
	return n
}

func runeWidth(r rune) int {
	switch {
	case r < utf8.RuneSelf:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// cut splits s after at most n columns.
func cut(s string, n int) (head, tail string) {
	for i, r := range s {
		if n -= runeWidth(r); n < 0 {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

// Clip shortens t to n columns, so that it is sure to take one line.
func (t Text) Clip(n int) Text {
	var clipped Text
	for _, span := range t {
		head, tail := cut(strings.ReplaceAll(Escape(span.Text), "\t", " "), n-1)
		clipped = append(clipped, Span{span.Style, head})
		if tail != "" {
			return append(clipped, Dim.Of("…"))
		}
		n -= Join(head).Width()
	}
	return clipped
}
