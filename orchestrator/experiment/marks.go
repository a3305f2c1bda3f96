package experiment

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/eval"
)

// Mark is a cell's standing by almost stochastic order, among the cells of its column that have the
// same sizes and at least eval.FewestRuns runs. Oracles take no part.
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
		if !cell.Oracle && len(cell.Scores) >= eval.FewestRuns {
			entrants = append(entrants, &cells[i])
		}
	}
	_, contests := group(entrants, func(c *Cell) contest { return contest{c.Column, c.Labeled, c.Unlabeled} })
	for _, rivals := range contests {
		if len(rivals) < 2 {
			continue
		}
		leader := slices.MaxFunc(rivals, func(a, b *Cell) int { return cmp.Compare(*a.Mean, *b.Mean) })
		leader.Mark = Significant
		for _, rival := range rivals {
			if rival == leader {
				continue
			}
			if rival.Against = new(eval.AlmostStochasticOrder(leader.Scores, rival.Scores, len(rivals)-1)); rival.Against.Wins {
				rival.Mark = Beaten
			} else {
				leader.Mark = Highest
			}
		}
	}
}
