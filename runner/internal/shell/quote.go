package shell

import (
	"strings"
)

// quote makes one word of s, in which no shell expands anything. A NUL can't be part of
// a word; callers refuse it.
func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// words quotes each of argv.
func words(argv ...string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

// printing returns a statement that prints exactly data. printf is built into the
// shell, so it starts no process and shows in no process list.
func printing(data []byte) string {
	var b strings.Builder
	b.WriteString("printf '")
	for i, c := range data {
		if c < ' ' && c != '\n' || c > '~' || c == '\'' || c == '\\' || c == '%' || c == '-' && i == 0 {
			b.Write([]byte{'\\', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteString("'")
	return b.String()
}
