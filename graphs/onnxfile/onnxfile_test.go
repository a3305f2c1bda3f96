package onnxfile_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs/onnxfile"
	"github.com/polyview/polyview/graphs/wire"
)

const float, integer = 1, 7

var settings = onnxfile.Settings{Labels: 3, Positions: 512}

// outline writes a graph whose nodes are lines of "output Operator input...". Its constants are w [5, 3], wT and b.
func outline(nodes string, more ...func(*wire.Message)) []byte {
	var graph wire.Message
	for line := range strings.SplitSeq(nodes, "; ") {
		words := strings.Fields(line)
		attributes := map[string]map[string]any{"Gemm": {"transB": 1}, "MatMulNBits": {"K": 5, "N": 3}}[words[1]]
		graph.Nest(wire.GraphNode, wire.Node(words[1], words[2:], words[:1], attributes))
	}
	for _, tensor := range []wire.Message{wire.Tensor("w", float, 5, 3), wire.Tensor("wT", float, 3, 5), wire.Tensor("b", float, 3)} {
		tensor.Nest(wire.TensorBytes, make([]byte, 60))
		graph.Nest(wire.GraphInitializer, tensor)
	}
	for _, add := range more {
		add(&graph)
	}
	model := wire.Model(map[string]int{"": 14})
	model.Nest(wire.ModelGraph, graph)
	return model
}

func input(name string, kind int, dims ...any) func(*wire.Message) {
	return func(graph *wire.Message) { graph.Nest(wire.GraphInput, wire.Info(name, kind, dims)) }
}

func output(name string, dims ...any) func(*wire.Message) {
	return func(graph *wire.Message) { graph.Nest(wire.GraphOutput, wire.Info(name, float, dims)) }
}

// branch adds a subgraph with a constant whose elements are in a file.
func branch(location string) func(*wire.Message) {
	return func(graph *wire.Message) {
		tensor := wire.Tensor("far", float, 4)
		tensor.Nest(wire.TensorExternal, wire.Entry("location", location))
		tensor.Nest(wire.TensorExternal, wire.Entry("offset", "100"))
		tensor.Integer(wire.TensorLocation, wire.LocationExternal)
		for _, field := range []wire.Number{wire.AttributeTensor, wire.NodeAttribute, wire.GraphNode, wire.AttributeGraph, wire.NodeAttribute, wire.GraphNode} {
			var outer wire.Message
			outer.Nest(field, tensor)
			tensor = outer
		}
		*graph = append(*graph, tensor...)
	}
}

var ids, logits = input("input_ids", integer, "b", "s"), output("logits", "b", "s", 3)

// heads are the forms in which exporters and quantizers write a classifier of x.
var heads = []string{
	"p MatMul x w; logits Add b p",
	"p Gemm x wT b; logits Reshape p shape",
	"t Transpose wT; p MatMul x t; q Add p b; logits Cast q",
	"q DynamicQuantizeLinear x; p MatMulInteger q w; f Cast p; s Mul scale scale; m Mul f s; logits Add m b",
	"d DequantizeLinear w; p MatMul x d; a Add p b; q QuantizeLinear a; logits DequantizeLinear q",
	"logits DynamicQuantizeMatMul x w",
	"logits MatMulNBits x packed",
}

func tagger(model []byte) (onnxfile.Tagger, error) {
	graph, err := onnxfile.Parse(model)
	if err != nil {
		return onnxfile.Tagger{}, err
	}
	return graph.Tagger(settings)
}

func TestTheClassifiersInputIsFound(t *testing.T) {
	for _, head := range heads {
		if got, err := tagger(outline(head, ids, logits)); err != nil || got.StatesName != "x" || got.Hidden != 5 {
			t.Errorf("%s: the states are %s of width %d; error %v", head, got.StatesName, got.Hidden, err)
		}
	}
	for _, head := range []string{
		"logits MatMul x y", "logits MatMul x wT", "p MatMul x w; logits Transpose p",
		"p MatMul x w; q MatMul first w; logits Add p q", "logits Add logits logits",
	} {
		if got, err := tagger(outline(head, ids, logits)); err != nil || got.StatesName != "logits" || got.Hidden != 3 {
			t.Errorf("%s: the states are %s of width %d; error %v", head, got.StatesName, got.Hidden, err)
		}
	}
}

func TestProbabilitiesLeadBackToTheirLogits(t *testing.T) {
	got, err := tagger(outline("p MatMul x w; scores Softmax p", ids, output("x", "b", "s", 5), output("scores", "b", "s", 3)))
	if err != nil || got.LogitsName != "p" || got.StatesName != "x" {
		t.Errorf("got %+v; error %v", got, err)
	}
}

func TestAGraphThatIsNoTaggerIsRefused(t *testing.T) {
	for _, out := range []func(*wire.Message){output("last_hidden_state", "b", "s", 3), output("logits", "b", 3), output("pooled", "b", "s", 7)} {
		if _, err := tagger(outline(heads[0], ids, out)); !errors.Is(err, onnxfile.ErrNoHead) {
			t.Errorf("error %v", err)
		}
	}
	mask := input("attention_mask", integer)
	for want, parts := range map[string][]func(*wire.Message){
		"gives 9 scores":          {ids, output("logits", "b", "s", 9)},
		`needs the input "bbox"`:  {ids, logits, input("bbox", integer)},
		"not int32 or int64":      {ids, logits, input("attention_mask", float)},
		"no input named":          {mask, logits},
		"read padding as text":    {input("input_ids", integer, 1, 64), logits},
		"fixed length of 8":       {input("input_ids", integer, 1, 8), mask, logits},
		"fixed batch of 99999999": {input("input_ids", integer, 99999999, 64), mask, logits},
	} {
		if _, err := tagger(outline(heads[0], parts...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v lacks %q", err, want)
		}
	}
}

func TestExternalDataIsFoundAndMovedInSubgraphsToo(t *testing.T) {
	program, err := onnxfile.Tagger{}.Program(outline(heads[0], ids, logits, branch("near")), "/", map[string]string{"near": "far/away"})
	if err != nil {
		t.Fatal(err)
	}
	if graph, err := onnxfile.Parse(program.ONNX); err != nil || !maps.Equal(graph.External, map[string]int64{"far/away": 116}) {
		t.Errorf("got %v; error %v", graph.External, err)
	}
}

func FuzzONNX(f *testing.F) {
	for _, head := range heads {
		f.Add(outline(head, ids, input("attention_mask", integer, 2, 16), logits, branch("data")))
	}
	f.Fuzz(func(t *testing.T, model []byte) {
		graph, err := onnxfile.Parse(model)
		if err != nil {
			return
		}
		tagger, err := graph.Tagger(settings)
		if err != nil {
			return
		}
		windows := []subword.Window{{Pieces: []int32{1, 2, 3}, Firsts: []int32{1}}}
		tagger.Feed(windows[:tagger.Fit(windows, 10)])
		program, err := tagger.Program(model, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		if moved, _ := onnxfile.Parse(program.ONNX); slices.ContainsFunc(slices.Collect(maps.Keys(moved.External)), func(path string) bool { return path != "" }) {
			t.Errorf("paths that were not checked remain: %v", moved.External)
		}
	})
}
