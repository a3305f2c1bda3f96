package network

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/onnxfile"
	"github.com/polyview/polyview/graphs/task"
)

// Imported is a tagger that came as an ONNX model. It gives the parts Logits, Target, WordStates and SentenceState.
type Imported struct {
	tagger  onnxfile.Tagger
	program graphs.Program
}

// Load returns the network of a trained tagger or parser of either kind. An ONNX model keeps its own precision.
func Load(model *checkpoint.Checkpoint, precision graphs.Precision) (Network, error) {
	if model.IsONNX() {
		tagger, program, err := model.ONNXTagger()
		return Network{Heads: task.Heads{model.Head}, Encoder: model, Imported: &Imported{tagger, program}}, err
	}
	weights, err := model.FrozenWeights()
	return Network{Heads: model.Heads(), Scheme: model.Scheme, Encoder: model, Target: &encoder.Encoder{Config: model.Config, Weights: weights, Precision: precision}}, err
}

var importedOutputs = map[Part]string{
	Logits: onnxfile.Logits, Target: onnxfile.Probabilities, WordStates: onnxfile.States, SentenceState: onnxfile.States,
}

// place is where a window's rows belong.
type place struct {
	example, firstWord int
	window             subword.Window
}

// readImported pads windows of like length into batches, so a long sentence may be spread over several.
func (f *Frozen) readImported(ctx context.Context, examples []Example, use func(index int, reading Reading) error) error {
	tagger, places := f.network.Imported.tagger, placeWindows(examples)
	windows := make([]subword.Window, len(places))
	for i, place := range places {
		windows[i] = place.window
	}
	bounds := []int{0}
	for start := 0; start < len(windows); bounds = append(bounds, start) {
		start += tagger.Fit(windows[start:], f.budget)
	}

	readings, done := map[int]Reading{}, make([]int, len(examples))
	prepare := func(batch int) graphs.Tensors { return tagger.Feed(windows[bounds[batch]:bounds[batch+1]]) }
	return Pipeline(ctx, len(bounds)-1, prepare, func(batch int, inputs graphs.Tensors) error {
		outputs, err := occupy(ctx, f, allCores, func() (graphs.Tensors, error) { return f.sessions[allCores].Run(inputs) })
		if err != nil {
			return fmt.Errorf("its ONNX graph failed on a batch; if the export fixed a shape, export it again with tools/export.py: %w", err)
		}
		if err := tagger.Check(outputs); err != nil {
			return err
		}
		row := 0
		for _, place := range places[bounds[batch]:bounds[batch+1]] {
			index := place.example
			if readings[index] == nil {
				readings[index] = Reading{}
			}
			f.fill(readings[index], examples[index].Words, place, outputs, row)
			row += 1 + len(place.window.Firsts)
			done[index]++
			if done[index] == len(examples[index].Pieces) {
				if err := deliver(index, readings[index], use); err != nil {
					return err
				}
				delete(readings, index)
			}
		}
		return nil
	})
}

// placeWindows lists all windows, longest first.
func placeWindows(examples []Example) (places []place) {
	for index, example := range examples {
		word := 0
		for _, window := range example.Pieces {
			places, word = append(places, place{index, word, window}), word+len(window.Firsts)
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(len(b.window.Pieces), len(a.window.Pieces)) })
	return places
}

// fill copies a window's rows, which begin with its start token's, into the reading of its sentence.
func (f *Frozen) fill(reading Reading, words int, place place, outputs graphs.Tensors, start int) {
	for _, part := range f.parts {
		tensor := outputs[importedOutputs[part]]
		width := tensor.Dims[1]
		rows := tensor.Floats()[start*width:][:(1+len(place.window.Firsts))*width]
		if part != SentenceState {
			if reading[part] == nil {
				reading[part] = make([]float32, words*width)
			}
			copy(reading[part][place.firstWord*width:], rows[width:])
		} else if place.firstWord == 0 {
			reading[part] = slices.Clone(rows[:width])
		}
	}
}
