package assess

import (
	"math"
	"math/rand/v2"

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
// Its interval is even in log-odds, in which errors are about as large at 40 as at 90.
func (e Evidence) Estimate() Expected {
	folded := tallies(e.Task, e.Gold, e.Folded, e.Before)
	var readings []tally
	for _, said := range e.OnText {
		readings = append(readings, tallies(e.Task, nil, said, e.BeforeOnText)...)
	}
	all, text := sum(folded), sum(readings)
	ofFolds := all.scoreOn(text)
	score, before := e.withAllSentences(ofFolds), sum(tallies(e.Task, e.Gold, e.Before, nil))
	// Folds also disagree where the labels do. But further sentences add no more than the first ones gained, or lost by overfitting.
	if e.Before != nil {
		score = min(score, percent(logOdds(ofFolds)+math.Abs(logOdds(all.score())-logOdds(before.score())))/100)
	}

	// Resamples of flawless sentences are all alike. Each correction may be wrong by half of itself.
	corrections := math.Hypot(logOdds(ofFolds)-logOdds(all.score()), logOdds(score)-logOdds(ofFolds))
	spread := math.Hypot(max(bootstrapError(folded, text), all.binomialError()), corrections/2)
	belief := distuv.Normal{Mu: logOdds(score), Sigma: spread}
	x := Expected{
		Score: 100 * score, Low: percent(belief.Quantile(0.05)), High: percent(belief.Quantile(0.95)),
		LastGain: 100 * (score - ofFolds), Types: e.types(), Weakest: e.weakest(),
	}
	if e.Before != nil {
		x.Gain = x.Score - 100*before.scoreOn(sum(tallies(e.Task, nil, e.BeforeOnText, nil)))
	}
	return x
}

// bootstrapError is that of the log-odds of the sentences' score on the text.
func bootstrapError(sentences []tally, text tally) float64 {
	random, scores, drawn := rand.New(rand.NewPCG(1, 1)), make([]float64, resamples), make([]tally, len(sentences))
	for resample := range scores {
		for i := range drawn {
			drawn[i] = sentences[random.IntN(len(sentences))]
		}
		scores[resample] = logOdds(sum(drawn).scoreOn(text))
	}
	return stat.StdDev(scores, nil)
}

// withAllSentences returns the share that a model gets right if it has the sentences of all K folds.
//
// Part of a fold's error is due to the chance of its sentences, and shrinks as 1/n. Two folds differ in one of their
// K−1 parts, so that error is (K−1)/2 times their disagreement, and the whole model is rid of 1/K of it.
// Where folds are mostly wrong, so are both sides of most disagreements.
func (e Evidence) withAllSentences(right float64) float64 {
	folds := float64(len(e.OnText))
	var pairs []tally
	for fold := 1; fold < len(e.OnText); fold++ {
		var first []corpus.Sentence
		for _, said := range e.OnText[fold-1] {
			first = append(first, corpus.Sentence{Tags: said.Tags, Heads: said.Heads})
		}
		pairs = append(pairs, tallies(e.Task, first, e.OnText[fold], nil)...)
	}
	agreed := sum(pairs)
	disagreement := 1 - agreed.score()
	if agreed.predicted() < fewestOnText { // two models differ about as often as one is wrong
		disagreement = 1 - right
	}
	// Two models can differ only where one of them is wrong.
	return right + right*min(disagreement, 2*(1-right))*(folds-1)/(2*folds)
}

func logOdds(share float64) float64 { return math.Log(share / (1 - share)) }

func percent(logOdds float64) float64 { return 100 / (1 + math.Exp(-logOdds)) }
