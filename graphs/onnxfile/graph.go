// Package onnxfile makes a tagger that is a ready-made ONNX model, of any architecture, run as
// a source. It finds the logits and the states in the graph, and adds nodes that read them.
package onnxfile

import (
	"errors"
	"math"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/wire"
)

// Graph is the outline of an ONNX model. It holds none of the weights.
type Graph struct {
	// External has the least size of each file of external data, by its path from the model's file.
	External map[string]int64
	// WeightBytes is the size of all tensors, external ones too.
	WeightBytes int64

	inputs, outputs []value
	producers       map[string]*node // by output
	constants       map[string][]int // their shapes
}

// value is an input or output.
type value struct {
	name string
	kind graphs.Type
	dims []int // nil if the shape is unknown; zero for a free dimension
}

type node struct {
	op       string
	inputs   []string
	settings map[string]int // the integer attributes
}

// Parse outlines a model, and checks that its tensors hold the elements that they claim.
func Parse(model []byte) (*Graph, error) {
	if len(model) > math.MaxInt32 {
		return nil, errors.New("it is over 2 GB, which takes external data")
	}
	g := &Graph{External: map[string]int64{}, producers: map[string]*node{}, constants: map[string][]int{}}
	var r reader
	for graph := range r.All(model, wire.ModelGraph) {
		for field := range r.Fields(graph.Content) {
			g.add(&r, field)
		}
	}
	r.editTensors(model, inModel, 0, func(tensor wire.Message) wire.Message {
		g.weigh(&r, tensor)
		return nil
	})
	if len(g.outputs) == 0 {
		r.Fail(errors.New("it has no graph with an output"))
	}
	return g, r.Err
}

type reader struct{ wire.Reader }

func (g *Graph) add(r *reader, field wire.Field) {
	switch m := field.Content; field.Number {
	case wire.GraphInput:
		g.inputs = append(g.inputs, r.value(m))
	case wire.GraphOutput:
		g.outputs = append(g.outputs, r.value(m))
	case wire.GraphInitializer:
		g.constants[r.Text(m, wire.TensorName)] = r.Integers(m, wire.TensorDims)
	case wire.GraphNode:
		n := &node{op: r.Text(m, wire.NodeOp), inputs: r.Texts(m, wire.NodeInput), settings: map[string]int{}}
		var shape []int
		for attribute := range r.All(m, wire.NodeAttribute) {
			n.settings[r.Text(attribute.Content, wire.AttributeName)] = r.Last(attribute.Content, wire.AttributeInt).Integer
			shape = r.Integers(r.Last(attribute.Content, wire.AttributeTensor).Content, wire.TensorDims)
		}
		for _, output := range r.Texts(m, wire.NodeOutput) {
			if n.op == "Constant" {
				g.constants[output] = shape
			} else if output != "" && len(n.inputs) > 0 {
				g.producers[output] = n
			}
		}
	default:
	}
}

func (r *reader) value(info wire.Message) value {
	tensor := r.Last(info, wire.InfoType, wire.TypeTensor).Content
	v := value{name: r.Text(info, wire.InfoName), kind: graphs.Type(r.Last(tensor, wire.TypeElement).Integer)}
	for dim := range r.All(r.Last(tensor, wire.TypeShape).Content, wire.ShapeDim) {
		v.dims = append(v.dims, max(r.Last(dim.Content, wire.DimSize).Integer, 0))
	}
	return v
}

// width returns the length of the last axis, or zero if that is unknown.
func (v value) width() int {
	if len(v.dims) == 0 {
		return 0
	}
	return v.dims[len(v.dims)-1]
}

func (v value) mayHaveRank(rank int) bool { return v.dims == nil || len(v.dims) == rank }
