package training

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// keptPrefix starts the names of the best epoch's weights in a State.
const keptPrefix = "kept/"

// loop is a run in progress.
type loop struct {
	Run
	// planned keeps the steps that an early end takes from Run.
	planned Run
	graph   Graph
	used    encoder.UsedRows
	slots   []graphs.Slot
	trainer trainer
	lower   *lowerStates

	done  int            // steps
	kept  graphs.Tensors // empty if the latest weights are to be the result
	mean  graphs.Tensors // over the steps so far of a stage that averages
	saved int            // the steps in the last saved state
}

// Train takes all the steps that Resume lacks, and leaves the network with the weights of the best epoch.
func (r Run) Train(ctx context.Context) (err error) {
	if len(r.Steps) == 0 { // as when the model agrees with its teachers already, and has no labels to learn
		return nil
	}
	l, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.trainer.Close(), l.lower.close()) }()
	if l.lower, err = r.openLower(ctx); err == nil {
		err = l.resume()
	}
	if err == nil {
		err = l.run(ctx)
	}
	if err == nil {
		return l.finish()
	}
	if stopped := ctx.Err(); stopped != nil && errors.Is(err, stopped) {
		if failure := l.save(); failure != nil {
			return failure
		}
	}
	return err
}

func (r Run) open(ctx context.Context) (_ *loop, err error) {
	l, target := &loop{Run: r, planned: r, kept: graphs.Tensors{}, mean: graphs.Tensors{}}, *r.Network.Target
	if r.Vary == nil {
		if l.used, err = encoder.NewUsedRows(target.Weights[encoder.PieceTable], network.Pieces(r.Examples)); err != nil {
			return nil, err
		}
		target.Weights = maps.Clone(target.Weights)
		target.Weights[encoder.PieceTable] = l.used.Table
	}
	l.savedAt = cmp.Or(r.savedAt, time.Now())
	target.Frozen, target.Skipped, target.Precision = r.Settings.FreezeLayers, r.skipped(), r.Precision
	if max(target.Config.HiddenDropout, target.Config.AttentionDropout, target.Config.HeadDropout()) > 0 {
		widest := max(target.Config.Hidden, target.Config.Positions(), r.Network.Heads.Widest())
		target.Dropout = graphs.NewDropout(r.Settings.Seed, widest)
	}
	r.Network.Target = &target
	l.graph = NewGraph(r.Network, r.MultiView.Consensus)
	if r.Continued != nil {
		l.graph = l.graph.withLaterPieces(r.Continued)
	}
	l.trainer, l.slots, err = r.openTrainer(ctx, l.graph.Loss)
	return l, err
}

func (l *loop) resume() error {
	state := l.Resume
	if state == nil {
		return nil
	}
	err := cmp.Or(l.renumberSavedRows(), l.trainer.Restore(state.Tensors, state.Step))
	if state.Step < 1 || state.Step > len(l.Steps) {
		err = fmt.Errorf("it is at step %d of %d", state.Step, len(l.Steps))
	}
	if err != nil {
		return fmt.Errorf("the saved state is of another run: %w", err)
	}
	l.kept, l.mean = l.restored(state, keptPrefix), l.restored(state, meanPrefix)
	l.done, l.saved = state.Step, state.Step
	if err := state.Close(); err != nil {
		return err
	}
	return l.judge(0) // which the interruption may have cut short
}

var errEnded = errors.New("the run has ended before the last step of its plan")

func (l *loop) run(ctx context.Context) error {
	first, planned := l.done, l.planned
	prepare := func(batch int) graphs.Tensors {
		step := first + batch
		examples := planned.batch(step)
		inputs := l.graph.Feed(examples, dataset.Indices(len(examples)), step, planned.terms(step))
		l.used.Renumber(inputs)
		return inputs
	}
	err := network.Pipeline(ctx, len(l.Steps)-first, prepare, func(_ int, inputs graphs.Tensors) error {
		if l.done == len(l.Steps) {
			return errEnded
		}
		return l.step(inputs)
	})
	if errors.Is(err, errEnded) {
		return nil
	}
	return err
}

func (l *loop) step(inputs graphs.Tensors) error {
	if err := l.lower.feed(inputs, l.Steps[l.done].Examples); err != nil {
		return err
	}
	loss, err := l.trainer.Step(inputs, l.done, l.share(l.done))
	if err != nil {
		return fmt.Errorf("step %d: %w", l.done+1, err)
	}
	l.done++
	if l.AfterStep != nil {
		if err := l.AfterStep(l.record(l.done-1, loss)); err != nil {
			return err
		}
	}
	if err := l.addToMean(); err != nil {
		return err
	}
	if err := l.judge(loss); err != nil {
		return err
	}
	if l.SaveEvery > 0 && time.Since(l.savedAt) >= l.SaveEvery {
		return l.save()
	}
	return nil
}

// judge cuts off the steps that are not needed, and keeps a copy of the trained weights if they are the best so far.
func (l *loop) judge(loss float64) error {
	if l.Length != nil && l.done < len(l.Steps) {
		length, err := l.Length(l.done, l.fetch)
		if err != nil {
			return err
		}
		l.Steps = l.Steps[:min(cmp.Or(length, len(l.Steps)), len(l.Steps))]
	}
	record := l.record(l.done-1, loss)
	if l.AfterEpoch == nil || !record.EndsEpoch {
		return nil
	}
	best, err := l.AfterEpoch(record, l.fetch)
	if err != nil || !best {
		return err
	}
	clear(l.kept)
	for i := 0; i < len(l.slots) && l.done < len(l.Steps); i++ {
		l.kept[keptPrefix+l.slots[i].Name] = l.slots[i].Weight.Clone()
	}
	return nil
}

func (l *loop) save() error {
	if l.Save == nil || l.done == l.saved {
		return nil
	}
	tensors, err := l.trainer.State()
	if err != nil {
		return err
	}
	maps.Copy(tensors, l.kept)
	maps.Copy(tensors, l.mean)
	if err := l.Save(&State{Step: l.done, Tensors: tensors}); err != nil {
		return err
	}
	l.saved, l.savedAt = l.done, time.Now()
	return nil
}
