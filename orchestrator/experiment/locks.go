package experiment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

const longestPause = 2 * time.Second

// step is work that one process does at a time. It must see for itself whether another has done it.
type step struct {
	key, name string
	do        func() error
}

// perform does each step under its lock, and comes back to those that another process holds.
// No process waits while it holds a lock, so none can deadlock, and a killed one's locks are free.
func (r *runner) perform(ctx context.Context, steps ...step) error {
	announced := ""
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		var held []step
		for _, s := range steps {
			done, err := r.try(ctx, s)
			if err != nil {
				return err
			}
			if !done {
				held = append(held, s)
			}
		}
		if len(held) == 0 {
			return nil
		}
		steps = held
		if announced != held[0].key {
			announced = held[0].key
			r.host.Say("waiting for another process: %s", held[0].name)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (r *runner) try(ctx context.Context, s step) (done bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	lock := flock.New(r.out.path(locksDir, s.key))
	if locked, err := lock.TryLock(); err != nil {
		return false, fmt.Errorf("can't lock %s; --out must be on a file system that has locks: %w", lock.Path(), err)
	} else if !locked {
		return false, nil
	}
	return true, errors.Join(s.do(), lock.Close())
}
