package experiment

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/eval"
)

// Mark is a cell's standing by almost stochastic order, among the cells of its column that have the
// same sizes and at least eval.FewestRuns runs. A method that doesn't train takes no part:
// its runs are no independent trials.
type Mark string

// The marks.
const (
	// Significant is the highest mean, if it wins against every other.
	Significant Mark = "significant"
	// Highest is the highest mean, if it doesn't.
	Highest Mark = "highest"
	// Beaten is a cell that the highest mean wins against.
	Beaten Mark = "beaten"
)

func mark(cells []Cell) {
	type contest struct {
		Column
		labeled, unlabeled string
	}
	var entrants []*Cell
	for i, cell := range cells {
		if cell.Method.Trains() && len(cell.Scores) >= eval.FewestRuns {
			entrants = append(entrants, &cells[i])
		}
	}
	for _, rivals := range group(entrants, func(c *Cell) contest { return contest{c.Column, c.Labeled, c.Unlabeled} }) {
		if len(rivals) < 2 {
			continue
		}
		leader := slices.MaxFunc(rivals, func(a, b *Cell) int { return cmp.Compare(*a.Mean, *b.Mean) })
		leader.Mark = Significant
		for _, rival := range rivals {
			if rival == leader {
				continue
			}
			rival.Against = new(eval.AlmostStochasticOrder(leader.Scores, rival.Scores, len(rivals)-1))
			if rival.Against.Wins {
				rival.Mark = Beaten
			} else {
				leader.Mark = Highest
			}
		}
	}
}
