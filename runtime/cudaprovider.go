package runtime

import (
	"context"
	"strconv"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/runtime/capi"
)

// defaultStream is cudaStreamLegacy, the handle of the one stream that every GPU has from the start.
const defaultStream = "1"

// appendProvider makes a session run on the device, which Select must have returned.
func (o Options) appendProvider(settings *ort.SessionOptions) error {
	if !o.Device.CUDA {
		return nil
	}
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = provider.Destroy() }()
	options := map[string]string{"device_id": strconv.Itoa(o.Device.Index), "use_tf32": "0"} // whose default is 1
	if o.TensorFloat {
		options["use_tf32"] = "1"
	}
	if o.inOrder {
		options["user_compute_stream"] = defaultStream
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
