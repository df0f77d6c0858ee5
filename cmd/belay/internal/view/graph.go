package view

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// Graph lists the instances in order, each with what it needs.
func Graph(p *screen.Printer, o *schema.Outline) {
	table := &screen.Table{}
	for _, node := range o.Nodes {
		var needs []any
		for _, need := range node.Needs {
			needs = append(needs, need)
		}
		var edges screen.Text
		if needs != nil {
			edges = screen.Join(screen.Dim.Of("needs "), screen.Spaced(", ", needs...))
		}
		table.Row(node.Address, screen.Dim.Of(node.Type), edges)
	}
	p.Table(table)
}

// Dot writes the graph for Graphviz. An arrow leads to what runs later.
func Dot(p *screen.Printer, o *schema.Outline) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	p.Line(`digraph "`, escape(o.Bundle), `" {`)
	p.Line("  rankdir=LR;")
	p.Line("  node [shape=box];")
	for _, node := range o.Nodes {
		name := escape(node.Address.String())
		p.Line(`  "`, name, `" [label="`, name, `\n`, escape(node.Type), `"];`)
		for _, need := range node.Needs {
			p.Line(`  "`, escape(need.String()), `" -> "`, name, `";`)
		}
	}
	p.Line("}")
}

// mermaidSpecial matches what Mermaid could read as markup inside a quoted label.
var mermaidSpecial = regexp.MustCompile("[\"#&<>`\\\\%$*]")

// Mermaid writes the graph as a Mermaid flowchart.
func Mermaid(p *screen.Printer, o *schema.Outline) {
	escape := func(s string) string {
		return mermaidSpecial.ReplaceAllStringFunc(s, func(c string) string { return fmt.Sprintf("#%d;", c[0]) })
	}
	ids := map[schema.Address]int{}
	p.Line("flowchart LR")
	for i, node := range o.Nodes {
		ids[node.Address] = i
		p.Line("  n", i, `["`, escape(node.Address.String()), "<br>", escape(node.Type), `"]`)
	}
	for i, node := range o.Nodes {
		for _, need := range node.Needs {
			p.Line("  n", ids[need], " --> n", i)
		}
	}
}
