package orchestrator

import (
	"context"
	"fmt"
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/runtime"
)

// Options are common to all jobs. The zero value is right for most uses.
type Options struct {
	// Device is auto, cpu, cuda or cuda:N; empty means auto.
	Device string
	// Precision is that of the dense layers. Empty or auto trains in int8 on a CPU that is fast at it, runs a
	// source below float32 if it agrees with float32 on the job's own words, and tags in float32.
	Precision graphs.Precision
	// Threads is the number of threads that a model runs on; zero takes all cores.
	Threads int
	// Decode chooses tags from distributions; empty means Viterbi.
	Decode task.Decoding
	// Store is the folder of the soft-label store; empty means one in the user's cache.
	Store string
	// Notify, if set, receives messages for the user.
	Notify func(message string)
	// Progress, if set, hears how far each long stage has come.
	Progress func(Progress)

	device runtime.Device // set by selectDevice
}

// Progress is the state of one stage of a job.
type Progress struct {
	Stage, Unit string
	// Total is negative if it is unknown.
	Done, Total int64
}

func (o Options) check(c *checks) {
	c.require(o.Threads >= 0 && o.Threads <= 1024, "--threads must be from 0 to 1024")
	oneOf(c, "--decode", o.Decode, "", task.Viterbi, task.Argmax)
	oneOf(c, "--precision", o.Precision, "", graphs.AutoPrecision, graphs.FP32, graphs.FP16, graphs.INT8)
	err := runtime.CheckDevice(o.Device)
	c.require(err == nil, "--device: %v", err)
}

// selectDevice loads ONNX Runtime, and says where models will run.
func (o *Options) selectDevice(ctx context.Context) (err error) {
	name := o.Device
	if o.Precision == graphs.INT8 {
		if strings.HasPrefix(name, "cuda") {
			return UsageError("--precision int8 is for the CPU; on CUDA, use fp16")
		}
		name = "cpu"
	}
	var description string
	if o.device, description, err = runtime.SelectNotifying(ctx, name, o.Notify); err == nil {
		o.notify("device: %s", description)
	}
	return err
}

// askedPrecision is empty if the choice is the job's.
func (o Options) askedPrecision() graphs.Precision {
	if o.Precision == graphs.AutoPrecision {
		return ""
	}
	return o.Precision
}

// fastPrecision is the one below float32 that frozen models can run in on the device.
func (o Options) fastPrecision() graphs.Precision {
	if o.device.CUDA {
		return graphs.FP16
	}
	return graphs.INT8
}

func (o Options) notify(format string, arguments ...any) {
	if o.Notify != nil {
		o.Notify(fmt.Sprintf(format, arguments...))
	}
}

// stage announces a stage, and returns the function that counts its work.
func (o Options) stage(name string, sentences int) (advance func(int)) {
	return o.stageFrom(name, "sentences", 0, sentences)
}

// stageFrom is stage for any unit, and for work of which an earlier run did some.
func (o Options) stageFrom(name, unit string, done, total int) (advance func(int)) {
	state := Progress{Stage: name, Unit: unit, Done: int64(done), Total: int64(total)}
	advance = func(done int) {
		if state.Done += int64(done); o.Progress != nil {
			o.Progress(state)
		}
	}
	advance(0)
	return advance
}

// downloads reports the files of a model as stages.
func (o Options) downloads(model string) func(file string, done, total int64) {
	return func(file string, done, total int64) {
		if o.Progress != nil {
			o.Progress(Progress{Stage: "downloading " + model + "/" + file, Unit: "bytes", Done: done, Total: total})
		}
	}
}

func (o Options) open(ctx context.Context, model string) (*checkpoint.Checkpoint, error) {
	return checkpoint.Open(ctx, model, o.downloads(model))
}

func (o Options) runtime() runtime.Options {
	return runtime.Options{Device: o.device, Threads: o.Threads}
}
