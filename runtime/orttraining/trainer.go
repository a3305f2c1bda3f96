package orttraining

// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"unsafe"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/scratch"
)

// Trainer takes training steps. The library has the weights; Fetch copies them back.
type Trainer struct {
	artifacts  graphs.Artifacts
	options    runtime.Options
	checkpoint C.Checkpoint
	session    C.Session
}

// Open starts a training session. Of the options it takes the device and the threads.
func Open(artifacts graphs.Artifacts, options runtime.Options) (*Trainer, error) {
	trained := 0
	for _, slot := range artifacts.Slots {
		trained += len(slot.Weight.Floats())
	}
	if err := CheckSize(trained); err != nil {
		return nil, err
	}
	if _, err := Select(options.Device); err != nil {
		return nil, err
	}
	t := &Trainer{artifacts: artifacts, options: options}
	if err := t.start(firstCheckpoint(artifacts)); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// start replaces the session. The API takes moments and the count of steps only from a checkpoint.
func (t *Trainer) start(from checkpoint) error {
	t.release()
	return inScratch(func(dir string) error {
		if err := writeFiles(dir, t.artifacts, from); err != nil {
			return err
		}
		path := func(name string) *C.char { return text(filepath.Join(dir, name)) }
		var state C.Checkpoint
		var session C.Session
		defer func() { t.checkpoint, t.session = state, session }()
		// A process's first session sets the denormal mode of the thread that opens it.
		return runtime.WithoutDenormals(func() error {
			return check(C.ot_open(path(checkpointFile), path(trainingFile), path(optimizerFile),
				C.int(t.options.Cores()), cudaDevice(t.options.Device), &state, &session))
		})
	})
}

func inScratch(work func(dir string) error) error {
	if err := scratch.In(os.TempDir(), work); err != nil {
		return fmt.Errorf("the training API's files, in the temporary folder: %w", err)
	}
	return nil
}

// Step trains on a batch and returns its loss. schedule is the step's share of the peak
// learning rates; the library counts the steps itself.
func (t *Trainer) Step(inputs graphs.Tensors, _ int, schedule float64) (float64, error) {
	var pinner goruntime.Pinner
	defer pinner.Unpin()
	values := make([]C.Value, len(t.artifacts.Training.Inputs))
	for i, name := range t.artifacts.Training.Inputs {
		tensor, given := inputs[name]
		if name == graphs.ScheduleInput {
			tensor = graphs.Vector(float32(schedule))
		} else if !given {
			return 0, fmt.Errorf("the input %s is missing", name)
		}
		if err := wrap(tensor, &pinner, &values[i]); err != nil {
			return 0, err
		}
		defer C.ot_release_value(values[i])
	}

	var outputs [2]C.float
	err := runtime.WithoutDenormals(func() error {
		if err := check(C.ot_train_step(t.session, unsafe.SliceData(values), C.size_t(len(values)), &outputs[0])); err != nil {
			return err
		}
		if finite := outputs[1] > 0; !finite {
			return runtime.ErrNotFinite
		}
		return check(C.ot_optimizer_step(t.session, C.float(t.artifacts.Rate*schedule)))
	})
	if err != nil {
		return 0, err
	}
	return float64(outputs[0]), nil
}

func wrap(tensor graphs.Tensor, pinner *goruntime.Pinner, value *C.Value) error {
	dims := graphs.Convert[C.int64_t](tensor.Dims)
	data := unsafe.Pointer(unsafe.SliceData(tensor.Bytes))
	pinner.Pin(data)
	return check(C.ot_wrap(data, C.size_t(len(tensor.Bytes)), unsafe.SliceData(dims), C.size_t(len(dims)), C.int(tensor.Type), value))
}

func (t *Trainer) readParameter(name string, into graphs.Tensor) error {
	return check(C.ot_read_parameter(t.checkpoint, text(name), unsafe.Pointer(unsafe.SliceData(into.Bytes)), C.size_t(len(into.Bytes))))
}

func (t *Trainer) saveCheckpoint(path string) error {
	return check(C.ot_save(t.checkpoint, text(path)))
}

func (t *Trainer) release() {
	C.ot_close(t.checkpoint, t.session)
	t.checkpoint, t.session = nil, nil
}

// Close frees the session, the weights and the optimizer's state.
func (t *Trainer) Close() error {
	t.release()
	return nil
}
