package screen

import "strings"

// maxColumn is the widest cell that others line up with. A wider one pushes only
// its own row aside.
const maxColumn = 48

// A Table lines up the cells of its rows. The last cell of a row wraps.
type Table struct {
	Indent string
	rows   []row
}

type row struct {
	cells []Text
	below func()
}

// Row adds a row. Each cell is one part, as [Join] takes them.
func (t *Table) Row(cells ...any) {
	r := row{}
	for _, cell := range cells {
		r.cells = append(r.cells, Join(cell))
	}
	t.rows = append(t.rows, r)
}

// Below has f print the lines that belong under the last row.
func (t *Table) Below(f func()) { t.rows[len(t.rows)-1].below = f }

// Table writes t. A column with nothing in it takes no room.
func (p *Printer) Table(t *Table) {
	widths := t.widths(p.Width())
	for _, r := range t.rows {
		if head := r.head(t.Indent, widths); p.Width() == 0 || trimRight(Join(head)).Width() <= p.Width() {
			p.Wrap(head, r.cells[len(r.cells)-1])
		} else { // there is no room for columns
			p.flow(Join(t.Indent), len(t.Indent)+hang, Spaced("  ", r.parts()...))
		}
		if r.below != nil {
			r.below()
		}
	}
}

// head returns all cells but the last, padded to their columns.
func (r row) head(indent string, widths map[int]int) Text {
	head := Join(indent)
	for i, cell := range r.cells[:len(r.cells)-1] {
		if size := cell.Width(); widths[i]+size > 0 {
			head = Join(head, cell, strings.Repeat(" ", max(widths[i]-size, 0)+2))
		}
	}
	return head
}

func (r row) parts() (parts []any) {
	for _, cell := range r.cells {
		parts = append(parts, cell)
	}
	return parts
}

func (t *Table) widths(terminal int) map[int]int {
	limit := maxColumn
	if terminal > 0 {
		limit = min(limit, terminal/2)
	}
	widths := map[int]int{}
	for _, r := range t.rows {
		for i, cell := range r.cells {
			if size := cell.Width(); size <= limit {
				widths[i] = max(widths[i], size)
			}
		}
	}
	return widths
}

// Section writes t indented under a title, unless it has no rows.
func (p *Printer) Section(title string, t *Table) {
	if len(t.rows) == 0 {
		return
	}
	p.Gap()
	p.Line(Bold.Of(title))
	t.Indent = "  "
	p.Table(t)
	p.Gap()
}
