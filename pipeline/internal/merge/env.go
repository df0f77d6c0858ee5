package merge

import (
	"regexp"
	"strings"
)

// envFormat is KEY=value lines, as shells, systemd and dotenv libraries read them.
// A value counts as it is written, quotes included. Other lines are left alone.
type envFormat struct{}

// The groups are what comes before the value, the key, the value, and the rest of the line.
var assignment = regexp.MustCompile(
	`(?m)^([ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=)([ \t]*(?:"(?:[^"\\]|\\(?s:.))*"|'[^']*')|(?:.*\\\n)*.*?)((?:[ \t]+#.*|[ \t\r]*)\n)`)

func (envFormat) parse(text string) (any, error) {
	values := map[string]any{}
	for _, m := range assignment.FindAllStringSubmatch(text, -1) {
		values[m[2]] = strings.TrimSpace(m[3])
	}
	return values, nil
}

func (f envFormat) patch(live, want string, merged any) (string, error) {
	parsed, _ := f.parse(live)
	have, values := parsed.(map[string]any), merged.(map[string]any)
	text := assignment.ReplaceAllStringFunc(live, func(line string) string {
		m := assignment.FindStringSubmatch(line)
		switch value, kept := values[m[2]].(string); {
		case !kept:
			return ""
		case value != have[m[2]]:
			return m[1] + value + m[4]
		}
		return line
	})
	for _, m := range assignment.FindAllStringSubmatch(want, -1) {
		if have[m[2]] == nil && values[m[2]] != nil {
			text += m[0]
		}
	}
	return text, nil
}
