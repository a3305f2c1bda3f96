package graphs

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	irVersion = 9
	opset     = 20 // the first with Gelu
)

// Field numbers from onnx.proto.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset = 1, 2, 7, 8
	opsetDomain, opsetVersion                             = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput, graphValue = 1, 2, 5, 11, 12, 13
	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain          = 1, 2, 3, 4, 5, 7
	tensorDims, tensorType, tensorName, tensorBytes                             = 1, 2, 8, 9

	attributeName, attributeFloat, attributeInt, attributeString, attributeInts = 1, 2, 3, 4, 8
	attributeType                                                               = 20

	infoName, infoType, typeTensor, typeElement, typeShape = 1, 2, 1, 1, 2
	shapeDim, dimSize, dimName                             = 1, 1, 2
)

// The values of attributeType.
const holdsFloat, holdsInt, holdsString, holdsInts = 1, 2, 3, 7

// modelWriter serializes an ONNX model.
type modelWriter struct {
	target  Target
	names   map[Value]string
	domains map[string]int // the version of each set of operators in use
	graph   message
}

func (w *modelWriter) addInput(n *node)  { w.graph.nest(graphInput, w.describe(Value{node: n})) }
func (w *modelWriter) addOutput(v Value) { w.graph.nest(graphOutput, w.describe(v)) }

func (w *modelWriter) addConstant(n *node, elements Tensor) {
	var tensor message
	for _, size := range elements.Dims {
		tensor.integer(tensorDims, size)
	}
	tensor.integer(tensorType, int(n.kind))
	tensor.text(tensorName, w.names[Value{node: n}])
	tensor.nest(tensorBytes, elements.Bytes)
	w.graph.nest(graphInitializer, tensor)
}

func (w *modelWriter) addOperator(n *node) {
	var encoded message
	for _, input := range w.target.emittedInputs(n) {
		encoded.text(nodeInput, w.names[input])
	}
	for output := range n.shapes {
		encoded.text(nodeOutput, w.names[Value{n, output}])
	}
	encoded.text(nodeName, w.names[Value{node: n}])
	encoded.text(nodeOp, n.op)
	if n.domain != "" {
		encoded.text(nodeDomain, n.domain)
		w.domains[n.domain] = 1
	}
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		encoded.nest(nodeAttribute, attribute(name, n.attributes[name]))
	}
	w.graph.nest(graphNode, encoded)
}

func (w *modelWriter) bytes() []byte {
	var model message
	w.graph.text(graphName, "polyview")
	model.integer(modelIRVersion, irVersion)
	model.text(modelProducer, "polyview")
	model.nest(modelGraph, w.graph)
	for _, domain := range slices.Sorted(maps.Keys(w.domains)) {
		var operators message
		operators.text(opsetDomain, domain)
		operators.integer(opsetVersion, w.domains[domain])
		model.nest(modelOpset, operators)
	}
	return model
}

func (w *modelWriter) describe(v Value) message {
	var shape message
	for _, dim := range v.Shape() {
		var encoded message
		if dim.isFree() {
			encoded.text(dimName, dim.name)
		} else {
			encoded.integer(dimSize, dim.size)
		}
		shape.nest(shapeDim, encoded)
	}
	var tensor message
	tensor.nest(typeShape, shape)
	return w.typeInfo(v, tensor)
}

// addTypes states the element type of a standard operator's results, by which its kernel can be looked up.
func (w *modelWriter) addTypes(n *node, described []Value) {
	for output := range n.shapes {
		if value := (Value{n, output}); n.domain == "" && !slices.Contains(described, value) {
			w.graph.nest(graphValue, w.typeInfo(value, nil))
		}
	}
}

func (w *modelWriter) typeInfo(v Value, tensor message) message {
	var info, kind message
	tensor.integer(typeElement, int(v.node.kind))
	kind.nest(typeTensor, tensor)
	info.text(infoName, w.names[v])
	info.nest(infoType, kind)
	return info
}

func attribute(name string, setting any) message {
	var encoded message
	encoded.text(attributeName, name)
	switch setting := setting.(type) {
	case float32:
		encoded.integer(attributeType, holdsFloat)
		encoded.float(attributeFloat, setting)
	case int:
		encoded.integer(attributeType, holdsInt)
		encoded.integer(attributeInt, setting)
	case string:
		encoded.integer(attributeType, holdsString)
		encoded.text(attributeString, setting)
	case []int:
		encoded.integer(attributeType, holdsInts)
		for _, element := range setting {
			encoded.integer(attributeInts, element)
		}
	default:
		panic(fmt.Sprintf("graphs: attribute %s has type %T", name, setting))
	}
	return encoded
}

// message is a protobuf message that fields are appended to.
type message []byte

func (m *message) integer(field protowire.Number, number int) {
	*m = protowire.AppendVarint(protowire.AppendTag(*m, field, protowire.VarintType), uint64(number))
}

func (m *message) float(field protowire.Number, number float32) {
	*m = protowire.AppendFixed32(protowire.AppendTag(*m, field, protowire.Fixed32Type), math.Float32bits(number))
}

func (m *message) text(field protowire.Number, text string) { m.nest(field, message(text)) }

func (m *message) nest(field protowire.Number, inner message) {
	*m = protowire.AppendBytes(protowire.AppendTag(*m, field, protowire.BytesType), inner)
}
