package task

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// The names of the tagger's weights, as in transformers.
const (
	classifier = "classifier"
	HeadWeight = classifier + ".weight"
	HeadBias   = classifier + ".bias"
)

// tagger is dropout and the linear layer of that name.
type tagger struct{ layer string }

func (t tagger) Forward(e encoder.Encoder, states encoder.States) Tagged {
	weight, bias := e.Weights.Parameter(t.layer+".weight"), e.Weights.Parameter(t.layer+".bias")
	classify := func(states graphs.Value) graphs.Value { return states.Linear(weight, bias) }
	return Tagged{States: states, Logits: classify(e.Dropout.Apply(states.Words, e.Config.HeadDropout())), Classify: classify}
}

func (tagger) Columns(labels int) graphs.Dim { return graphs.Fixed(labels) }
func (tagger) Roles() int                    { return 0 }
func (tagger) Widest() int                   { return 0 }

func (t tagger) Shapes(hidden, labels int) map[string][]int {
	return denseShapes(map[string][]int{t.layer: {labels, hidden}})
}

func (t tagger) New(hidden, labels int, seed uint64) graphs.Tensors {
	random := rand.New(rand.NewPCG(seed, seed))
	return graphs.Tensors{t.layer + ".weight": graphs.Normal(random, 0.02, labels, hidden), t.layer + ".bias": graphs.Zeros(labels)}
}

func (tagger) Table(words []int) Table {
	starts := stacked{0}
	for sentence, count := range words {
		starts = append(starts, starts[sentence]+count)
	}
	return starts
}

// stacked has one sentence's rows below another's. It holds the first row of each, and then the number of rows.
type stacked []int

func (stacked) Feed(graphs.Tensors) {}

func (s stacked) Spread(sentences [][]float32) graphs.Tensor {
	all, words := slices.Concat(sentences...), s[len(s)-1]
	return graphs.NewTensor(all, words, len(all)/words)
}

func (s stacked) Cut(table graphs.Tensor, sentence int) []float32 {
	return table.Floats()[s[sentence]*table.Dims[1] : s[sentence+1]*table.Dims[1]]
}
