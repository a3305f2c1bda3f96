package cudakernels

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/polyview/polyview/graphs/wire"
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
	var r wire.Reader
	m := model{types: map[string]string{}}
	for opset := range r.All(encoded, wire.ModelOpset) {
		if isDefaultDomain(r.Text(opset.Content, wire.OpsetDomain)) {
			m.opset = r.Last(opset.Content, wire.OpsetVersion).Integer
		}
	}
	graph := r.Last(encoded, wire.ModelGraph).Content
	for field := range r.Fields(graph) {
		switch content := field.Content; field.Number {
		case wire.GraphNode:
			m.nodes = append(m.nodes, parseNode(&r, content))
		case wire.GraphInitializer:
			m.setType(r.Text(content, wire.TensorName), r.Last(content, wire.TensorType).Integer)
		case wire.GraphInput, wire.GraphOutput, wire.GraphValue:
			m.setType(r.Text(content, wire.InfoName), r.Last(content, wire.InfoType, wire.TypeTensor, wire.TypeElement).Integer)
		default:
		}
	}
	if graph == nil {
		r.Fail(errors.New("it has no graph"))
	}
	return m, r.Err
}

func parseNode(r *wire.Reader, fields wire.Message) node {
	n := node{r.Text(fields, wire.NodeName), r.Text(fields, wire.NodeOp), r.Texts(fields, wire.NodeInput), r.Texts(fields, wire.NodeOutput)}
	if domain := r.Text(fields, wire.NodeDomain); !isDefaultDomain(domain) {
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
