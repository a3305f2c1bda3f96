package runtime

import (
	"context"
	"errors"
	"math"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

// ErrNotFinite means that a step's loss or gradients overflowed. The step changed no weight.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

// Trainer takes training steps. On a device, weights, gradients and moments stay there:
// a step sends the batch and a few scalars, and gets back the loss and the clipping factors.
type Trainer struct {
	memory   memory
	backward *Session
	staging  *staging // for CUDA
	parts    []string // of the optimizer's state
	banks    []*bank
	updater  updater
}

// updater clips the gradients in the banks, and moves the weights. backward has that program's outputs.
type updater interface {
	update(backward graphs.Tensors, move graphs.Move) error
	close() error
}

// OpenTrainer prepares the programs of a training step.
func OpenTrainer(ctx context.Context, training graphs.Training, options Options) (_ *Trainer, err error) {
	t := &Trainer{parts: training.State}
	options.inOrder = true // since an update is not awaited
	t.memory, err = openMemory(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := t.open(training, options); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Trainer) open(training graphs.Training, options Options) (err error) {
	t.banks, err = newBanks(t.memory, training)
	if err != nil {
		return err
	}
	placed := map[string]ort.Value{}
	for _, b := range t.banks {
		if err := b.place(placed); err != nil {
			return err
		}
	}
	t.backward, err = openIn(t.memory, training.Backward, options, placed)
	if err != nil {
		return err
	}
	if options.Device.CUDA {
		t.staging, err = openStaging(t.backward, options.Device)
		if err != nil {
			return err
		}
	}
	if options.isGPU() {
		t.updater, err = t.openDeviceUpdater(training, options)
	} else {
		t.updater, err = t.openHostUpdater(training, options)
	}
	return err
}

// Step trains on a batch and returns its loss. step counts from zero, and schedule is its
// share of the peak learning rates.
func (t *Trainer) Step(inputs graphs.Tensors, step int, schedule float64) (float64, error) {
	outputs, err := t.backward.Run(t.staging.stage(inputs))
	if err != nil {
		return 0, err
	}
	loss := float64(outputs[graphs.LossOutput].Floats()[0])
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return 0, ErrNotFinite
	}
	return loss, t.updater.update(outputs, graphs.Move{Step: step, Schedule: schedule})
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
func (t *Trainer) Close() (err error) {
	if t.updater != nil {
		err = t.updater.close()
	}
	return errors.Join(err, t.staging.close(), t.backward.Close(), t.memory.close())
}
