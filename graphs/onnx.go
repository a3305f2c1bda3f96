package graphs

import (
	"strconv"

	"github.com/polyview/polyview/graphs/wire"
)

const opset = 20 // the first with Gelu

// modelWriter serializes an ONNX model.
type modelWriter struct {
	target  Target
	names   map[Value]string
	domains map[string]int // the version of each set of operators in use
	roots   []Value        // the outputs
	graph   wire.Message
}

// newModelWriter starts a graph with its outputs.
func newModelWriter(target Target, outputs []Output) *modelWriter {
	w := &modelWriter{target: target, names: map[Value]string{}, domains: map[string]int{"": opset}}
	w.graph.Text(wire.GraphName, "polyview")
	for _, output := range outputs {
		root := target.emitted(output.Value)
		// An output needs an operator of its own to carry its name.
		if _, taken := w.names[root]; taken || len(root.node.inputs) == 0 {
			root = root.unary("Identity")
		}
		w.names[root], w.roots = output.Name, append(w.roots, root)
		w.graph.Nest(wire.GraphOutput, describe(output.Name, root))
	}
	return w
}

// nodes names and returns all that the outputs need, each after its inputs.
func (w *modelWriter) nodes() []*node {
	nodes := ancestors(w.target.emittedInputs, w.roots...)
	for position, n := range nodes {
		for output := range n.shapes {
			value := Value{n, output}
			switch {
			case w.names[value] != "":
			case n.name != "":
				w.names[value] = n.name
			default:
				w.names[value] = n.op + "_" + strconv.Itoa(position) + "_" + strconv.Itoa(output)
			}
		}
	}
	return nodes
}

func (w *modelWriter) addInput(v Value) { w.graph.Nest(wire.GraphInput, describe(v.Name(), v)) }

func (w *modelWriter) addConstant(n *node, elements Tensor) {
	tensor := w.tensorHeader(n, elements)
	tensor.Nest(wire.TensorBytes, elements.Bytes)
	w.graph.Nest(wire.GraphInitializer, tensor)
}

func (w *modelWriter) tensorHeader(n *node, elements Tensor) wire.Message {
	return wire.Tensor(w.names[Value{node: n}], int(n.kind), elements.Dims...)
}

func (w *modelWriter) addOperator(n *node) {
	var inputs, outputs []string
	for _, input := range w.target.emittedInputs(n) {
		inputs = append(inputs, w.names[input])
	}
	for output := range n.shapes {
		outputs = append(outputs, w.names[Value{n, output}])
	}
	encoded := wire.Node(n.op, inputs, outputs, n.attributes)
	if n.domain != "" {
		encoded.Text(wire.NodeDomain, n.domain)
		w.domains[n.domain] = 1
	}
	w.graph.Nest(wire.GraphNode, encoded)
}

// bytes returns the model, whose graph goes on for a further number of bytes.
func (w *modelWriter) bytes(further int) []byte {
	model := wire.Model(w.domains)
	model.Open(wire.ModelGraph, len(w.graph)+further)
	return append(model, w.graph...)
}

func describe(name string, v Value) wire.Message {
	dims := make([]any, len(v.Shape()))
	for axis, dim := range v.Shape() {
		if dims[axis] = dim.size; dim.isFree() {
			dims[axis] = dim.name
		}
	}
	return wire.Info(name, int(v.node.kind), dims)
}
