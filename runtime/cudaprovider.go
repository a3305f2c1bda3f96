package runtime

import (
	"errors"
	"fmt"
	"strconv"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/capi"
)

// appendProvider makes a session run on d, which Select must have returned.
// With exact, matrix products keep float32's precision, instead of TF32's.
func (d Device) appendProvider(settings *ort.SessionOptions, exact bool) error {
	if !d.CUDA {
		return nil
	}
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = provider.Destroy() }()
	options := map[string]string{"device_id": strconv.Itoa(d.Index)}
	if exact {
		options["use_tf32"] = "0"
	}
	if err := provider.Update(options); err != nil {
		return err
	}
	return settings.AppendExecutionProviderCUDA(provider)
}

// startProvider is a variable so that tests can do without a GPU.
var startProvider = func(library Library, device Device) error {
	if err := preloadNVIDIA(library); err != nil {
		return err
	}
	return tryDevice(device)
}

// preloadNVIDIA opens those of NVIDIA's libraries that lie beside the library. The provider and cuDNN ask for
// them by bare name, and so get these, whatever the system's search path holds.
func preloadNVIDIA(library Library) error {
	for _, path := range library.NVIDIALibraries() {
		if _, err := capi.Open(path); err != nil {
			return err
		}
	}
	return nil
}

// tryDevice computes a square. The provider starts even on a GPU that it has no code for.
func tryDevice(device Device) error {
	settings, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer func() { _ = settings.Destroy() }()
	if err := errors.Join(settings.SetIntraOpNumThreads(1), device.appendProvider(settings, false)); err != nil {
		return err
	}
	x := graphs.Input("x", graphs.Float32, graphs.Fixed(1))
	program := graphs.Target{}.Compile(graphs.Output{Name: "square", Value: x.Mul(x)})
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(program.ONNX, program.Inputs, program.Outputs, settings)
	if err != nil {
		return err
	}
	defer func() { _ = session.Destroy() }()
	input, err := ort.NewTensor(ort.NewShape(1), []float32{3})
	if err != nil {
		return err
	}
	defer func() { _ = input.Destroy() }()
	output, err := ort.NewEmptyTensor[float32](ort.NewShape(1))
	if err != nil {
		return err
	}
	defer func() { _ = output.Destroy() }()
	if err := session.Run([]ort.Value{input}, []ort.Value{output}); err != nil {
		return err
	}
	if square := output.GetData()[0]; square != 9 {
		return fmt.Errorf("it computed 3 × 3 as %v", square)
	}
	return nil
}
