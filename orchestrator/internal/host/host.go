// Package host is the machine that a job runs on, and the job's line to its user.
package host

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// Host is a job's options, ready for use.
type Host struct {
	settings.Options
	// Runtime has the CPU until SelectDevice has chosen.
	Runtime runtime.Options
}

// New returns a host that has loaded nothing yet.
func New(options settings.Options) Host {
	settings.Of(&options).FillEmpty()
	return Host{Options: options, Runtime: runtime.Options{Threads: options.Threads}}
}

// SelectDevice loads ONNX Runtime, and says where models will run.
func (h Host) SelectDevice(ctx context.Context) (Host, error) {
	name := h.Device
	if h.Precision == graphs.INT8 {
		if strings.HasPrefix(name, "cuda") {
			return h, settings.UsageError("--precision int8 is for the CPU; on CUDA, use fp16")
		}
		name = "cpu"
	}
	device, description, err := runtime.Select(ctx, name, h.Notify)
	if err != nil {
		return h, err
	}
	h.Say("device: %s", description)
	h.Runtime.Device = device
	return h, nil
}

// Quiet returns a host that tells the user nothing.
func (h Host) Quiet() Host {
	h.Notify, h.Progress = nil, nil
	return h
}

// AskedPrecision is empty if the choice is the job's.
func (h Host) AskedPrecision() graphs.Precision {
	if h.Precision == graphs.AutoPrecision {
		return ""
	}
	return h.Precision
}

// FastPrecision is the one below float32 that frozen models can run in on the device.
func (h Host) FastPrecision() graphs.Precision {
	if h.Runtime.Device.CUDA {
		return graphs.FP16
	}
	return graphs.INT8
}

// StoreDir returns the folder of the soft-label store.
func (h Host) StoreDir() (string, error) {
	if h.Store != "" {
		return h.Store, nil
	}
	cache, err := runtime.CacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder with --store", err)
	}
	return filepath.Join(cache, "store"), nil
}

// Say sends the user a message.
func (h Host) Say(format string, arguments ...any) {
	if h.Notify != nil {
		h.Notify(fmt.Sprintf(format, arguments...))
	}
}

// Stage announces a stage, and returns the function that counts its work.
func (h Host) Stage(name string, sentences int) (advance func(int)) {
	return h.StageFrom(name, "sentences", 0, sentences)
}

// StageFrom is Stage for any unit, and for work of which an earlier run did some.
func (h Host) StageFrom(name, unit string, done, total int) (advance func(int)) {
	state := settings.Progress{Stage: name, Unit: unit, Done: int64(done), Total: int64(total)}
	var counting sync.Mutex
	advance = func(more int) {
		counting.Lock()
		defer counting.Unlock()
		state.Done += int64(more)
		if h.Progress != nil {
			h.Progress(state)
		}
	}
	advance(0)
	return advance
}

// Fetch finds a model's folder, and downloads it if need be.
func (h Host) Fetch(ctx context.Context, model string) (hub.Snapshot, error) {
	return hub.Resolve(ctx, model, func(file string, done, total int64) {
		if h.Progress != nil {
			h.Progress(settings.Progress{Stage: "downloading " + model + "/" + file, Unit: "bytes", Done: done, Total: total})
		}
	})
}

// Open reads a model's configuration and tokenizer.
func (h Host) Open(ctx context.Context, model string) (*checkpoint.Checkpoint, error) {
	snapshot, err := h.Fetch(ctx, model)
	if err != nil {
		return nil, err
	}
	return checkpoint.OpenSnapshot(model, snapshot)
}
