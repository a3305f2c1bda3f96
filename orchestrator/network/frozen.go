package network

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/runtime"
)

// ErrNotANumber means that a network overflowed.
var ErrNotANumber = errors.New("the model's output is not a number; its weights are damaged, or too large for the precision")

// Part is something that a frozen network can compute for a sentence.
type Part string

// The parts. All but the last two have a row per word. For a parser, the first three are over heads: [words, 1 + words].
const (
	Logits        Part = "logits"
	Target        Part = "target"     // p_T
	Aggregated    Part = "aggregated" // p_S
	Trust         Part = "trust"      // α
	WordStates    Part = "word_states"
	SentenceState Part = "sentence_state"
	Roles         Part = "roles" // a parser's: [1 + words, task.RolesWidth]
)

// columnPart is the distribution of one of a scheme's columns, whose name follows it.
const columnPart = "column."

// Reading holds the parts for one sentence, row by row.
type Reading map[Part][]float32

// Frozen runs a network without training it. It is safe for concurrent use.
type Frozen struct {
	network   Network
	sessions  sessions
	parts     []Part
	budget    int // pieces in a batch that all cores share
	lanes     int
	freeLanes *semaphore.Weighted // nil on CUDA
}

// Compile returns the frozen graph of the given parts.
func (n Network) Compile(target graphs.Target, parts ...Part) graphs.Program {
	if n.Imported != nil {
		return n.Imported.program
	}
	if n.Target != nil {
		n.Target = new(*n.Target)
		n.Target.Frozen = n.Target.Config.Layers
	}
	views := n.Forward()
	outputs := make([]graphs.Output, len(parts))
	for i, part := range parts {
		head, own := 0, part
		if column, isColumn := strings.CutPrefix(string(part), columnPart); isColumn {
			head, own = slices.Index(n.Heads, task.ColumnHead(column)), Target
		}
		outputs[i] = graphs.Output{Name: string(part), Value: views[head].part(own)}
	}
	return target.Compile(outputs...)
}

// Freeze opens a graph for the given parts. In float32 on the CPU it reads the network's weights in place.
func (n Network) Freeze(ctx context.Context, options runtime.Options, parts ...Part) (*Frozen, error) {
	if n.Imported != nil && n.Imported.tagger.Quantized { // CUDA would send each of its products to the CPU and back
		options.Device = runtime.Device{}
	}
	lanes := lanesOf(options)
	if n.Imported != nil { // each session would hold its weights
		lanes = 1
	}
	sessions, err := openSessions(ctx, n.Compile(options.Target(), parts...), options, lanes)
	if err != nil && n.Imported != nil {
		return nil, fmt.Errorf("ONNX Runtime can't load its graph; export it again with tools/export.py: %w", err)
	} else if err != nil {
		return nil, err
	}
	if n.Imported != nil {
		n.Imported = &Imported{tagger: n.Imported.tagger} // the session has its own copy of the model
	}
	if n.Target != nil {
		n.Target = &encoder.Encoder{Config: n.Target.Config} // weights that were rounded can now be freed
	}
	frozen := &Frozen{network: n, sessions: sessions, parts: parts, lanes: lanes, budget: min(CorePieces*options.Cores(), mostPieces)}
	if options.Device.CUDA {
		frozen.budget = cudaPieces
	} else {
		frozen.freeLanes = semaphore.NewWeighted(int64(lanes))
	}
	return frozen, nil
}

// Read calls use with each example's index and reading, in no particular order.
func (f *Frozen) Read(ctx context.Context, examples []Example, use func(index int, reading Reading) error) error {
	if f.network.Imported != nil {
		return f.readImported(ctx, examples, use)
	}
	return batchWork[graphs.Tensors]{
		feed: func(batch []int) graphs.Tensors { return f.network.Feed(examples, batch) },
		compute: func(_ []int, inputs graphs.Tensors, on reach) (graphs.Tensors, error) {
			return f.sessions[on].Run(inputs)
		},
		deliver: func(batch []int, outputs graphs.Tensors) error {
			for sentence, reading := range f.divide(outputs, examples, batch) {
				if err := deliver(batch[sentence], reading, use); err != nil {
					return err
				}
			}
			return nil
		},
	}.run(ctx, f, examples)
}

func deliver(index int, reading Reading, use func(index int, reading Reading) error) error {
	for _, numbers := range reading {
		if slices.ContainsFunc(numbers, isNaN) {
			return ErrNotANumber
		}
	}
	return use(index, reading)
}

// divide shares a batch's outputs out among its sentences.
func (f *Frozen) divide(outputs graphs.Tensors, examples []Example, batch []int) []Reading {
	readings, table, word := make([]Reading, len(batch)), f.network.Head().Table(Words(examples, batch)), 0
	for sentence, index := range batch {
		reading, words := Reading{}, examples[index].Words
		for name, tensor := range outputs {
			rows := func(first, count int) []float32 { return tensor.Floats()[first*tensor.Dims[1]:][:count*tensor.Dims[1]] }
			switch part := Part(name); {
			case part == SentenceState:
				reading[part] = rows(sentence, 1)
			case part == Roles:
				reading[part] = rows(word+sentence, 1+words)
			case part == Trust || part == WordStates || strings.HasPrefix(name, columnPart):
				reading[part] = rows(word, words)
			default:
				reading[part] = table.Cut(tensor, sentence)
			}
		}
		readings[sentence], word = reading, word+words
	}
	return readings
}

// Close frees the session.
func (f *Frozen) Close() error { return f.sessions.close() }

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
	case Roles:
		return v.Roles
	case storedStates:
		return v.Nodes.Halved()
	case storedRoles:
		return v.Roles.Halved()
	}
	panic("network: no part named " + part)
}

func isNaN(number float32) bool { return math.IsNaN(float64(number)) }
