package screen

import (
	"strings"
	"testing"
)

func printed(t *testing.T, width int, print func(*Printer)) string {
	t.Helper()
	var b strings.Builder
	p := New(&b, func(string) string { return "" })
	p.Width = func() int { return width }
	print(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttab é 名": "plain\ttab é 名",
		"\x1b[2J\r\n":    `\x1b[2J\r\n`,
		"\u009b\x7f":     `\u009b\x7f`,
		"a\u202eb":       `a\u202eb`,
		"\x9b":           "\uFFFD",
	} {
		if got := Escape(text); got != want {
			t.Errorf("Escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDefuse(t *testing.T) {
	for line, want := range map[string]string{
		"::error::x":            `\u003a:error::x`,
		" \t\u00a0::Add-Mask::": " \t\u00a0" + `\u003a:Add-Mask::`,
		"a ##[group] ##vso[x]":  `a ##\u005bgroup] ##vso\u005bx]`,
		"::1 localhost":         "::1 localhost",
		"AWS::Region ## [x]":    "AWS::Region ## [x]",
	} {
		if got := Defuse(line); got != want {
			t.Errorf("Defuse(%q) = %q, want %q", line, got, want)
		}
	}
	if got := printed(t, 0, func(p *Printer) { p.Line(":", Bold.Of(":error::#"), "#[") }); got != `\u003a:error::##\u005b`+"\n" {
		t.Errorf("a command in several spans is printed as %q", got)
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		name       string
		width      int
		head, body string
		want       string
	}{
		{"no limit", 0, "a: ", "one two three", "a: one two three\n"},
		{"hangs", 10, "a: ", "one two three", "a: one two\n   three\n"},
		{"a line break can't start a line", 0, "a: ", "one\r\ntwo", "a: one\n   two\n"},
		{"a long word stays whole", 8, "a: ", "/a/long/path x", "a: /a/long/path\n   x\n"},
		{"a wide head", 12, "a long head ", "one two", "a long head\n    one two\n"},
		{"a body goes below a wide head whole", 16, "  a long head ", "a b c", "  a long head\n      a b c\n"},
		{"wide characters", 10, "a: ", "名前 名前", "a: 名前\n   名前\n"},
	} {
		if got := printed(t, c.width, func(p *Printer) { p.Wrap(c.head, c.body) }); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTable(t *testing.T) {
	long := strings.Repeat("x", maxColumn+1)
	table := &Table{}
	table.Row("名前", "", "one")
	table.Row("a", "", "two")
	table.Row(long, "", "")
	want := "名前  one\na     two\n" + long + "\n"
	if got := printed(t, 0, func(p *Printer) { p.Table(table) }); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClip(t *testing.T) {
	for n := 1; n < 12; n++ {
		if got := Join("名前", Dim.Of("\tab\x1b"), "c").Clip(n); got.Width() > n {
			t.Errorf("Clip(%d) = %q, which is %d wide", n, got, got.Width())
		}
	}
}
