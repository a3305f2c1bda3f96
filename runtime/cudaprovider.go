package runtime

import (
	"context"
	"strconv"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/runtime/capi"
)

// appendProvider makes a session run on d, which Select must have returned.
func (d Device) appendProvider(settings *ort.SessionOptions, tensorFloat bool) error {
	if !d.CUDA {
		return nil
	}
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = provider.Destroy() }()
	options := map[string]string{"device_id": strconv.Itoa(d.Index), "use_tf32": "0"} // whose default is 1
	if tensorFloat {
		options["use_tf32"] = "1"
	}
	if err := provider.Update(options); err != nil {
		return err
	}
	return settings.AppendExecutionProviderCUDA(provider)
}

// startProvider is a variable so that tests can do without a GPU.
var startProvider = func(ctx context.Context, library Library, device Device) error {
	if err := preloadNVIDIA(library); err != nil {
		return err
	}
	return firstContact(ctx, Options{Device: device, Threads: 1})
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
