package assess

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyview/polyview/corpus"
)

const (
	resamples = 1000
	// fewestOnText items make a mean confidence or a disagreement worth heeding.
	fewestOnText = 30
)

// Estimate takes the folds' score, and corrects it for the text and for the sentences that each fold lacked.
// It works in log-odds, in which errors are about as large at 40 as at 90.
func (e Evidence) Estimate() Expected {
	folded, onText := e.tallies(e.Gold, e.Folded), sum(e.tallies(nil, slices.Concat(e.OnText...)))
	all, random, drawn := sum(folded), rand.New(rand.NewPCG(1, 1)), make([]tally, resamples)
	for resample := range drawn {
		for range folded {
			drawn[resample] = drawn[resample].plus(folded[random.IntN(len(folded))])
		}
	}
	// Chosen sentences are harder than the text, as far as the folds are less sure of them.
	heeded := beyondChance(all, onText, drawn)
	easing := func(folded tally) float64 { return heeded * (onText.confidence() - folded.confidence()) }
	scores := make([]float64, resamples)
	for resample, one := range drawn {
		scores[resample] = one.score() + easing(one)
	}

	ofFolds := all.score() + easing(all)
	score, before := logOdds(e.withAllSentences(percent(ofFolds)/100)), sum(e.tallies(e.Gold, e.Before))
	// Folds also disagree where the labels do. But further sentences add no more than the first ones gained, or lost by overfitting.
	if e.Before != nil {
		score = min(score, ofFolds+math.Abs(all.score()-before.score()))
	}
	// Resamples of flawless sentences are all alike. What the other sentences add may be wrong by half of itself.
	spread := max(stat.StdDev(scores, nil), all.binomialError())
	belief := distuv.Normal{Mu: score, Sigma: math.Hypot(spread, (score-ofFolds)/2)}
	x := Expected{
		Score: percent(score), Low: percent(belief.Quantile(0.05)), High: percent(belief.Quantile(0.95)),
		LastGain: percent(score) - percent(ofFolds), Types: e.types(), Weakest: e.weakest(),
	}
	if e.Before != nil {
		x.Gain = x.Score - percent(before.score()+easing(all))
	}
	return x
}

// beyondChance is the share of a difference in confidence that two random samples of these sizes would not show.
func beyondChance(labeled, onText tally, resampled []tally) float64 {
	difference := onText.confidence() - labeled.confidence()
	if onText.predicted < fewestOnText || difference == 0 {
		return 0
	}
	confidences := make([]float64, len(resampled))
	for i, one := range resampled {
		confidences[i] = one.confidence()
	}
	byChance := stat.Variance(confidences, nil) * (1 + labeled.predicted/onText.predicted)
	return max(1-byChance/(difference*difference), 0)
}

// withAllSentences returns the share that a model gets right if it has the sentences of all K folds.
//
// Part of a fold's error is due to the chance of its sentences, and shrinks as 1/n. Two folds differ in one of their
// K−1 parts, so that error is (K−1)/2 times their disagreement, and the whole model is rid of 1/K of it.
// Where folds are mostly wrong, so are both sides of most disagreements.
func (e Evidence) withAllSentences(right float64) float64 {
	folds := float64(len(e.OnText))
	var agreed tally
	for fold := 1; fold < len(e.OnText); fold++ {
		var first []corpus.Sentence
		for _, said := range e.OnText[fold-1] {
			first = append(first, corpus.Sentence{Tags: said.Tags, Heads: said.Heads})
		}
		agreed = agreed.plus(sum(e.tallies(first, e.OnText[fold])))
	}
	disagreement := 1 - percent(agreed.score())/100
	if agreed.predicted < fewestOnText { // two models differ about as often as one is wrong
		disagreement = 1 - right
	}
	// Two models can differ only where one of them is wrong.
	return right + right*min(disagreement, 2*(1-right))*(folds-1)/(2*folds)
}

func logOdds(share float64) float64 { return math.Log(share / (1 - share)) }

func percent(logOdds float64) float64 { return 100 / (1 + math.Exp(-logOdds)) }
