package network

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
)

// Pipeline calls run on batches 0 to count−1 in order, and prepares the inputs of each
// while the one before it runs.
func Pipeline(ctx context.Context, count int, prepare func(batch int) graphs.Tensors, run func(batch int, inputs graphs.Tensors) error) error {
	group, ctx := errgroup.WithContext(ctx)
	prepared := make(chan graphs.Tensors)
	group.Go(func() error {
		defer close(prepared)
		for batch := range count {
			if err := ctx.Err(); err != nil {
				return err
			}
			select {
			case prepared <- prepare(batch):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		batch := 0
		for inputs := range prepared {
			if err := run(batch, inputs); err != nil {
				return err
			}
			batch++
		}
		return nil
	})
	return group.Wait()
}
