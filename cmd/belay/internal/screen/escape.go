package screen

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unsafe reports whether r could command a terminal, or reorder what it shows.
func Unsafe(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r))
}

// Escape spells out the unsafe characters of s, line breaks among them, as Go does.
func Escape(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if !strings.ContainsFunc(s, Unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if Unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// CI systems obey lines of a job's log: GitHub's those that start with ::name, and
// GitHub's, Azure's and TeamCity's those with ##[, ##vso[ or ##teamcity[ anywhere.
var (
	leadingCommand = regexp.MustCompile(`^([\s\pZ]*):(:\pL)`)
	inlineCommand  = regexp.MustCompile(`(?i)(##(?:vso|teamcity)?)\[`)
)

// Defuse spells out one character of whatever a CI system would take for a command in
// a line. It uses an escape that keeps its meaning inside JSON's and YAML's double quotes.
func Defuse(line string) string {
	if strings.Contains(line, "::") {
		line = leadingCommand.ReplaceAllString(line, `$1\u003a$2`)
	}
	if strings.Contains(line, "##") {
		line = inlineCommand.ReplaceAllString(line, `$1\u005b`)
	}
	return line
}
