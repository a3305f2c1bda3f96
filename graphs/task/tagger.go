package task

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// The names of the tagger's weights, as in transformers.
const (
	HeadWeight = "classifier.weight"
	HeadBias   = "classifier.bias"
)

// tagger is dropout and one linear layer.
type tagger struct{}

func (tagger) Forward(e encoder.Encoder, states encoder.States) Tagged {
	weight, bias := e.Weights.Parameter(HeadWeight), e.Weights.Parameter(HeadBias)
	classify := func(states graphs.Value) graphs.Value { return states.Linear(weight, bias) }
	return Tagged{States: states, Logits: classify(e.Dropout.Apply(states.Words, e.Config.HeadDropout())), Classify: classify}
}

func (tagger) Columns(labels int) graphs.Dim { return graphs.Fixed(labels) }
func (tagger) Roles() int                    { return 0 }
func (tagger) Widest() int                   { return 0 }

func (tagger) Shapes(hidden, labels int) map[string][]int {
	return map[string][]int{HeadWeight: {labels, hidden}, HeadBias: {labels}}
}

func (tagger) New(hidden, labels int, seed uint64) graphs.Tensors {
	random := rand.New(rand.NewPCG(seed, seed))
	return graphs.Tensors{HeadWeight: graphs.Normal(random, 0.02, labels, hidden), HeadBias: graphs.Zeros(labels)}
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
