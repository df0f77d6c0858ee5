package report

import (
	"cmp"
	"fmt"
	"slices"
)

// The sizes of the drawing, in pixels. page.html draws a box of this size.
const (
	boxWidth, boxHeight = 196, 42
	columnGap, rowGap   = 44, 10
	laneHeight          = 4
)

// A drawing has the boxes in columns, each to the right of what it needs.
type drawing struct {
	Width, Height int
	Boxes         []*box
	Edges         []edge
	Loose         []*box // with no edge, and so no place
	Omitted       int
}

// An edge is an SVG path. It has an arrow if it ends at a box.
type edge struct {
	Path  string
	Arrow bool
}

// A slot is a place in a column: for a box, or for the lane in which a box's edges pass it.
type slot struct {
	box   *box // nil for a lane
	from  []*slot
	y     int // of its middle
	ideal int // the y that suits what it comes from
}

func draw(boxes []*box, omitted int) drawing {
	d := drawing{Omitted: omitted}
	linked := map[*box]bool{}
	for _, b := range boxes {
		for _, need := range b.needs {
			linked[b], linked[need] = true, true
		}
	}
	g := grid{depth: map[*box]int{}, slots: map[cell]*slot{}}
	for _, b := range boxes {
		if linked[b] {
			g.add(b)
			d.Boxes = append(d.Boxes, b)
		} else {
			d.Loose = append(d.Loose, b)
		}
	}
	for i, column := range g.columns {
		d.place(column, i*(boxWidth+columnGap))
	}
	return d
}

type cell struct {
	owner  *box
	column int
}

type grid struct {
	depth   map[*box]int // -1 while it is being worked out
	slots   map[cell]*slot
	columns [][]*slot
}

// add gives a box a slot after those of its needs, and returns its column. Where
// instances share boxes there may be a cycle, and the edge that closes it is left out.
func (g *grid) add(b *box) int {
	if column, seen := g.depth[b]; seen {
		return column
	}
	g.depth[b] = -1
	column := 0
	for _, need := range b.needs {
		column = max(column, g.add(need)+1)
	}
	s := &slot{box: b}
	for _, need := range b.needs {
		if g.depth[need] >= 0 {
			s.from = append(s.from, g.reach(cell{need, column - 1}))
		}
	}
	g.depth[b] = column
	return g.put(cell{b, column}, s)
}

// reach returns a box's slot in a column, with lanes that lead there if it is a later one.
func (g *grid) reach(c cell) *slot {
	if g.slots[c] == nil {
		g.put(c, &slot{from: []*slot{g.reach(cell{c.owner, c.column - 1})}})
	}
	return g.slots[c]
}

func (g *grid) put(c cell, s *slot) (column int) {
	if c.column == len(g.columns) {
		g.columns = append(g.columns, nil)
	}
	g.slots[c], g.columns[c.column] = s, append(g.columns[c.column], s)
	return c.column
}

// place stacks a column, each slot as near to the height of its sources as those above allow.
func (d *drawing) place(column []*slot, x int) {
	for _, s := range column {
		for _, from := range s.from {
			s.ideal += from.y
		}
		s.ideal /= max(len(s.from), 1)
	}
	slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.ideal, b.ideal) })
	top := 0
	for _, s := range column {
		height := laneHeight
		if s.box != nil {
			height = boxHeight
		}
		s.y = max(s.ideal, top+height/2)
		top = s.y + height/2 + rowGap
		for _, from := range s.from {
			middle := x - columnGap/2
			path := fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x-columnGap, from.y, middle, from.y, middle, s.y, x, s.y)
			d.Edges = append(d.Edges, edge{path, s.box != nil})
		}
		if s.box != nil {
			s.box.X, s.box.Y = x, s.y-height/2
		} else {
			d.Edges = append(d.Edges, edge{Path: fmt.Sprintf("M%d %dh%d", x, s.y, boxWidth)})
		}
	}
	d.Width, d.Height = x+boxWidth, max(d.Height, top-rowGap)
}
