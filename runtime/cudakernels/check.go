// Package cudakernels tells tests, without a GPU, which nodes of an ONNX model have no kernel in
// ONNX Runtime's CUDA provider. Such a node would run on the CPU, with copies each way.
//
// It knows what the provider registers, not what a kernel refuses as it runs.
package cudakernels

import (
	"fmt"
	"slices"
	"strings"
)

// Check returns a message for each node of a serialized model that has no CUDA kernel. The model
// must give the element type of every value, as an input, output, initializer or value_info.
func Check(onnxModel []byte) []string {
	m, err := parseModel(onnxModel)
	if err != nil {
		return []string{"not an ONNX model: " + err.Error()}
	}
	known := loadTable()
	if m.opset != known.opset {
		return []string{fmt.Sprintf("the model has opset %d, and the table of kernels is for opset %d", m.opset, known.opset)}
	}
	var problems []string
	for _, n := range m.nodes {
		if problem := checkNode(n, m.types, known.kernels[n.operator]); problem != "" {
			problems = append(problems, fmt.Sprintf("%s node %q: %s", n.operator, n.name, problem))
		}
	}
	return problems
}

func checkNode(n node, types map[string]string, kernels []kernel) string {
	if len(kernels) == 0 {
		return "no CUDA kernel for this operator"
	}
	for _, value := range slices.Concat(n.inputs, n.outputs) {
		if value != "" && types[value] == "" {
			return fmt.Sprintf("value %q has no element type", value)
		}
	}
	inputs, outputs := typesOf(n.inputs, types), typesOf(n.outputs, types)
	if slices.ContainsFunc(kernels, func(k kernel) bool { return k.accepts(inputs, outputs) }) {
		return ""
	}
	return fmt.Sprintf("no CUDA kernel for (%s) -> (%s)", strings.Join(inputs, ", "), strings.Join(outputs, ", "))
}

// typesOf gives "" for an optional value that is left out.
func typesOf(values []string, types map[string]string) []string {
	found := make([]string, len(values))
	for i, value := range values {
		found[i] = types[value]
	}
	return found
}
