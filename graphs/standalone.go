package graphs

import (
	"bytes"
	"io"
	"strconv"

	"github.com/polyview/polyview/graphs/wire"
)

const (
	// InlineLimit is the most bytes of weights that one ONNX file takes. A protobuf message
	// ends at 2 GiB, and the graph needs room too.
	InlineLimit = 2<<30 - 64<<20
	// Smaller tensors stay with the graph, since shape inference reads some of them.
	smallestWeight = 1024
	// pageSize aligns external data, so that a runtime can map it.
	pageSize = 4096
)

// Standalone is an ONNX model that holds its weights and has only standard operators.
type Standalone struct {
	model   *modelWriter
	weights []exportedWeight
	size    int // of the weights, in bytes
}

type exportedWeight struct {
	header   wire.Message
	elements []byte
}

// Export emits the operators that the outputs need, for any runtime and device. It is for inference only.
func Export(inputs []Value, outputs ...Output) Standalone {
	target := Target{standard: true, Saturates: true}
	s := Standalone{model: newModelWriter(target, outputs)}
	for _, input := range inputs {
		s.model.addInput(input)
	}
	nodes := s.model.nodes()
	elements, err := target.elements(withElements(nodes))
	if err != nil {
		panic("graphs: an exported model's weights must be loaded first: " + err.Error())
	}
	for _, n := range nodes {
		switch n.op {
		case opInput:
		case opConstant, opParameter, opResident:
			if tensor := elements[n]; len(tensor.Bytes) < smallestWeight {
				s.model.addConstant(n, tensor)
			} else {
				s.weights = append(s.weights, exportedWeight{s.model.tensorHeader(n, tensor), tensor.Bytes})
				s.size += len(tensor.Bytes)
			}
		default:
			s.model.addOperator(n)
		}
	}
	return s
}

// Files returns the content of the model's file, by its name. Weights of more than limit
// bytes are external data, in a second file whose name ends in _data.
func (s Standalone) Files(name string, limit int) map[string]io.Reader {
	var initializers, data parts
	dataName := name + "_data"
	for _, weight := range s.weights {
		tensor, inline := wire.Message(bytes.Clone(weight.header)), weight.elements
		if s.size > limit {
			data.add(make([]byte, -data.size&(pageSize-1)))
			tensor.Nest(wire.TensorExternal, wire.Entry("location", dataName))
			tensor.Nest(wire.TensorExternal, wire.Entry("offset", strconv.Itoa(data.size)))
			tensor.Nest(wire.TensorExternal, wire.Entry("length", strconv.Itoa(len(weight.elements))))
			tensor.Integer(wire.TensorLocation, wire.LocationExternal)
			data.add(weight.elements)
			inline = nil
		} else {
			tensor.Open(wire.TensorBytes, len(inline))
		}
		var opening wire.Message
		opening.Open(wire.GraphInitializer, len(tensor)+len(inline))
		initializers.add(append(opening, tensor...))
		initializers.add(inline)
	}
	graph := bytes.NewReader(s.model.bytes(initializers.size))
	files := map[string]io.Reader{name: io.MultiReader(graph, io.MultiReader(initializers.readers...))}
	if data.size > 0 {
		files[dataName] = io.MultiReader(data.readers...)
	}
	return files
}

// parts joins byte slices without copying them.
type parts struct {
	readers []io.Reader
	size    int
}

func (p *parts) add(part []byte) {
	p.readers, p.size = append(p.readers, bytes.NewReader(part)), p.size+len(part)
}
