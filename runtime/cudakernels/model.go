package cudakernels

import (
	"cmp"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers from onnx.proto.
const (
	modelGraph, modelOpset    = 7, 8
	opsetDomain, opsetVersion = 1, 2

	graphNode, graphInitializer, graphInput, graphOutput, graphValueInfo = 1, 5, 11, 12, 13
	nodeInput, nodeOutput, nodeName, nodeOp, nodeDomain                  = 1, 2, 3, 4, 7

	tensorType, tensorName                      = 2, 8
	infoName, infoType, typeTensor, typeElement = 1, 2, 1, 1
)

// elementTypes names the values of TensorProto.DataType as the table does.
var elementTypes = map[int]string{
	1: "float", 2: "uint8", 3: "int8", 6: "int32", 7: "int64", 9: "bool", 10: "float16", 11: "double", 16: "bfloat16",
}

type model struct {
	opset int // of the default domain
	nodes []node
	types map[string]string // element types, by value
}

type node struct {
	name            string
	operator        string // after its domain, if that is not the default
	inputs, outputs []string
}

func parseModel(encoded []byte) (model, error) {
	var r reader
	root := r.read(encoded)
	m := model{types: map[string]string{}}
	for _, encoded := range root.nested[modelOpset] {
		if opset := r.read(encoded); isDefaultDomain(opset.text(opsetDomain)) {
			m.opset = opset.integers[opsetVersion]
		}
	}
	graph := r.child(root, modelGraph)
	for _, encoded := range graph.nested[graphNode] {
		m.nodes = append(m.nodes, parseNode(r.read(encoded)))
	}
	for _, encoded := range graph.nested[graphInitializer] {
		tensor := r.read(encoded)
		m.setType(tensor.text(tensorName), tensor.integers[tensorType])
	}
	for _, field := range []protowire.Number{graphInput, graphOutput, graphValueInfo} {
		for _, encoded := range graph.nested[field] {
			info := r.read(encoded)
			m.setType(info.text(infoName), r.child(r.child(info, infoType), typeTensor).integers[typeElement])
		}
	}
	if r.err == nil && root.nested[modelGraph] == nil {
		r.err = errors.New("it has no graph")
	}
	return m, r.err
}

func parseNode(fields message) node {
	n := node{fields.text(nodeName), fields.text(nodeOp), fields.texts(nodeInput), fields.texts(nodeOutput)}
	if domain := fields.text(nodeDomain); !isDefaultDomain(domain) {
		n.operator = domain + "." + n.operator
	}
	return n
}

func (m model) setType(value string, code int) {
	if value != "" && code != 0 {
		m.types[value] = cmp.Or(elementTypes[code], fmt.Sprintf("type %d", code))
	}
}

func isDefaultDomain(domain string) bool { return domain == "" || domain == "ai.onnx" }
