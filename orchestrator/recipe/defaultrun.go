package recipe

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/orchestrator/settings"
)

// folds of the labelled sentences judge an adapted soup.
const folds = 2

// defaultRun is adapt, aggregate, teach and refine. It leaves out what the inputs give nothing to do.
func (d *draft) defaultRun() []Stage {
	outsiders := d.WordLists + d.Taggers + d.Sources - len(d.Student.Members)
	if d.Unlabeled == 0 || outsiders == 0 && d.given.Settings.Epochs == 0 {
		return d.refining(0, "refine")
	}
	if !d.mayAdapt || len(d.Soups) == 0 || outsiders == 0 {
		return slices.Concat(d.teaching(nil), d.refining(0, "refine"))
	}

	var adapting []Stage
	var adapted []int
	for soup := range d.Soups {
		learner := d.addLearner(soup + 1)
		adapting, adapted = append(adapting, d.adapting(learner)...), append(adapted, learner)
	}
	if d.Competes && d.given.Settings.Epochs == 0 {
		return slices.Concat(adapting, d.competing(adapted))
	}
	stages := slices.Concat(adapting, d.teaching(adapted), d.refining(0, "refine"))
	if teach := &stages[len(adapting)]; d.Dev {
		stages[len(stages)-1].Rivals = d.rivals(adapted)
	} else if d.Student.Kind != Soup && d.rivals(adapted) != nil { // a student that is a soup has all that its rival has
		teach.Rivals = d.rivals(adapted)
		// The labelled sentences are to judge the student, so until then they train only the attention.
		teach.Loss.Target, teach.Loss.Consensus = 0, 0
		if len(teach.Loss.Teachers.Sources)+len(adapted)+d.WordLists+d.Taggers == 1 {
			teach.Mu = 0
		}
	}
	return stages
}

// adapting trains a soup on the labelled sentences. Its folds come first: what a copy says of sentences
// that it has not seen stands in for what the soup says of them, wherever the soup is judged.
func (d *draft) adapting(learner int) (stages []Stage) {
	adapt := d.refining(learner, "adapt")[0]
	for fold := 1; fold <= folds; fold++ {
		trial := adapt
		trial.Name, trial.Fold, trial.Loss = fmt.Sprintf("fold %d of %d", fold, folds), Fold{fold, folds}, nil
		trial.Steps, trial.Least = max(adapt.Steps/folds, 1), adapt.Least/folds
		stages = append(stages, trial)
	}
	return append(stages, adapt)
}

// competing is for a student that knows the language no better than its only teacher, and so has nothing to add to that
// one's labels. It learns from the labelled sentences alone, and is kept if the sources' knowledge does more harm than good.
func (d *draft) competing(rivals []int) []Stage {
	stages := d.adapting(0)
	last := len(stages) - 1
	stages[last].Name = "refine"
	if d.Dev {
		stages[last].Rivals = rivals
		return stages[last:]
	}
	stages[last-1].Rivals = rivals
	return stages
}

// teaching holds the student to the aggregated view of the adapted soups, the sources outside them, and the word lists.
func (d *draft) teaching(adapted []int) []Stage {
	teach := Stage{
		Name: "teach", Loss: Teaching(d.given.MultiView), Mu: d.given.MultiView.Mu,
		Text: Text{Use: Informative, Count: min(d.Unlabeled, d.effort.teachingSteps*d.given.Settings.BatchSize)},
	}
	if d.Student.Kind.IsTrained() {
		teach.Text.Use = Disputed
	}
	if d.given.Settings.Epochs > 0 {
		teach.Text, teach.Epochs = Text{Use: Sampled, Count: d.Unlabeled}, d.given.Settings.Epochs
	} else {
		teach.Until, teach.Steps = Agrees, d.effort.teachingSteps
	}
	if d.Labeled == 0 {
		teach.Mu, teach.Loss.Target = 0, 0
	}
	teach.Loss.Teachers = d.teachers(adapted)
	return []Stage{teach}
}

// refining ends on gold labels alone. If the model is to be kept, its aggregator learns beside it.
func (d *draft) refining(learner int, name string) []Stage {
	if d.Labeled == 0 || d.given.MultiView.RefineSteps == 0 {
		return nil
	}
	refine := Stage{Name: name, Learner: learner, Steps: d.given.MultiView.RefineSteps, Averages: d.given.MultiView.Ending != settings.LastEnding}
	if refine.Steps == settings.Auto {
		refine.Least = max(fewestRefining, defaultEpochs*d.Labeled/d.given.Settings.BatchSize)
		refine.Until, refine.Steps = Fits, max(d.effort.refiningSteps, refine.Least)
	}
	if d.Sources > 0 {
		refine.Loss = onGold(d.given.MultiView)
	}
	return []Stage{refine}
}

// teachers returns nil if those are just the job's sources.
func (d *draft) teachers(adapted []int) *Teachers {
	if len(adapted) == 0 && d.WordLists == 0 {
		return nil
	}
	teachers := &Teachers{Level: d.level, Adapted: adapted}
	for k := range d.Sources {
		if len(adapted) == 0 || !slices.ContainsFunc(d.Soups, func(soup Candidate) bool { return slices.Contains(soup.Members, k) }) {
			teachers.Sources = append(teachers.Sources, k)
		}
	}
	return teachers
}

// rivals are the adapted soups that may be the result in the student's place.
func (d *draft) rivals(adapted []int) (rivals []int) {
	for soup, learner := range adapted {
		if d.Soups[soup].Eligible {
			rivals = append(rivals, learner)
		}
	}
	return rivals
}
