// Package kernels holds polyview's own ONNX Runtime operators, for x86 CPUs with AVX2 or more.
//
// Each stands in for a group of standard operators, which package graphs defines and
// which other devices run. No result depends on the number of threads, and no row of a
// forward pass on the other rows of its batch.
//
// The operators are Go, and run on ONNX Runtime's own threads, so they share its pool and its
// treatment of denormal numbers. Their inner loops are in internal/loops. C only registers them.
package kernels
