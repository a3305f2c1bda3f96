// Package orttraining is the engine that trains through ONNX Runtime's training API. It writes
// the files that the API takes, and drives it in a second library, beside the one that runs frozen models.
package orttraining

// #include "api.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/capi"
	"github.com/polyview/polyview/runtime/install"
)

// LibraryVariable is the environment variable that names a build of ONNX Runtime with the training API, in place of the one that Install fetches.
const LibraryVariable = "POLYVIEW_ORT_TRAINING_LIB"

const remedy = "otherwise set " + LibraryVariable + " to a library of your own with the training API (docs/engines.md), or use --engine session"

// Install fetches the library, unless it is in the user's cache or they name their own. If notify is not nil, it is told of the download.
func Install(ctx context.Context, notify func(string)) error {
	if os.Getenv(LibraryVariable) != "" {
		return nil
	}
	if err := install.FetchTrainingModule(ctx, notify); err != nil {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	return nil
}

var loaded struct {
	sync.Mutex
	path, release string
}

// Select loads the library, once for the process, checks that it can use the device, and describes both.
func Select(device runtime.Device) (description string, err error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.path == "" {
		loaded.path, loaded.release, err = load()
		if err != nil {
			return "", fmt.Errorf("--engine ort-training: %w; %s", err, remedy)
		}
	}
	if err := check(C.ot_try_device(cudaDevice(device))); err != nil {
		return "", fmt.Errorf("%s can't train on %s; name a build with the CUDA provider in %s, or use --engine session: %w",
			loaded.path, device, LibraryVariable, err)
	}
	return fmt.Sprintf("training API of ONNX Runtime %s on %s: %s", loaded.release, device, loaded.path), nil
}

// load asks the library for its release, and for the tables of our version, before any other call.
func load() (path, release string, err error) {
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", "", err
	}
	open := openPinned
	if os.Getenv(LibraryVariable) != "" {
		open = openOwn
	}
	path, base, err := open()
	if err != nil {
		return "", "", err
	}
	release = C.GoString(C.ot_release(base))
	if !C.ot_attach(base) {
		return "", "", fmt.Errorf("%s is ONNX Runtime %s, and has no training API of version 1.19", path, release)
	}
	if err := check(C.ot_start()); err != nil {
		return "", "", err
	}
	return path, release, nil
}

// openPinned loads the module from Microsoft's wheel, and returns its OrtApiBase.
func openPinned() (path string, base unsafe.Pointer, err error) {
	path, err = install.TrainingModule()
	if err != nil {
		return "", nil, err
	}
	symbol, err := capi.Open(path)
	if err != nil {
		return "", nil, err
	}
	base = unsafe.Add(symbol(install.TrainingSymbol), install.TrainingAPIOffset)
	if release := C.GoString(C.ot_release(base)); release != install.TrainingVersion {
		return "", nil, fmt.Errorf("%s is ONNX Runtime %q, not %s", path, release, install.TrainingVersion)
	}
	return path, base, nil
}

func openOwn() (path string, base unsafe.Pointer, err error) {
	// A bare name would find the default library, whose soname may be the same.
	path, err = filepath.Abs(os.Getenv(LibraryVariable))
	if err != nil {
		return "", nil, err
	}
	symbol, err := capi.Open(path)
	if err != nil {
		return "", nil, err
	}
	entry := symbol("OrtGetApiBase")
	if entry == nil {
		return "", nil, fmt.Errorf("%s does not export ONNX Runtime's C API", path)
	}
	return path, C.ot_base(entry), nil
}

// check turns a status into an error of one line, and releases it.
func check(status C.Status) error {
	if status == nil {
		return nil
	}
	defer C.ot_release_status(status)
	return errors.New(strings.Join(strings.Fields(C.GoString(C.ot_message(status))), " "))
}

func text(s string) *C.char { return (*C.char)(capi.Text(s)) }

func cudaDevice(device runtime.Device) *C.char {
	if !device.CUDA {
		return text("")
	}
	return text(strconv.Itoa(device.Index))
}
