// Package runtimetest runs graphs in tests, on the real ONNX Runtime.
package runtimetest

import (
	"strconv"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/kernels"
)

// Function opens a session on two threads for the length of the test. The function that
// it returns runs it, and gives the elements of each value.
func Function(t testing.TB, values ...graphs.Value) func(inputs graphs.Tensors) [][]float32 {
	t.Helper()
	return FunctionWith(t, runtime.Options{Threads: 2}, values...)
}

// FunctionWith is Function with the given options.
func FunctionWith(t testing.TB, options runtime.Options, values ...graphs.Value) func(inputs graphs.Tensors) [][]float32 {
	t.Helper()
	outputs := make([]graphs.Output, len(values))
	for i, value := range values {
		outputs[i] = graphs.Output{Name: "output" + strconv.Itoa(i), Value: value}
	}
	session, err := runtime.Open(t.Context(), options.Target().Compile(outputs...), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return func(inputs graphs.Tensors) [][]float32 {
		t.Helper()
		results, err := session.Run(inputs)
		if err != nil {
			t.Fatal(err)
		}
		elements := make([][]float32, len(outputs))
		for i, output := range outputs {
			elements[i] = results[output.Name].Floats()
		}
		return elements
	}
}

// EachSet runs a subtest on two threads for each instruction set that this CPU has. It fails
// unless every operator takes that set, so no test of theirs can pass on the standard ones.
func EachSet(t *testing.T, test func(t *testing.T, options runtime.Options)) {
	t.Helper()
	for _, set := range kernels.Sets() {
		t.Run(set, func(t *testing.T) {
			options := runtime.Options{Threads: 2, Kernels: set}
			if chosen, err := options.InstructionSet(); chosen != set {
				t.Fatalf("the operators took %q, error %v", chosen, err)
			}
			test(t, options)
		})
	}
}

// Gradients returns the gradient of each parameter of loss, in the order of graphs.Gradients.
func Gradients(loss graphs.Value) (parameters, gradients []graphs.Value) {
	for _, gradient := range graphs.Gradients(loss) {
		parameters, gradients = append(parameters, gradient.Parameter), append(gradients, gradient.Value)
	}
	return parameters, gradients
}
