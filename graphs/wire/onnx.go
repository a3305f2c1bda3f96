package wire

import (
	"fmt"
	"maps"
	"slices"
)

// Field numbers from onnx.proto.
const (
	ModelGraph, ModelTraining, ModelFunction = 7, 20, 25
	ModelOpset, OpsetDomain, OpsetVersion    = 8, 1, 2
	TrainingStart, TrainingAlgorithm         = 1, 2
	FunctionNode, FunctionAttribute          = 7, 11

	GraphNode, GraphName, GraphInitializer, GraphInput, GraphOutput, GraphSparse = 1, 2, 5, 11, 12, 15
	NodeInput, NodeOutput, NodeName, NodeOp, NodeAttribute, NodeDomain           = 1, 2, 3, 4, 5, 7

	AttributeName, AttributeInt, AttributeTensor, AttributeGraph         = 1, 3, 5, 6
	AttributeTensors, AttributeGraphs, AttributeSparse, AttributeSparses = 10, 11, 22, 23

	TensorDims, TensorType, TensorName, TensorBytes, TensorExternal, TensorLocation = 1, 2, 8, 9, 13, 14
	EntryKey, EntryValue                                                            = 1, 2

	InfoName, InfoType, TypeTensor, TypeElement, TypeShape = 1, 2, 1, 1, 2
	TypeSequence, SequenceElement                          = 4, 1
	ShapeDim, DimSize, DimName                             = 1, 1, 2

	modelIRVersion, modelProducer                                 = 1, 2
	attributeFloat, attributeString, attributeInts, attributeType = 2, 4, 8, 20
)

// LocationExternal is the TensorLocation of a tensor whose elements are in another file.
const LocationExternal = 1

// The values of attributeType.
const holdsFloat, holdsInt, holdsString, holdsInts = 1, 2, 3, 7

const irVersion = 9

// Model returns a model without its graph. opsets has the version of each domain of operators.
func Model(opsets map[string]int) (model Message) {
	model.Integer(modelIRVersion, irVersion)
	model.Text(modelProducer, "polyview")
	for _, domain := range slices.Sorted(maps.Keys(opsets)) {
		var operators Message
		operators.Text(OpsetDomain, domain)
		operators.Integer(OpsetVersion, opsets[domain])
		model.Nest(ModelOpset, operators)
	}
	return model
}

// Node returns an operator, named after its first output. An attribute is an int, float32, string or []int.
func Node(op string, inputs, outputs []string, attributes map[string]any) (node Message) {
	for _, input := range inputs {
		node.Text(NodeInput, input)
	}
	for _, output := range outputs {
		node.Text(NodeOutput, output)
	}
	node.Text(NodeName, outputs[0])
	node.Text(NodeOp, op)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		node.Nest(NodeAttribute, attribute(name, attributes[name]))
	}
	return node
}

// Tensor returns a tensor without its elements.
func Tensor(name string, element int, dims ...int) (tensor Message) {
	for _, size := range dims {
		tensor.Integer(TensorDims, size)
	}
	tensor.Integer(TensorType, element)
	tensor.Text(TensorName, name)
	return tensor
}

// Entry returns a key with its value, as TensorExternal holds them.
func Entry(key, value string) (entry Message) {
	entry.Text(EntryKey, key)
	entry.Text(EntryValue, value)
	return entry
}

// Info describes a value. Each of dims is a length or the name of one; nil leaves the shape unknown.
func Info(name string, element int, dims []any) (info Message) {
	var shape, tensor, kind Message
	for _, dim := range dims {
		var encoded Message
		if size, fixed := dim.(int); fixed {
			encoded.Integer(DimSize, size)
		} else {
			encoded.Text(DimName, dim.(string))
		}
		shape.Nest(ShapeDim, encoded)
	}
	tensor.Integer(TypeElement, element)
	if dims != nil {
		tensor.Nest(TypeShape, shape)
	}
	kind.Nest(TypeTensor, tensor)
	info.Text(InfoName, name)
	info.Nest(InfoType, kind)
	return info
}

// SequenceInfo describes a sequence of tensors of any shapes.
func SequenceInfo(name string, element int) (info Message) {
	var tensor, member, sequence, kind Message
	tensor.Integer(TypeElement, element)
	member.Nest(TypeTensor, tensor)
	sequence.Nest(SequenceElement, member)
	kind.Nest(TypeSequence, sequence)
	info.Text(InfoName, name)
	info.Nest(InfoType, kind)
	return info
}

func attribute(name string, setting any) (encoded Message) {
	encoded.Text(AttributeName, name)
	switch setting := setting.(type) {
	case float32:
		encoded.Integer(attributeType, holdsFloat)
		encoded.Float(attributeFloat, setting)
	case int:
		encoded.Integer(attributeType, holdsInt)
		encoded.Integer(AttributeInt, setting)
	case string:
		encoded.Integer(attributeType, holdsString)
		encoded.Text(attributeString, setting)
	case []int:
		encoded.Integer(attributeType, holdsInts)
		for _, element := range setting {
			encoded.Integer(attributeInts, element)
		}
	default:
		panic(fmt.Sprintf("wire: attribute %s has type %T", name, setting))
	}
	return encoded
}
