package cudakernels

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/polyview/polyview/graphs/wire"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

func nest(field protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), slices.Concat(parts...))
}

func integer(field protowire.Number, number int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), uint64(number))
}

// oneNode encodes a model whose values are named after their types. Lists are separated by commas.
func oneNode(opset int, operator, inputs, outputs string) []byte {
	encoded := nest(wire.NodeName, []byte("n"))
	if domain, name, ok := strings.Cut(operator, ":"); ok {
		encoded, operator = append(encoded, nest(wire.NodeDomain, []byte(domain))...), name
	}
	for field, values := range map[protowire.Number]string{wire.NodeInput: inputs, wire.NodeOutput: outputs} {
		for value := range strings.SplitSeq(values, ",") {
			encoded = append(encoded, nest(field, []byte(value))...)
		}
	}
	graph := nest(wire.GraphNode, encoded, nest(wire.NodeOp, []byte(operator)))
	for code, name := range elementTypes {
		kind := nest(wire.InfoType, nest(wire.TypeTensor, integer(wire.TypeElement, code)))
		graph = append(graph, nest(wire.GraphValue, nest(wire.InfoName, []byte(name)), kind)...)
	}
	return slices.Concat(nest(wire.ModelGraph, graph), nest(wire.ModelOpset, integer(wire.OpsetVersion, opset)))
}

func TestANodeIsMatchedByOperatorAndTypes(t *testing.T) {
	for _, c := range []struct{ operator, inputs, outputs, want string }{
		{"Add", "float,float", "float", ""},
		{"Add", "float,int64", "float", "no CUDA kernel for (float, int64) -> (float)"},
		{"Add", "float,float,float", "float", "no CUDA kernel for ("},
		{"Concat", "int64,int64,int64", "int64", ""},
		{"Split", "float,int64", "float,float,float", ""},
		{"Pad", "float,int64,,int64", "float", ""},
		{"Pad", "int64,int64", "int64", "no CUDA kernel for ("},
		{"Reshape", "float,int32", "float", "no CUDA kernel for ("},
		{"ReduceProd", "int32", "int32", ""},
		{"ReduceProd", "int64", "int64", "no CUDA kernel for ("},
		{"LayerNormalization", "float16,float16,float16", "float16,float,float", ""},
		{"QuantizeLinear", "float16,float16,int8", "int8", ""}, // not the operator's first line
		{"Less", "float,float", "float", "no CUDA kernel for ("},
		{"Det", "float", "float", "no CUDA kernel for this operator"},
		{"com.microsoft:Gelu", "float", "float", "no CUDA kernel for this operator"},
		{"Exp", "float", "unlisted", `value "unlisted" has no element type`},
	} {
		got := Check(oneNode(20, c.operator, c.inputs, c.outputs))
		if c.want == "" && got != nil || c.want != "" && (len(got) != 1 || !strings.Contains(got[0], c.want)) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestTypesComeFromInputsOutputsAndInitializers(t *testing.T) {
	sum := graphs.Input("x", graphs.Float32, graphs.Fixed(2)).Add(graphs.Constant(graphs.Vector[float32](1, 2)))
	if problems := Check(graphs.Target{}.Compile(graphs.Output{Name: "sum", Value: sum}).ONNX); problems != nil {
		t.Error(problems)
	}
}

func TestAModelThatCannotBeCheckedIsAProblem(t *testing.T) {
	whole := oneNode(20, "Exp", "float", "float")
	for want, encoded := range map[string][]byte{
		"opset 18": oneNode(18, "Exp", "float", "float"), "not an ONNX model": whole[:20], "no graph": nil,
	} {
		if got := Check(encoded); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestTheTableIsOfThePinnedRelease(t *testing.T) {
	if !strings.Contains(tableText, "onnxruntime-gpu "+runtime.Version+".\n") {
		t.Errorf("kernels.txt is not of %s; its first lines say how to regenerate it", runtime.Version)
	}
}
