package report

import (
	"fmt"
	"slices"
)

// mostSideBySide is the most columns for which both views fit in one grid.
const mostSideBySide = 4

// resultTable is a Table as one grid, or as one for each view.
type resultTable struct {
	Table
	Grids []grid
	// The marks that need explaining.
	Significant, Best, Single, Oracle, Failed bool
}

type grid struct {
	Views []string
	Rows  []gridRow
}

type gridRow struct {
	Name   string
	Oracle bool
	Cells  [][]Cell // [views][columns]
}

func (t Table) layOut() resultTable {
	result := resultTable{Table: t}
	var views []string
	for _, view := range []string{targetView, aggregatedView} {
		if slices.ContainsFunc(t.Rows, func(row Row) bool { return len(row.cells(view)) > 0 }) {
			views = append(views, view)
		}
	}
	together := 1
	if len(t.Columns) <= mostSideBySide {
		together = 2
	}
	for group := range slices.Chunk(views, together) {
		result.Grids = append(result.Grids, t.grid(group))
	}
	for _, row := range t.Rows {
		result.Oracle = result.Oracle || row.Oracle
		for _, cell := range slices.Concat(row.Target, row.Aggregated) {
			result.Significant, result.Best = result.Significant || cell.Mark == Significant, result.Best || cell.Mark == Best
			result.Single, result.Failed = result.Single || cell.Runs == 1, result.Failed || cell.Failed > 0
		}
	}
	return result
}

func (t Table) grid(views []string) grid {
	g := grid{Views: views}
	for _, row := range t.Rows {
		laid, given := gridRow{Name: row.Name, Oracle: row.Oracle}, 0
		for _, view := range views {
			cells := make([]Cell, len(t.Columns))
			given += copy(cells, row.cells(view))
			laid.Cells = append(laid.Cells, cells)
		}
		if given > 0 || len(row.Target)+len(row.Aggregated) == 0 {
			g.Rows = append(g.Rows, laid)
		}
	}
	return g
}

func (r Row) cells(view string) []Cell {
	if view == targetView {
		return r.Target
	}
	return r.Aggregated
}

// String returns the cell in words, such as "80.34 ± 0.21 over 5 runs".
func (c Cell) String() string {
	switch c.Runs {
	case 0:
		return "no result"
	case 1:
		return fmt.Sprintf("%.2f in a single run", c.Mean)
	default:
		return fmt.Sprintf("%.2f ± %.2f over %d runs", c.Mean, c.Deviation, c.Runs)
	}
}

// String returns the mark's name.
func (m Mark) String() string {
	return map[Mark]string{Unmarked: "unmarked", Best: "best", Significant: "significant"}[m]
}

// spread is the deviation to draw. A single run has none, whatever the field holds.
func (c Cell) spread() float64 {
	if c.Runs < 2 || !drawable(c.Deviation) {
		return 0
	}
	return c.Deviation
}

func (c Cell) drawable() bool { return c.Runs > 0 && drawable(c.Mean) }
