package training

import (
	"math"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// polyview reads a word at its first piece, but transformers' pipeline reads every piece.
// So a tagger also learns to continue each word's tag on its later pieces.

// laterWeight is what all of a word's later pieces count, beside its first.
const laterWeight = 1.0

const laterRows, laterWords, laterWeights, laterGold = "later.rows", "later.words", "later.weights", "later.gold"

// laterLoss takes a word's gold label, [words, labels], or for a word without one the tagger's own distribution.
func laterLoss(tagged task.Tagged, gold graphs.Value, labels []string) graphs.Value {
	later := graphs.Free("later")
	gold = gold.Mul(graphs.ScalarInput(laterGold))
	ofWords := gold.Add(gold.SumLast().Complement().Mul(tagged.Logits.Softmax())).Detach()
	wanted := ofWords.MatMul(graphs.Constant(continuations(labels))).Rows(graphs.Input(laterWords, graphs.Int64, later))
	return aggregation.TargetLoss(aggregation.Distribution{
		Logits: tagged.Classify(tagged.Read.Rows(graphs.Input(laterRows, graphs.Int64, later))),
		Gold:   wanted.Mul(graphs.Input(laterWeights, graphs.Float32, later, graphs.Fixed(1))),
	})
}

// continuations has a row for each label, which picks I-X after B-X, and otherwise the same again.
func continuations(labels []string) graphs.Tensor {
	next := make([]int, len(labels))
	for i, label := range labels {
		next[i] = i
		if kind, begins := strings.CutPrefix(label, "B-"); begins && slices.Contains(labels, "I-"+kind) {
			next[i] = slices.Index(labels, "I-"+kind)
		}
	}
	return aggregation.OneHot(next, len(labels))
}

// feedLater withholds the gold labels where the first pieces don't learn from them either.
func feedLater(inputs graphs.Tensors, sentences []subword.Sentence, terms aggregation.Terms) {
	inputs[laterGold] = graphs.Vector(float32(math.Ceil(min(terms.Target, 1))))
	pieces, words, weights := []int64{0}, []int64{0}, []float32{0} // an input can't be empty
	for word, later := range subword.LaterPieces(sentences) {
		for _, piece := range later {
			pieces, words, weights = append(pieces, piece), append(words, int64(word)), append(weights, laterWeight/float32(len(later)))
		}
	}
	inputs[laterRows] = encoder.ReadAlso(inputs, pieces)
	inputs[laterWords], inputs[laterWeights] = graphs.Vector(words...), graphs.NewTensor(weights, len(weights), 1)
}
