package aggregation

import (
	"github.com/polyview/polyview/graphs"
)

// tiny keeps the logarithm of a probability finite.
const tiny = 1e-8

// Consensus is a measure of how far the two views differ (§2.3).
type Consensus string

// The measures of the paper's footnote 3, and its ablation without any.
const (
	KL          Consensus = "kl"
	MSE         Consensus = "mse"
	Cosine      Consensus = "cosine"
	JS          Consensus = "js"
	NoConsensus Consensus = "none"
)

// Measures lists the values of Consensus.
var Measures = []Consensus{KL, MSE, Cosine, JS, NoConsensus}

// Terms weighs the parts of the loss in one step.
type Terms struct {
	Source, Target, Consensus float64 // λ1, λ2 and λ3
	// Open adds to the weight of the consensus on a word that has no gold label.
	Open float64
	// Entropy weighs the Concentration of α.
	Entropy float64
	// ConsensusTrainsAggregator lets the consensus move α as well as the target view.
	ConsensusTrainsAggregator bool
}

// The inputs that [Terms.Feed] gives. The losses of all heads share them.
var (
	sourceLambda    = graphs.ScalarInput("loss.source")
	targetLambda    = graphs.ScalarInput("loss.target")
	consensusLambda = graphs.ScalarInput("loss.consensus")
	openLambda      = graphs.ScalarInput("loss.open")
	entropyBeta     = graphs.ScalarInput("loss.entropy")
	gate            = graphs.ScalarInput("loss.gate")
)

// Distribution is one of a task's distributions per word, as the views and the gold labels have it.
type Distribution struct {
	// Logits is the target view's, and Aggregated is p_S.
	Logits, Aggregated graphs.Value
	// Gold is one-hot, with a row of zeros for a word that has no label.
	Gold graphs.Value
}

// TargetLoss is the target view's cross-entropy alone, summed over words and distributions.
func TargetLoss(distributions ...Distribution) graphs.Value {
	return sumOver(distributions, func(d Distribution) graphs.Value { return crossEntropy(d.Gold, d.Logits.LogSoftmax()) })
}

// WeighedTargetLoss is that times λ2, for a head that has no aggregated view beside one that has.
func WeighedTargetLoss(distributions ...Distribution) graphs.Value {
	return TargetLoss(distributions...).Mul(targetLambda)
}

// Loss is λ1·CE(p_S) + λ2·CE(p_T) + λ3·consensus(p_S, p_T), summed over words and distributions (§2.4).
func Loss(measure Consensus, distributions ...Distribution) graphs.Value {
	return sumOver(distributions, func(d Distribution) graphs.Value {
		logTarget := d.Logits.LogSoftmax()
		loss := crossEntropy(d.Gold, safeLog(d.Aggregated)).Mul(sourceLambda).Add(crossEntropy(d.Gold, logTarget).Mul(targetLambda))
		if measure == NoConsensus {
			return loss
		}
		// gated equals p_S, and passes on the gate's share of the gradient.
		fixed := d.Aggregated.Detach()
		gated := fixed.Add(d.Aggregated.Sub(fixed).Mul(gate))
		return loss.Add(measure.between(gated, logTarget).Mul(d.Gold.SumLast().Complement().Mul(openLambda).Add(consensusLambda)).Sum())
	})
}

// Concentration is the negative entropy of α [words, sources], summed over the words. On a few
// sentences attention would give all the weight to one of several sources that are about equally right.
func Concentration(trust graphs.Value) graphs.Value {
	return trust.Mul(safeLog(trust)).Sum().Mul(entropyBeta)
}

func sumOver(distributions []Distribution, term func(Distribution) graphs.Value) graphs.Value {
	sum := term(distributions[0])
	for _, d := range distributions[1:] {
		sum = sum.Add(term(d))
	}
	return sum
}

// OneHot returns the Gold of a distribution. gold holds each word's column, or -1.
func OneHot(gold []int, width int) graphs.Tensor {
	oneHot := graphs.Zeros(len(gold), width)
	for word, column := range gold {
		if column >= 0 {
			oneHot.Floats()[word*width+column] = 1
		}
	}
	return oneHot
}

// Feed adds the inputs that weigh the parts of Loss.
func (terms Terms) Feed(inputs graphs.Tensors) {
	inputs[sourceLambda.Name()] = graphs.Vector(float32(terms.Source))
	inputs[targetLambda.Name()] = graphs.Vector(float32(terms.Target))
	inputs[consensusLambda.Name()] = graphs.Vector(float32(terms.Consensus))
	inputs[openLambda.Name()] = graphs.Vector(float32(terms.Open))
	inputs[entropyBeta.Name()] = graphs.Vector(float32(terms.Entropy))
	inputs[gate.Name()] = graphs.Vector(indicator(terms.ConsensusTrainsAggregator))
}

// between returns the measure for each word, [words, 1].
func (c Consensus) between(source, logTarget graphs.Value) graphs.Value {
	target := logTarget.Exp()
	switch c {
	case MSE:
		difference := source.Sub(target)
		return difference.Dot(difference)
	case Cosine:
		return source.Dot(target).Div(source.Dot(source).Mul(target.Dot(target)).Sqrt()).Complement()
	case JS:
		logMiddle := safeLog(source.Add(target).Scale(0.5))
		return source.Dot(safeLog(source).Sub(logMiddle)).Add(target.Dot(logTarget.Sub(logMiddle))).Scale(0.5)
	default:
		return source.Dot(safeLog(source).Sub(logTarget))
	}
}

func crossEntropy(gold, logProbabilities graphs.Value) graphs.Value {
	return gold.Mul(logProbabilities).Sum().Scale(-1)
}

func safeLog(probabilities graphs.Value) graphs.Value { return probabilities.Shift(tiny).Log() }
