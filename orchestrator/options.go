package orchestrator

import (
	"context"
	"fmt"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/runtime"
)

// Options are common to all jobs. The zero value is right for most uses.
type Options struct {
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
}

func (o Options) notify(format string, arguments ...any) {
	if o.Notify != nil {
		o.Notify(fmt.Sprintf(format, arguments...))
	}
}

// stage announces a stage, and returns the function that counts its work.
func (o Options) stage(name, unit string, total int) (advance func(int)) {
	state := Progress{Stage: name, Unit: unit, Total: int64(total)}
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

func (o Options) runtime() runtime.Options { return runtime.Options{Threads: o.Threads} }
