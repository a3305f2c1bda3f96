package training

import (
	"context"
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// Contest is how the student compared with the best adapted soup, on sentences that neither was trained on.
type Contest struct {
	// On is "dev", "folds" of the labelled sentences, or "labeled" if the student's teacher had seen those.
	On      string  `json:"on"`
	Student float64 `json:"student"`
	Soup    float64 `json:"soup"`
}

// Describe says which model was kept, and why.
func (c Contest) Describe(task corpus.Task) string {
	kept := "student"
	if c.Soup > c.Student {
		kept = "adapted soup"
	}
	scores := fmt.Sprintf("the student had %.1f %s and the soup %.1f", c.Student, eval.Measure(task), c.Soup)
	switch c.On {
	case "dev":
		return fmt.Sprintf("The %s is kept: on the development set, %s.", kept, scores)
	case "folds":
		return fmt.Sprintf("The %s is kept: on labelled sentences that neither had seen, %s.", kept, scores)
	default:
		return fmt.Sprintf("The %s is kept: on the labelled sentences, %s. That flatters the student, whose teacher had seen them.", kept, scores)
	}
}

// contest makes a rival the result if that does better than the stage's learner.
func (p *progress) contest(ctx context.Context, stage recipe.Stage) (err error) {
	contest, gold := Contest{On: "dev", Soup: -1}, p.Data.Dev
	if len(gold) == 0 {
		contest.On, gold = "labeled", p.Data.Labeled
	}
	test := eval.Test{Task: p.Task, Gold: gold, SkipsOpen: true}
	said := p.folded[stage.Learner].Labeled
	if stage.Fold.Of > 0 {
		contest.On = "folds"
	} else if said, err = p.ReadFast(ctx, p.learners[stage.Learner], gold, "comparing"); err != nil {
		return err
	}
	contest.Student = test.Score(said).Headline()
	rival := 0
	for _, learner := range stage.Rivals {
		theirs := p.folded[learner].Labeled
		if contest.On == "dev" {
			if theirs, err = p.ReadFast(ctx, p.learners[learner], gold, "comparing"); err != nil {
				return err
			}
		}
		if score := test.Score(theirs).Headline(); score > contest.Soup {
			rival, contest.Soup = learner, score
		}
	}

	p.history.Contest = &contest
	if contest.Soup > contest.Student {
		p.history.Kept, p.history.KeptStep = rival, p.at.Ended[rival]
	}
	p.Host.Say("%s", contest.Describe(p.Task))
	return nil
}
