package network

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// CorePieces is the size of one core's batch: large enough for matrix products to run at full rate, and no larger.
const CorePieces = 512

const mostPieces, cudaPieces, frozenSentences = 4096, 16384, 512

// reach is the cores that a batch runs on. Cores that share one wait for each other at every operator, and read from each other's caches.
type reach int

const (
	allCores reach = iota
	oneCore
)

// sessions run one program, by their reach. They share its weights.
type sessions [2]*runtime.Session

// lanesOf is how many batches may run side by side.
func lanesOf(options runtime.Options) int {
	if options.Device.CUDA {
		return 1
	}
	return options.Cores()
}

func openSessions(ctx context.Context, program graphs.Program, options runtime.Options, lanes int) (s sessions, err error) {
	if s[allCores], err = runtime.Open(ctx, program, options); err != nil || lanes == 1 {
		return s, err
	}
	options.Threads = 1
	if s[oneCore], err = runtime.Open(ctx, program, options); err != nil {
		return sessions{}, errors.Join(err, s.close())
	}
	return s, nil
}

func (s sessions) close() error { return errors.Join(s[allCores].Close(), s[oneCore].Close()) }

// batchWork is what is done with the examples of a batch, by their indices. Only deliver is called for one batch at a time.
type batchWork[Result any] struct {
	feed    func(batch []int) graphs.Tensors
	compute func(batch []int, inputs graphs.Tensors, on reach) (Result, error)
	deliver func(batch []int, result Result) error
	// streamed says that other work will use the cores that the last batches leave idle.
	streamed bool
}

// occupy waits for the cores of a reach, so that concurrent readers take turns. A GPU has its own queue.
func occupy[Result any](ctx context.Context, f *Frozen, on reach, compute func() (Result, error)) (none Result, _ error) {
	if f.freeLanes != nil {
		lanes := [...]int64{allCores: int64(f.lanes), oneCore: 1}[on]
		if err := f.freeLanes.Acquire(ctx, lanes); err != nil {
			return none, err
		}
		defer f.freeLanes.Release(lanes)
	}
	return compute()
}

// run takes the longest examples first, since attention costs each piece the length of its batch's longest window.
// Each core gets as many batches of its own. All share what is left over, and what is too long for one core's batch.
func (w batchWork[Result]) run(ctx context.Context, f *Frozen, examples []Example) error {
	sizes, order := Sizes(examples), make([]int, len(examples))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	var apart [][]int
	if short := slices.IndexFunc(order, func(i int) bool { return sizes[i] <= CorePieces }); short >= 0 && f.lanes > 1 {
		batches := subword.Split(order[short:], sizes, frozenSentences, CorePieces)
		whole := (len(batches) - 1) / f.lanes * f.lanes // the last is seldom full
		if w.streamed {
			whole = len(batches)
		}
		order, apart = slices.Concat(order[:short], slices.Concat(batches[whole:]...)), batches[:whole]
	}
	if err := w.together(ctx, f, subword.Split(order, sizes, frozenSentences, f.budget)); err != nil {
		return err
	}
	return w.apart(ctx, f, apart)
}

func (w batchWork[Result]) together(ctx context.Context, f *Frozen, batches [][]int) error {
	prepare := func(batch int) graphs.Tensors { return w.feed(batches[batch]) }
	return Pipeline(ctx, len(batches), prepare, func(batch int, inputs graphs.Tensors) error {
		result, err := occupy(ctx, f, allCores, func() (Result, error) { return w.compute(batches[batch], inputs, allCores) })
		if err != nil {
			return err
		}
		return w.deliver(batches[batch], result)
	})
}

// apart delivers in the batches' order, so that a caller's sums don't depend on which core was faster.
func (w batchWork[Result]) apart(ctx context.Context, f *Frozen, batches [][]int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * f.lanes) // so that no core waits for a delivery
	last := make(chan struct{})
	close(last)
	for _, batch := range batches {
		before, delivered := last, make(chan struct{})
		last = delivered
		group.Go(func() error {
			defer func() {
				<-before
				close(delivered)
			}()
			result, err := occupy(ctx, f, oneCore, func() (Result, error) { return w.compute(batch, w.feed(batch), oneCore) })
			if err != nil {
				return err
			}
			if <-before; ctx.Err() != nil {
				return ctx.Err()
			}
			return w.deliver(batch, result)
		})
	}
	return group.Wait()
}
