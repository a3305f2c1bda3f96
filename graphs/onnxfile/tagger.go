package onnxfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/wire"
)

// The inputs that a model may have, each [batch, sequence].
const idsInput, maskInput, typesInput, positionsInput = "input_ids", "attention_mask", "token_type_ids", "position_ids"

// readInput lists the pieces whose outputs are wanted, as row · length + column.
const readInput = "polyview.read"

// The outputs of a tagger's program. For each window they have a row for its start token, and one for each word.
const Logits, Probabilities, States = "polyview.logits", "polyview.probabilities", "polyview.states"

// The bounds of fixed shapes. A shorter sequence is the exporter's example, and gives a word no context.
const shortestFixed, longestFixed, mostFixedRows = 16, 8192, 256

const exportAgain = "export it again with tools/export.py"

// Settings are what the configuration says about a model.
type Settings struct {
	Labels int
	// Hidden is the width of the hidden states, or zero if that is unknown.
	Hidden int
	// Positions is the length of the longest window, and FirstPosition the position id of its start token.
	Positions, FirstPosition int
	PaddingID                int
}

// Tagger says how to run a graph on windows of pieces. Its Settings are corrected by the graph.
type Tagger struct {
	Settings
	// LogitsName and StatesName are the values that are read.
	LogitsName, StatesName string
	// Quantized tells of products in integers, which only the CPU has in full.
	Quantized bool

	inputs       map[string]graphs.Type
	rows, length int // of a fixed shape, or zero
}

// Tagger finds the graph's inputs, logits and states.
func (g *Graph) Tagger(settings Settings) (t Tagger, err error) {
	t = Tagger{Settings: settings, Quantized: g.isQuantized(), inputs: map[string]graphs.Type{}}
	t.LogitsName, err = g.findLogits(t.Labels)
	if err != nil {
		return Tagger{}, err
	}
	t.StatesName, t.Hidden = g.findStates(t.LogitsName, t.Labels, t.Hidden)
	for _, input := range g.inputs {
		if _, hasDefault := g.constants[input.name]; !hasDefault {
			if err := t.accept(input); err != nil {
				return Tagger{}, fmt.Errorf("%w; %s", err, exportAgain)
			}
		}
	}
	if err := t.checkShape(); err != nil {
		return Tagger{}, fmt.Errorf("%w; %s", err, exportAgain)
	}
	if t.length > 0 {
		t.Positions = min(t.Positions, t.length)
	}
	return t, nil
}

func (g *Graph) isQuantized() bool {
	for _, n := range g.producers {
		if slices.Contains([]string{"MatMulInteger", "MatMulIntegerToFloat", "DynamicQuantizeMatMul", "QLinearMatMul", "QGemm"}, n.op) {
			return true
		}
	}
	return false
}

func (t *Tagger) accept(input value) error {
	switch {
	case !slices.Contains([]string{idsInput, maskInput, typesInput, positionsInput}, input.name):
		return fmt.Errorf("it needs the input %.80q, and polyview gives only %s, %s, %s and %s", input.name, idsInput, maskInput, typesInput, positionsInput)
	case input.kind != graphs.Int32 && input.kind != graphs.Int64 || !input.mayHaveRank(2):
		return fmt.Errorf("its input %s is not int32 or int64 of shape [batch, sequence]", input.name)
	case input.dims != nil:
		t.rows, t.length = max(t.rows, input.dims[0]), max(t.length, input.dims[1])
	}
	t.inputs[input.name] = input.kind
	return nil
}

func (t Tagger) checkShape() error {
	switch {
	case t.inputs[idsInput] == 0:
		return errors.New("it has no input named " + idsInput)
	case t.length > 0 && t.inputs[maskInput] == 0:
		return fmt.Errorf("it has a fixed length of %d pieces and no %s, so it would read padding as text", t.length, maskInput)
	case t.length > 0 && (t.length < shortestFixed || t.length > longestFixed):
		return fmt.Errorf("it has a fixed length of %d pieces, and polyview takes %d to %d", t.length, shortestFixed, longestFixed)
	case t.rows > mostFixedRows:
		return fmt.Errorf("it has a fixed batch of %d rows, and polyview takes up to %d", t.rows, mostFixedRows)
	}
	return nil
}

// Program returns a copy of the model with the outputs Logits, Probabilities and States.
// paths replaces the path of each file of external data by one that starts in dir.
func (t Tagger) Program(model []byte, dir string, paths map[string]string) (graphs.Program, error) {
	var r reader
	if edited := r.editTensors(model, inModel, 0, func(tensor wire.Message) wire.Message { return r.relocate(tensor, paths) }); edited != nil {
		model = edited
	}
	var added wire.Message
	added.Nest(wire.ModelGraph, t.readers()) // protobuf merges a second graph into the first
	return graphs.Program{
		ONNX:   slices.Concat(model, added),
		Inputs: append(slices.Sorted(maps.Keys(t.inputs)), readInput), Outputs: []string{Logits, Probabilities, States},
		ExternalDir: dir,
	}, r.Err
}

// readers returns the added nodes. They mean the same in every opset since 6, so the model's own doesn't matter.
func (t Tagger) readers() (graph wire.Message) {
	add := func(op, output string, attributes map[string]any, inputs ...string) string {
		graph.Nest(wire.GraphNode, wire.Node(op, inputs, []string{output}, attributes))
		return output
	}
	toFloat := map[string]any{"to": int(graphs.Float32)}
	logits := add("Flatten", Logits+".flat", map[string]any{"axis": 2}, add("Cast", Logits+".float", toFloat, t.LogitsName))
	add("Softmax", Probabilities, nil, add("Gather", Logits, nil, logits, readInput))

	states := logits
	if t.StatesName != t.LogitsName { // [batch, sequence, hidden], or flat already
		const shapeName = States + ".shape"
		shape := wire.Tensor(shapeName, int(graphs.Int64), 2)
		shape.Nest(wire.TensorBytes, graphs.Vector(-1, int64(t.Hidden)).Bytes)
		graph.Nest(wire.GraphInitializer, shape)
		states = add("Reshape", States+".flat", nil, add("Cast", States+".float", toFloat, t.StatesName), shapeName)
	}
	add("Gather", States, nil, states, readInput)

	graph.Nest(wire.GraphInput, wire.Info(readInput, int(graphs.Int64), []any{readInput}))
	for _, output := range []string{Logits, Probabilities, States} {
		graph.Nest(wire.GraphOutput, wire.Info(output, int(graphs.Float32), nil))
	}
	return graph
}

// Check reports whether a run's outputs have the width that the configuration promised.
func (t Tagger) Check(outputs graphs.Tensors) error {
	if width := outputs[Logits].Dims[1]; width != t.Labels {
		return wrongWidth(width, t.Labels)
	}
	return nil
}
