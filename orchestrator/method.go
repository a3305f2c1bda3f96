package orchestrator

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/aggregation"
)

// Method is a way to get a target model.
type Method string

// The methods.
const (
	Sub  Method = "sub"  // multi-view, sources weighed per word
	Sent Method = "sent" // multi-view, per sentence
	Lang Method = "lang" // multi-view, one weight per source

	SoftAvg Method = "soft-avg" // the same loss with equal weights
	SoftSim Method = "soft-sim" // with weights by language similarity

	HardMean Method = "hard-mean" // trained on the labels that DirectMean gives
	HardMax  Method = "hard-max"
	HardVote Method = "hard-vote"
	HardCat  Method = "hard-cat" // trained on each source's labels

	DirectMean Method = "dt-mean" // no training: the sources' mean distribution
	DirectMax  Method = "dt-max"  // the most confident source per word
	DirectVote Method = "dt-vote" // the majority
	DirectBest Method = "dt-best" // an oracle: the source that does best on the test set
	DirectGold Method = "dt-gold" // an oracle: right wherever any source is

	FinetuneOnly Method = "finetune"      // the labelled sentences alone
	Unified      Method = "umm"           // those and the sources' training data
	SelfTraining Method = "self-training" // Unified, then its own most confident labels
	TriTraining  Method = "tri-training"  // three such models, each taught what the other two agree on
)

// recipe defines a method over the one training loop.
type recipe struct {
	level  aggregation.Level // of the aggregated view; empty without one
	trains bool              // a target view
	// similar fixes the sources' weights by how like the target their languages are.
	similar bool
	// teacher combines the sources into hard labels for the unlabelled sentences; with apart, each gives its own.
	teacher aggregation.Level
	apart   bool
	// pools trains on the sources' labelled data too.
	pools bool
	// learners is the number of models that label the unlabelled sentences for the next round.
	learners int
	oracle   oracle
}

var recipes = map[Method]recipe{
	Sub:     {trains: true, level: aggregation.Sub},
	Sent:    {trains: true, level: aggregation.Sent},
	Lang:    {trains: true, level: aggregation.Lang},
	SoftAvg: {trains: true, level: aggregation.Uniform},
	SoftSim: {trains: true, level: aggregation.Lang, similar: true},

	HardMean: {trains: true, teacher: aggregation.Uniform},
	HardMax:  {trains: true, teacher: aggregation.Max},
	HardVote: {trains: true, teacher: aggregation.Vote},
	HardCat:  {trains: true, teacher: aggregation.Uniform, apart: true},

	DirectMean: {level: aggregation.Uniform},
	DirectMax:  {level: aggregation.Max},
	DirectVote: {level: aggregation.Vote},
	DirectBest: {oracle: bestSource},
	DirectGold: {oracle: anyRight},

	FinetuneOnly: {trains: true},
	Unified:      {trains: true, pools: true},
	SelfTraining: {trains: true, pools: true, learners: 1},
	TriTraining:  {trains: true, pools: true, learners: 3},
}

// Methods lists the methods by name.
func Methods() []Method { return slices.Sorted(maps.Keys(recipes)) }

// Trains reports whether the method has a target view.
func (m Method) Trains() bool { return recipes[m].trains }

// NeedsSources reports whether the method runs source models.
func (m Method) NeedsSources() bool { return m != FinetuneOnly && !recipes[m].pools }

// NeedsSourceData reports whether the method reads the sources' own training corpora.
func (m Method) NeedsSourceData() bool { return recipes[m].pools || recipes[m].similar }

// IsOracle reports whether the method reads the test set's labels, so that its score is only a bound.
func (m Method) IsOracle() bool { return recipes[m].oracle != nil }

// labelsText reports whether the method gives the unlabelled sentences hard labels.
func (r recipe) labelsText() bool { return r.teacher != "" || r.learners > 0 }
