// Package orttraining is the engine that trains through ONNX Runtime's training API. It writes
// the files that the API takes, and drives it in a second library, beside the one that runs frozen models.
package orttraining

// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/capi"
)

// LibraryVariable is the environment variable that names a build of ONNX Runtime with the training API.
const LibraryVariable = "POLYVIEW_ORT_TRAINING_LIB"

// There is nothing to fetch: Microsoft's training wheels export only their Python module.
const remedy = "set " + LibraryVariable + " to the shared library of ONNX Runtime 1.19.2 with training enabled " +
	"(see docs/engines.md), or use --engine session"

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

func load() (path, release string, err error) {
	named := os.Getenv(LibraryVariable)
	if named == "" {
		return "", "", errors.New("it needs a library that polyview can't fetch")
	}
	// A bare name would find the default library, whose soname may be the same.
	path, err = filepath.Abs(named)
	if err != nil {
		return "", "", err
	}
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", "", err
	}
	symbol, err := capi.Open(path)
	if err != nil {
		return "", "", err
	}
	entry := symbol("OrtGetApiBase")
	if entry == nil {
		return "", "", fmt.Errorf("%s does not export ONNX Runtime's C API", path)
	}
	release = C.GoString(C.ot_attach(entry))
	if release == "" {
		return "", "", fmt.Errorf("%s has no training API of version 1.19", path)
	}
	if err := check(C.ot_start()); err != nil {
		return "", "", err
	}
	return path, release, nil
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
