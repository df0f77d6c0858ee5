package view

import (
	"cmp"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// Manifest prints what a module declares.
func Manifest(p *screen.Printer, m *schema.Manifest, sha256 string) {
	p.Line(screen.Spaced(" ", screen.Bold.Of(m.Name), m.Version, m.Description))
	p.Line("sha256: ", sha256)
	for _, section := range []struct {
		kind    string
		entries []schema.Declaration
	}{{"type", m.Types}, {"evaluator", m.Evaluators}, {"lookup", m.Lookups}, {"policy", m.Policies}} {
		for _, d := range section.entries {
			p.Gap()
			p.Line(screen.Spaced("  ", screen.Bold.Of(section.kind, " ", d.Name), d.Description))
			table := &screen.Table{}
			declaredFields(table, "spec.", d.Spec)
			declaredFields(table, "outputs.", d.Outputs)
			p.Table(table)
			p.Wrap("  asks for: ", cmp.Or(d.Grants, "nothing"))
		}
	}
}

func declaredFields(table *screen.Table, prefix string, fields []schema.DeclaredField) {
	for _, f := range fields {
		var notes []any
		if f.Required && prefix == "spec." {
			notes = append(notes, "required")
		}
		if f.Secret {
			notes = append(notes, "secret")
		}
		if f.Replaces {
			notes = append(notes, "replaces")
		}
		oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
		table.Row("  "+prefix+f.Name, oneLine(f.Schema), screen.Spaced(", ", notes...), oneLine(f.Doc))
	}
}
