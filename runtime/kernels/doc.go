// Package kernels holds polyview's own ONNX Runtime operators, for CPUs with AVX-512 and VNNI.
//
// Each stands in for a group of standard operators, which package graphs defines and
// which other devices run. No result depends on the number of threads, and no row of a
// forward pass on the other rows of its batch.
package kernels
