package experiment

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/orchestrator/recipe"
)

// Choice is the settings that the search chose for a method.
type Choice struct {
	Method   recipe.Name       `json:"method"`
	Language string            `json:"language"`
	Settings map[string]string `json:"settings"`
	// Score is the target view's on the language's development set.
	Score      float64 `json:"score"`
	Candidates int     `json:"candidates"`
}

// search is the state of the tuning.
type search struct {
	tuned   map[recipe.Name]changes
	choices map[recipe.Name]Choice
	runs    []*run
}

// trial is a candidate and its runs.
type trial struct {
	settings changes
	runs     []*run
}

func (s stage) covers(m planned) bool {
	return m.name.Trains() && (len(s.methods) == 0 || slices.Contains(s.methods, m.name))
}

func (p *plan) stagesOf(m planned) []stage {
	if p.tuning == nil {
		return nil
	}
	return where(p.tuning.stages, func(s stage) bool { return s.covers(m) })
}

// tuningAxes has the tuning's own values, or else the method's first.
func (p *plan) tuningAxes(m planned) axes {
	own := m.axes.or(p.axes)
	return p.tuning.axes.or(axes{own.seeds[:1], own.samples[:1], own.labeled[:1], own.unlabeled[:1]})
}

func (p *plan) tuningPoint(m planned) point {
	over := p.tuningAxes(m)
	return point{method: m, labeled: over.labeled[0], unlabeled: over.unlabeled[0]}
}

// tune goes through the stages, each from the best of the one before. It hands each stage's runs
// to execute, and then chooses among those that have finished.
func (s *study) tune(known records, execute func([]*run) error) (search, error) {
	found := search{tuned: map[recipe.Name]changes{}, choices: map[recipe.Name]Choice{}}
	if s.tuning == nil {
		return found, nil
	}
	for _, stage := range s.tuning.stages {
		trials, runs := make([][]trial, len(s.methods)), []*run(nil)
		for i, m := range s.methods {
			trials[i] = s.trials(stage, m, found.tuned[m.name])
			for _, t := range trials[i] {
				runs = append(runs, t.runs...)
			}
		}
		if err := execute(unique(runs)); err != nil {
			return found, err
		}
		found.runs = unique(append(found.runs, runs...))
		for i, m := range s.methods {
			if best, score, ok := bestOf(trials[i], known); ok {
				found.tuned[m.name] = best.settings
				found.choices[m.name] = Choice{m.name, s.tuning.language.name, best.settings.byName(), score, found.choices[m.name].Candidates + len(trials[i])}
			}
		}
	}
	return found, nil
}

// trials returns none if the stage's grid makes no difference to the method.
func (s *study) trials(stage stage, m planned, chosen changes) (trials []trial) {
	if !stage.covers(m) {
		return nil
	}
	for _, candidate := range stage.candidates {
		t := trial{settings: slices.Concat(chosen, candidate)}
		t.runs = s.repeat(s.tuning.language, s.tuningPoint(m), t.settings, s.tuningAxes(m), true)
		for _, r := range t.runs {
			r.Variant = describeSettings(t.settings.byName())
		}
		trials = append(trials, t)
	}
	trials = firstOfEach(trials, func(t trial) string { return t.runs[0].key })
	if len(trials) == 1 && len(stage.candidates) > 1 {
		return nil
	}
	return trials
}

// bestOf takes the first of equals, and no trial of which a run has failed.
func bestOf(trials []trial, known records) (best trial, score float64, ok bool) {
	for _, t := range trials {
		if len(known.unfinished(t.runs)) > 0 {
			continue
		}
		var scores []float64
		for _, r := range t.runs {
			scores = append(scores, known[r.key].view(targetView).Headline())
		}
		if mean := stat.Mean(scores, nil); !ok || mean > score {
			best, score, ok = t, mean, true
		}
	}
	return best, score, ok
}

// foreseen lists the runs as far as they are known without running any: an open choice counts as not made.
func (s *study) foreseen(known records) (tuning, grid []*run) {
	found, _ := s.tune(known, func([]*run) error { return nil })
	return found.runs, s.grid(found.tuned)
}
