package runtime

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
)

// The bytes of weights that one run updates.
const (
	cachedBlock = 128 << 10 // standard operators make a dozen passes, so all their tensors must fit a core's cache
	fusedBlock  = 2 << 20
	deviceBlock = 64 << 20
)

// ErrNotFinite means that a step's loss or gradients overflowed. The step changed no weight.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

// Trainer takes training steps. On a device, weights, gradients and moments stay there:
// a step sends the batch and a few scalars, and gets back the loss and the clipping factor.
type Trainer struct {
	memory           memory
	backward, update *Session
	banks            []*bank
	blocks           []block
	workers          int
}

// OpenTrainer prepares both programs of a training step.
func OpenTrainer(ctx context.Context, training graphs.Training, options Options) (_ *Trainer, err error) {
	t := &Trainer{backward: &Session{}, update: &Session{}}
	if t.memory, err = openMemory(ctx, options); err != nil {
		return nil, err
	}
	if err := t.open(training, options); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Trainer) open(training graphs.Training, options Options) (err error) {
	if t.banks, err = newBanks(t.memory, training.Slots); err != nil {
		return err
	}
	// On the host the threads share out the blocks, not the operators.
	blockSize, forUpdate := cachedBlock, options
	t.workers, forUpdate.Threads, forUpdate.Profile = options.Cores(), 1, ""
	if options.resident() {
		blockSize, t.workers = deviceBlock, 1
	} else if options.Target().Kernels {
		blockSize = fusedBlock
	}
	placed := map[string]ort.Value{}
	for _, b := range t.banks {
		blocks, err := b.blocks(blockSize)
		if err = errors.Join(err, b.place(placed)); err != nil {
			return err
		}
		t.blocks = append(t.blocks, blocks...)
	}
	backward, err := openIn(t.memory, training.Backward, options, placed)
	if err != nil {
		return err
	}
	t.backward = backward
	update, err := openIn(t.memory, training.Update, forUpdate, nil)
	if err == nil {
		t.update = update
	}
	return err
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
	for range t.workers {
		workers.Go(func() error {
			for next := taken.Add(1); next <= int64(len(t.blocks)); next = taken.Add(1) {
				if err := t.updateBlock(t.blocks[next-1], move); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return loss, workers.Wait()
}

func (t *Trainer) updateBlock(b block, move graphs.Move) (err error) {
	scalars, fed := move.Scalars(b.Pace), make([]ort.Value, len(t.update.inputs))
	for i, name := range t.update.inputs {
		if part := slices.Index(graphs.UpdateState[:], name); part >= 0 {
			fed[i] = b.state[part]
			continue
		}
		if fed[i], err = wrap(scalars[name]); err != nil {
			return err
		}
		defer destroyAll(fed[i : i+1])
	}
	return t.update.run(fed, b.state[:gradientPart])
}

// Fetch makes the parameters' own tensors current. On the CPU they always are.
func (t *Trainer) Fetch() error {
	for _, b := range t.banks {
		if err := b.moveWeights(deviceRegion.read); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the sessions and the optimizer's state.
func (t *Trainer) Close() error {
	return errors.Join(t.backward.Close(), t.update.Close(), t.memory.close())
}
