// Exports the C API that Microsoft's training wheel contains but hides. For tests and benchmarks only.

extern const char PyInit_onnxruntime_pybind11_state[];

// From the module's one exported symbol to its OrtApiBase, in the wheel that build.sh pins. It is the
// address that the module hands to a library of custom operators, as RegisterCustomOps's second argument.
enum { DISTANCE = 0x1027f70 };

const void *OrtGetApiBase(void) {
	const char *volatile entry = PyInit_onnxruntime_pybind11_state; // so that the linker is not asked to add
	return entry + DISTANCE;
}
