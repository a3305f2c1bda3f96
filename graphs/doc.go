// Package graphs builds computations and emits them as ONNX.
//
// A [Value] stands for a tensor that a graph will compute. Its methods add
// operators; nothing runs until [Target.Compile] has turned the wanted values into a
// [Program] and a session has opened it. [Gradients] differentiates a value,
// [AdamW] turns gradients into updates, and [Dropout] draws reproducible masks,
// so a training step is a graph like any other. [Export] gives a model that runs without polyview.
//
// Shapes are checked as the graph is built. A mismatch is a programming error
// and panics, naming the operator.
package graphs
