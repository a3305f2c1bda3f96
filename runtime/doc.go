// Package runtime finds and loads ONNX Runtime, and runs compiled graphs on it.
// It is the only importer of the ONNX Runtime binding.
package runtime
