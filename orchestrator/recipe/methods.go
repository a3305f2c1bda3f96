package recipe

import (
	"fmt"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

// The methods that other packages name.
const (
	Finetune               Name = "finetune"
	DirectBest, DirectGold Name = "dt-best", "dt-gold"
)

var methods = map[Name]Method{
	"sub":      multiView(aggregation.Sub, settings.StartAuto, settings.Aggregator, settings.Attention),
	"sent":     multiView(aggregation.Sent, settings.StartAuto, settings.Aggregator, settings.Attention),
	"lang":     multiView(aggregation.Lang, settings.StartAuto, settings.Aggregator),
	"soft-avg": multiView(aggregation.Uniform, ""),
	"soft-sim": bySimilarity(),

	"hard-mean": hard(Text{Use: SourcesLabel, Combiner: aggregation.Uniform}),
	"hard-max":  hard(Text{Use: SourcesLabel, Combiner: aggregation.Max}),
	"hard-vote": hard(Text{Use: SourcesLabel, Combiner: aggregation.Vote}),
	"hard-cat":  hard(Text{Use: EachSourceLabels}),

	// Direct transfer trains nothing. Its model is a fixed combiner of the sources.
	"dt-mean":  {Sources: Required, Labeled: Optional, Level: aggregation.Uniform},
	"dt-max":   {Sources: Required, Labeled: Optional, Level: aggregation.Max},
	"dt-vote":  {Sources: Required, Labeled: Optional, Level: aggregation.Vote},
	DirectBest: {Sources: Required, Labeled: Optional},
	DirectGold: {Sources: Required, Labeled: Optional},

	Finetune: {Labeled: Required, Scopes: []settings.Scope{settings.Training}, stages: func(d *draft) []Stage {
		train := Stage{Name: "train", Epochs: d.learners[0].Settings.Epochs}
		if d.fitsFewSentences() {
			train.Until, train.Least, train.Averages = Fits, fewestSteps, true
		}
		return []Stage{train}
	}},
	"umm": {Labeled: Optional, SourceCorpora: Required, Scopes: []settings.Scope{settings.Training, settings.Refining}, stages: func(d *draft) []Stage {
		return d.refined(Stage{Name: "train", Borrows: true, Epochs: d.learners[0].Settings.Epochs})
	}},
	"self-training": bootstrapping(1, SurestLabels),
	"tri-training":  bootstrapping(3, AgreedLabels),
}

// multiView is the paper's method (§2.4): both views learn together, and gold labels have the last word.
func multiView(level aggregation.Level, start string, scopes ...settings.Scope) Method {
	return Method{
		Sources: Required, Labeled: Optional, Unlabeled: Optional, Level: level, start: start,
		Scopes: append(scopes, settings.Training, settings.Refining, settings.Consensus),
		stages: func(d *draft) []Stage {
			if d.method.hasDefaultRun(d.given) {
				return d.defaultRun()
			}
			teach := Stage{Name: "teach", Loss: Teaching(d.given.MultiView), Mu: d.given.MultiView.Mu, Epochs: d.learners[0].Settings.Epochs}
			if d.Unlabeled > 0 {
				teach.Text, teach.Loss.Teachers = Text{Use: Sampled, Count: d.Unlabeled}, d.teachers(nil)
			}
			return d.refined(teach)
		},
	}
}

// Teaching is the paper's loss.
func Teaching(given settings.MultiView) *Loss {
	return &Loss{Terms: aggregation.Terms{
		Source: given.LambdaSource, Target: given.LambdaTarget, Consensus: given.LambdaConsensus, Entropy: given.AggregatorEntropy,
	}}
}

// onGold is that loss with the consensus on open words only.
func onGold(given settings.MultiView) *Loss {
	loss := Teaching(given)
	loss.Consensus, loss.Open = 0, given.LambdaConsensus
	return loss
}

// refined ends a stage with steps on gold labels alone, if it learnt from anything else.
func (d *draft) refined(stage Stage) []Stage {
	given, onlyGold := d.learners[0].MultiView, stage.Text.Use == "" && !stage.Borrows && stage.Epochs > 0
	if d.Labeled == 0 || given.RefineSteps == 0 || onlyGold {
		return []Stage{stage}
	}
	refine := Stage{Name: "refine", Learner: stage.Learner, Steps: given.RefineSteps, Averages: given.Ending == settings.MeanEnding}
	refine.GoesOn = stage.Loss == nil || stage.Loss.Teachers == nil
	if stage.Loss != nil && d.Sources > 0 {
		refine.Loss = onGold(given)
	}
	return []Stage{stage, refine}
}

func bySimilarity() Method {
	method := multiView(aggregation.Lang, "")
	teach := method.stages
	method.SourceTexts = Required
	method.stages = func(d *draft) []Stage {
		stages := teach(d)
		stages[0].Loss.BySimilarity = true
		return stages
	}
	return method
}

// hard trains on the unlabelled sentences with the labels that the sources give.
func hard(text Text) Method {
	return Method{
		Sources: Required, Labeled: Optional, Unlabeled: Required, Scopes: []settings.Scope{settings.Training, settings.Refining},
		stages: func(d *draft) []Stage {
			return d.refined(Stage{Name: "train", Text: Text{text.Use, d.Unlabeled, text.Combiner}, Epochs: d.learners[0].Settings.Epochs})
		},
	}
}

// bootstrapping starts each learner as umm does. In each round they label the text, and train for one more epoch.
func bootstrapping(learners int, use Use) Method {
	stages := func(d *draft) (stages []Stage) {
		for len(d.learners) < learners {
			d.addLearner(0)
		}
		for round := range d.given.Rounds + 1 {
			for learner := range learners {
				stage := Stage{Name: fmt.Sprintf("round %d of %d, model %d", round, d.given.Rounds, learner+1), Learner: learner, Borrows: true, Epochs: d.learners[0].Settings.Epochs}
				if round > 0 {
					stage.Epochs, stage.Text = 1, Text{Use: SameAsBefore, Count: d.Unlabeled * round / (d.given.Rounds + 1)}
				}
				if round > 0 && learner == 0 {
					stage.Text.Use = use
				}
				if round < d.given.Rounds || learner == 0 { // the first learner is the result, so the last round needs no other
					stages = append(stages, d.refined(stage)...)
				}
			}
		}
		return stages
	}
	return Method{
		Labeled: Optional, Unlabeled: Required, SourceCorpora: Required, stages: stages,
		Scopes: []settings.Scope{settings.Training, settings.Refining, settings.Bootstrapping},
	}
}
