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
	// ConsensusTrainsAggregator lets the consensus move α as well as the target view.
	ConsensusTrainsAggregator bool
}

const (
	goldInput            = "loss.gold"
	sourceLambdaInput    = "loss.source"
	targetLambdaInput    = "loss.target"
	consensusLambdaInput = "loss.consensus"
	gateInput            = "loss.gate"
)

// TargetLoss is the target view's cross-entropy alone, summed over words.
func TargetLoss(logits graphs.Value) graphs.Value {
	return crossEntropy(goldLike(logits), logits.LogSoftmax())
}

// Loss is λ1·CE(p_S) + λ2·CE(p_T) + λ3·consensus(p_S, p_T), summed over words (§2.4).
// A word without a gold label adds nothing to the cross-entropies.
func Loss(logits, aggregated graphs.Value, measure Consensus) graphs.Value {
	gold, logTarget := goldLike(logits), logits.LogSoftmax()
	loss := crossEntropy(gold, safeLog(aggregated)).Mul(graphs.ScalarInput(sourceLambdaInput)).
		Add(crossEntropy(gold, logTarget).Mul(graphs.ScalarInput(targetLambdaInput)))
	if measure == NoConsensus {
		return loss
	}
	// gated equals p_S, and passes on the gate's share of the gradient.
	fixed := aggregated.Detach()
	gated := fixed.Add(aggregated.Sub(fixed).Mul(graphs.ScalarInput(gateInput)))
	return loss.Add(measure.between(gated, logTarget).Sum().Mul(graphs.ScalarInput(consensusLambdaInput)))
}

// FeedLoss adds the inputs of Loss or TargetLoss. gold holds each word's label, or -1.
func FeedLoss(inputs graphs.Tensors, gold []int, labels int, terms Terms) {
	oneHot := graphs.Zeros(len(gold), labels)
	for word, label := range gold {
		if label >= 0 {
			oneHot.Floats()[word*labels+label] = 1
		}
	}
	inputs[goldInput] = oneHot
	inputs[sourceLambdaInput] = graphs.Vector(float32(terms.Source))
	inputs[targetLambdaInput] = graphs.Vector(float32(terms.Target))
	inputs[consensusLambdaInput] = graphs.Vector(float32(terms.Consensus))
	inputs[gateInput] = graphs.Vector(indicator(terms.ConsensusTrainsAggregator))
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

func goldLike(logits graphs.Value) graphs.Value {
	return graphs.Input(goldInput, graphs.Float32, logits.Shape()...)
}

func crossEntropy(gold, logProbabilities graphs.Value) graphs.Value {
	return gold.Mul(logProbabilities).Sum().Scale(-1)
}

func safeLog(probabilities graphs.Value) graphs.Value { return probabilities.Shift(tiny).Log() }
