package runtime

import (
	"errors"
	"slices"
	"sync/atomic"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
)

// The bytes of weights that are updated at a time.
const (
	cachedBlock = 128 << 10 // standard operators make a dozen passes, so all their tensors must fit a core's cache
	fusedBlock  = 2 << 20
	deviceBlock = 384 << 20 // a base-size model's layers; a few tensors of this size are alive at once
)

// overflowed reads one of graphs.ClipOutput's factors.
func overflowed(clip float32) bool { return !(clip > 0) }

// hostUpdater's threads share out the blocks, not the operators.
type hostUpdater struct {
	session *Session
	parts   []string // of a block's state
	blocks  []block
	workers int
}

func (t *Trainer) openHostUpdater(training graphs.Training, options Options) (_ updater, err error) {
	u, size := &hostUpdater{parts: t.parts, workers: options.Cores()}, cachedBlock
	if options.Target().Kernels {
		size = fusedBlock
	}
	u.blocks, err = blocksOf(t.banks, size)
	if err != nil {
		return nil, err
	}
	options.Threads, options.Profile = 1, ""
	u.session, err = openIn(t.memory, training.Update, options, nil)
	return u, err
}

func (u *hostUpdater) update(backward graphs.Tensors, move graphs.Move) error {
	move.Clip = backward[graphs.ClipOutput].Floats()[0]
	if overflowed(move.Clip) {
		return ErrNotFinite
	}
	var workers errgroup.Group
	var taken atomic.Int64
	for range u.workers {
		workers.Go(func() error {
			for next := taken.Add(1); next <= int64(len(u.blocks)); next = taken.Add(1) {
				if err := u.updateBlock(u.blocks[next-1], move); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func (u *hostUpdater) updateBlock(b block, move graphs.Move) (err error) {
	scalars, fed := move.Scalars(b.Pace), make([]ort.Value, len(u.session.inputs))
	for i, name := range u.session.inputs {
		if part := slices.Index(u.parts, name); part >= 0 {
			fed[i] = b.state[part]
			continue
		}
		fed[i], err = wrap(scalars[name])
		if err != nil {
			return err
		}
		defer destroyAll(fed[i : i+1])
	}
	return u.session.run(fed, b.state[:len(b.state)-1])
}

func (u *hostUpdater) close() error { return u.session.Close() }

// deviceUpdater takes the norms of all blocks in one run, and updates them all in another.
// That one only queues its work, so the host launches the next step while the device updates.
type deviceUpdater struct {
	clip, move *Session
	paces      []graphs.Pace
}

func (t *Trainer) openDeviceUpdater(training graphs.Training, options Options) (updater, error) {
	blocks, err := blocksOf(t.banks, deviceBlock)
	if err != nil {
		return nil, err
	}
	u, placed := &deviceUpdater{}, map[string]ort.Value{}
	for i, b := range blocks {
		u.paces = append(u.paces, b.Pace)
		for part, state := range b.state {
			input, output := graphs.BankState(i, part)
			placed[input], placed[output] = state, state
		}
	}
	banked := training.Banked(u.paces)
	u.clip, err = openIn(t.memory, banked.Clip, options.profiledAs("clip"), placed)
	if err == nil {
		u.move, err = openIn(t.memory, banked.Update, options.profiledAs("update"), placed)
	}
	if err == nil {
		err = u.move.stopWaiting()
	}
	return u, err
}

func (u *deviceUpdater) update(_ graphs.Tensors, move graphs.Move) error {
	outputs, err := u.clip.Run(nil)
	if err != nil {
		return err
	}
	clips := outputs[graphs.ClipOutput].Floats()
	if slices.ContainsFunc(clips, overflowed) {
		return ErrNotFinite
	}
	_, err = u.move.Run(graphs.BankScalars(move, u.paces, clips))
	return err
}

func (u *deviceUpdater) close() error { return errors.Join(u.clip.Close(), u.move.Close()) }
