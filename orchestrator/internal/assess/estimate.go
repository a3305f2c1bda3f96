package assess

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/polyview/polyview/corpus"
)

// A score is estimated as log-odds, in which its errors are about as large at 40 as at 90.
// The constants were chosen on development sets: docs/results.md says how well they hold.
const (
	resamples = 1000
	// The whole model has more sentences and steps than a fold's. It gains as much again as they did, but no more than that.
	furtherGain = 0.28
	// A model's confidence is above its score by overconfidence, give or take confidenceError.
	overconfidence, confidenceError = 0.76, 0.2
	// With that chance its confidence says next to nothing, as when the labels contradict each other.
	misleading = 0.1
)

// otherText is how far the score of a test set lies from that of all such text. It has ten times as many words as entities.
var otherText = map[corpus.Task]float64{corpus.NER: 0.13, corpus.POS: 0.05, corpus.Dep: 0.05}

// Estimate joins two signs of the model's score: how the folds did, and how sure it is of the text.
func (e Evidence) Estimate() Expected {
	belief, gain := e.fromFolds()
	if onText := sum(e.tallies(nil, e.ModelOnText)); onText.predicted >= fewestOnText {
		belief = heed(belief, distuv.Normal{Mu: onText.confidence() - overconfidence, Sigma: confidenceError})
	}
	belief.Sigma = math.Hypot(belief.Sigma, otherText[e.Task])
	return Expected{
		Score: percent(belief.Mu), Low: percent(belief.Quantile(0.05)), High: percent(belief.Quantile(0.95)),
		Gain: gain, Weakest: e.weakest(),
	}
}

// fewestOnText items make a mean confidence worth heeding.
const fewestOnText = 30

// fromFolds corrects their score for how much less sure they are of the labelled sentences than of the text,
// since chosen sentences are harder.
func (e Evidence) fromFolds() (belief distuv.Normal, gain float64) {
	before, folded, onText := e.tallies(e.Gold, e.Before), e.tallies(e.Gold, e.Folded), sum(e.tallies(nil, e.FoldsOnText))
	shift := func(folded tally) float64 {
		if onText.predicted < fewestOnText {
			return 0
		}
		return onText.confidence() - folded.confidence()
	}
	estimate := func(before, folded tally) (score, added, gain float64) {
		shift := shift(folded)
		score = folded.score() + shift + min(max(folded.score()-before.score(), 0), furtherGain)
		return score, score - folded.score(), percent(folded.score()+shift) - percent(before.score()+shift)
	}
	score, added, gain := estimate(sum(before), sum(folded))

	random, scores := rand.New(rand.NewPCG(1, 1)), make([]float64, resamples)
	for resample := range scores {
		var drawnBefore, drawnFolded tally
		for range e.Gold {
			sentence := random.IntN(len(e.Gold))
			drawnBefore, drawnFolded = drawnBefore.plus(before[sentence]), drawnFolded.plus(folded[sentence])
		}
		scores[resample], _, _ = estimate(drawnBefore, drawnFolded)
	}
	// Resamples of flawless sentences are all alike. What is added may be wrong by a quarter of itself.
	spread := max(stat.StdDev(scores, nil), sum(folded).binomialError())
	belief = distuv.Normal{Mu: score, Sigma: math.Hypot(spread, added/4)}
	if e.Student != nil { // the folds' score is too low for it and its own is too high, so it may lie anywhere between
		student := sum(e.tallies(e.Gold, e.Student)).score() + shift(sum(folded))
		belief = distuv.Normal{Mu: (score + student) / 2, Sigma: math.Hypot(belief.Sigma, (student-score)/math.Sqrt(12))}
	}
	return belief, gain
}

// heed updates a belief with a sign, and less so the more the two contradict each other.
func heed(belief, sign distuv.Normal) distuv.Normal {
	apart, gap := math.Hypot(belief.Sigma, sign.Sigma), sign.Mu-belief.Mu
	sound := (1 - misleading) * distuv.Normal{Sigma: apart}.Prob(gap)
	trust := sound / (sound + misleading*distuv.StudentsT{Sigma: 1, Nu: 3}.Prob(gap))

	share := belief.Variance() / (apart * apart)
	step := share * gap
	variance := belief.Variance()*(1-trust*share) + trust*(1-trust)*step*step
	return distuv.Normal{Mu: belief.Mu + trust*step, Sigma: math.Sqrt(variance)}
}

func logOdds(share float64) float64 { return math.Log(share / (1 - share)) }

func percent(logOdds float64) float64 { return 100 / (1 + math.Exp(-logOdds)) }
