package network

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

// A batch is large enough for matrix products to run at full rate, and no larger.
const corePieces, mostPieces, cudaPieces, frozenSentences = 256, 4096, 16384, 512

// ErrNotANumber means that a network overflowed.
var ErrNotANumber = errors.New("the model's output is not a number; its weights are damaged, or too large for the precision")

// Part is something that a frozen network can compute for a sentence.
type Part string

// The parts. All but SentenceState have a row per word.
const (
	Logits        Part = "logits"
	Target        Part = "target"     // p_T
	Aggregated    Part = "aggregated" // p_S
	Trust         Part = "trust"      // α
	WordStates    Part = "word_states"
	SentenceState Part = "sentence_state"
)

// Reading holds the parts for one sentence, row by row.
type Reading map[Part][]float32

// Frozen runs a network without training it. It is safe for concurrent use.
type Frozen struct {
	network Network
	session *runtime.Session
	budget  int // pieces in a batch
}

// Compile returns the frozen graph of the given parts.
func (n Network) Compile(target graphs.Target, parts ...Part) graphs.Program {
	if n.Target != nil {
		n.Target = new(*n.Target)
		n.Target.Frozen = n.Target.Config.Layers
	}
	views := n.Forward()
	outputs := make([]graphs.Output, len(parts))
	for i, part := range parts {
		outputs[i] = graphs.Output{Name: string(part), Value: views.part(part)}
	}
	return target.Compile(outputs...)
}

// Freeze opens a graph for the given parts. In float32 on the CPU it reads the network's weights in place.
func (n Network) Freeze(ctx context.Context, options runtime.Options, parts ...Part) (*Frozen, error) {
	session, err := runtime.Open(ctx, n.Compile(options.Target(), parts...), options)
	if err != nil {
		return nil, err
	}
	if n.Target != nil {
		n.Target = &encoder.Encoder{Config: n.Target.Config} // weights that were rounded can now be freed
	}
	frozen := &Frozen{network: n, session: session, budget: min(corePieces*options.Cores(), mostPieces)}
	if options.Device.CUDA {
		frozen.budget = cudaPieces
	}
	return frozen, nil
}

// Read calls use with each example's index and reading, in no particular order.
func (f *Frozen) Read(ctx context.Context, examples []Example, use func(index int, reading Reading)) error {
	pieces := Pieces(examples)
	order := make([]int, len(examples))
	for i := range order {
		order[i] = i
	}
	// Attention costs each piece the length of its batch's longest window.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pieces[b].Pieces(), pieces[a].Pieces()) })
	batches := subword.Split(order, pieces, frozenSentences, f.budget)

	prepare := func(batch int) graphs.Tensors { return f.network.Feed(examples, batches[batch]) }
	return Pipeline(ctx, len(batches), prepare, func(batch int, inputs graphs.Tensors) error {
		outputs, err := f.session.Run(inputs)
		if err != nil {
			return err
		}
		word := 0
		for sentence, index := range batches[batch] {
			reading := Reading{}
			for name, tensor := range outputs {
				first, rows := word, examples[index].Words
				if Part(name) == SentenceState {
					first, rows = sentence, 1
				}
				reading[Part(name)] = tensor.Floats()[first*tensor.Dims[1]:][:rows*tensor.Dims[1]]
				if slices.ContainsFunc(reading[Part(name)], isNaN) {
					return ErrNotANumber
				}
			}
			use(index, reading)
			word += examples[index].Words
		}
		return nil
	})
}

// Close frees the session.
func (f *Frozen) Close() error { return f.session.Close() }

func (v Views) part(part Part) graphs.Value {
	switch part {
	case Logits:
		return v.Logits
	case Target:
		return v.Logits.Softmax()
	case Aggregated:
		return v.Distribution
	case Trust:
		return v.Trust
	case WordStates:
		return v.Words
	case SentenceState:
		return v.Sentences
	}
	panic("network: no part named " + part)
}

func isNaN(number float32) bool { return math.IsNaN(float64(number)) }
