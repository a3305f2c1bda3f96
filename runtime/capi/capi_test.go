package capi

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// The compiler checks our declarations against the header that the binding ships.
func TestDeclarationsMatchTheHeader(t *testing.T) {
	binding, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/yalue/onnxruntime_go").Output()
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	source.WriteString("#include <onnxruntime_c_api.h>\n#include \"../kernels/custom_op.h\"\n")
	for name, place := range places {
		fmt.Fprintf(&source, "_Static_assert(offsetof(OrtApi, %s) == %d * sizeof(void *), \"%[1]s\");\n", name, place)
	}
	for ours, theirs := range map[string]string{
		"name": "GetName", "provider": "GetExecutionProviderType", "input_type": "GetInputType", "input_count": "GetInputTypeCount",
		"output_type": "GetOutputType", "output_count": "GetOutputTypeCount", "destroy_kernel": "KernelDestroy",
		"input_characteristic": "GetInputCharacteristic", "output_characteristic": "GetOutputCharacteristic",
		"input_memory": "GetInputMemoryType", "create_kernel_v2": "CreateKernelV2", "compute_v2": "KernelComputeV2",
		"end_version": "GetEndVersion",
	} {
		fmt.Fprintf(&source, "_Static_assert(offsetof(CustomOp, %s) == offsetof(OrtCustomOp, %s), \"%[2]s\");\n", ours, theirs)
	}
	compile := exec.Command("cc", "-fsyntax-only", "-I", strings.TrimSpace(string(binding)), "-x", "c", "-")
	compile.Stdin = strings.NewReader(source.String())
	if output, err := compile.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
