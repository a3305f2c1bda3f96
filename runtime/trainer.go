package runtime

import (
	"context"
	"errors"
	"math"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
)

// blockElements makes the tensors of an update fit one core's second-level cache together.
const blockElements = 32 << 10

// ErrNotFinite means that a step's loss or gradients overflowed. The step changed no weight.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

// Trainer takes training steps.
type Trainer struct {
	backward, update *Session
	blocks           []block
	threads          int
}

type block struct {
	slot       *graphs.Slot
	start, end int
}

// OpenTrainer prepares both programs of a training step.
func OpenTrainer(ctx context.Context, training graphs.Training, options Options) (_ *Trainer, err error) {
	t := &Trainer{threads: options.threads()}
	if t.backward, err = Open(ctx, training.Backward, options); err != nil {
		return nil, err
	}
	// The threads share out the blocks, not the operators.
	if t.update, err = Open(ctx, training.Update, Options{Threads: 1}); err != nil {
		return nil, errors.Join(err, t.backward.Close())
	}
	for i := range training.Slots {
		slot := &training.Slots[i]
		for start := 0; start < len(slot.Weight); start += blockElements {
			t.blocks = append(t.blocks, block{slot, start, min(start+blockElements, len(slot.Weight))})
		}
	}
	return t, nil
}

// Step trains on a batch and returns its loss. step counts from zero, and schedule is its
// share of the peak learning rates.
func (t *Trainer) Step(inputs graphs.Tensors, step int, schedule float64) (float64, error) {
	outputs, err := t.backward.Run(inputs)
	if err != nil {
		return 0, err
	}
	loss := float64(outputs[graphs.LossOutput].Floats()[0])
	move := graphs.Move{Step: step, Schedule: schedule, Clip: outputs[graphs.ClipOutput].Floats()[0]}
	if finite := move.Clip > 0 && math.Abs(loss) < math.Inf(1); !finite {
		return 0, ErrNotFinite
	}

	var workers errgroup.Group
	var taken atomic.Int64
	for range t.threads {
		workers.Go(func() error {
			for next := taken.Add(1); next <= int64(len(t.blocks)); next = taken.Add(1) {
				b := t.blocks[next-1]
				if err := t.update.RunInto(b.slot.Block(b.start, b.end, move)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return loss, workers.Wait()
}

// Close frees both sessions.
func (t *Trainer) Close() error { return errors.Join(t.backward.Close(), t.update.Close()) }
