package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// enter takes a job's share of the store's lock. A job that is alone first removes what killed ones were writing.
// A read-only store, or one on a disk without locks, serves all the same.
func enter(dir string) *flock.Flock {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	if alone, _ := lock.TryLock(); alone {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if isShelf(entry) {
				_ = removeFiles(filepath.Join(dir, entry.Name()), unfinishedFile.MatchString)
			}
		}
		_ = lock.Unlock()
	}
	_ = lock.RLock()
	return lock
}

// Prune removes the shelves that unwanted chooses. It returns those that are gone, without their counts of
// sentences and words. It leaves any file that polyview did not write.
func Prune(dir string, unwanted func(Holding) bool) (removed []Holding, err error) {
	if !IsStore(dir) {
		return nil, nil
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("a job is using %s; prune it when that has ended", dir)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	holdings, err := outline(dir)
	if err != nil {
		return nil, err
	}
	for _, h := range holdings {
		if !unwanted(h) {
			continue
		}
		shelf := filepath.Join(dir, h.Fingerprint)
		// An encoder must not pass for whole while its weights go.
		if err := cmp.Or(os.RemoveAll(filepath.Join(shelf, AdaptedFile)), removeFiles(shelf, isOwn)); err != nil {
			return removed, err
		}
		_ = os.Remove(shelf) // it stays if it holds anything else
		removed = append(removed, h)
	}
	return removed, nil
}

func removeFiles(shelf string, chosen func(name string) bool) error {
	files, err := os.ReadDir(shelf)
	if err != nil {
		return err
	}
	for _, file := range files {
		if !chosen(file.Name()) {
			continue
		}
		if err := os.Remove(filepath.Join(shelf, file.Name())); err != nil {
			return err
		}
	}
	return nil
}
