"""Reads the CUDA provider's kernels out of ONNX Runtime's GPU build."""
