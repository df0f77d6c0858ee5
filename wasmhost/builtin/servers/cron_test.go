package main

import (
	"slices"
	"strings"
	"testing"
)

func TestACronCommandMeansWhatItSays(t *testing.T) {
	for want, command := range map[string]any{
		`date +\%F \%T`:                  "date +%F \\%T\n",
		`echo '$(x)' 'it'\''s' '5\%' ''`: []any{"echo", "$(x)", "it's", "5%", ""},
		`echo '\''\''\%'`:                []any{"echo", `\\%`},
	} {
		if got, err := (cronSpec{Command: command}).wanted(); err != nil || got.Command != want {
			t.Errorf("%q: got %v, %v; want %s", command, got, err, want)
		}
	}
	if _, err := (cronSpec{Command: []any{"echo", "a\n* * * * * b"}}).wanted(); err == nil {
		t.Error("a second line was accepted")
	}
}

func TestWhateverACrontabHoldsCanBePutBack(t *testing.T) {
	spec := cronSpec{Name: "a"}
	for _, crontab := range []string{
		"MAILTO=x\n1 2 * * * other # belay: a b",
		"# first\n*/5 * * * mon run  it # belay: a\n@daily last",
		"#@daily run # belay: a",
		"@daily run # belay: a\n@reboot run # belay: a\n",
	} {
		lines := strings.Split(crontab, "\n")
		was := spec.find(lines)
		changed := spec.put(slices.Clone(lines), &cronFields{"@hourly", "new"})
		if got := spec.find(changed); *got != (cronFields{"@hourly", "new"}) {
			t.Errorf("%q: after a change, found %v", crontab, got)
		}
		if got := spec.put(changed, was); !slices.Equal(got, lines) {
			t.Errorf("%q came back as %q", crontab, got)
		}
	}
}
