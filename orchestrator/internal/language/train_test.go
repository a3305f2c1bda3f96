package language

import (
	"testing"

	"github.com/polyview/polyview/orchestrator/network/masked"
)

func TestACollapseIsToldFromSlowLearningAndFromOverfitting(t *testing.T) {
	const chance = 6
	for name, c := range map[string]struct {
		losses []float64 // before the first step, and at each check
		// best is the check whose weights are kept, and collapse the one that gives them up.
		best, collapse int
	}{
		"sound":                     {[]float64{5.8, 4, 3.2, 2.9, 2.8}, 4, 0},
		"overfitted":                {[]float64{5.8, 4, 3.2, 3.3, 3.6}, 2, 0},
		"slow in an unknown script": {[]float64{9, 7.5, 6.6, 6.1, 5.5}, 4, 0},
		"never reached them":        {[]float64{9, 7.5, 6.6, 6.3, 6.1}, 3, 4},
		"fell back to frequencies":  {[]float64{5.8, 4, 5.95, 5.9, 5.9}, 1, 2},
		"collapsed at once":         {[]float64{5, 6.02, 6, 6, 6}, 0, 1},
		"never left them":           {[]float64{6.5, 6.01, 6, 6, 6}, 1, 2},
		"only got worse":            {[]float64{2, 2.2, 2.3, 2.2, 2.1}, 0, 4},
	} {
		a, best, collapse := attempt{Before: masked.Grasp{Loss: c.losses[0], Chance: chance}, Best: c.losses[0], steps: 4 * checkInterval}, 0, 0
		for check := 1; check < len(c.losses) && collapse == 0; check++ {
			grasp := masked.Grasp{Loss: c.losses[check], Chance: chance}
			isBest, err := a.judge(check*checkInterval, grasp)
			if err != nil {
				collapse = check
			} else if again, err := a.judge(check*checkInterval, grasp); again != isBest || err != nil {
				t.Errorf("%s: check %d is judged otherwise after a resumption", name, check)
			} else if isBest {
				best = check
			}
		}
		if best != c.best || collapse != c.collapse {
			t.Errorf("%s: check %d is kept, and check %d is a collapse", name, best, collapse)
		}
	}
}
