// Package install finds the libraries of ONNX Runtime, and fetches pinned builds of them into the user's cache.
package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPollInterval = 200 * time.Millisecond

// build is a folder in the cache that holds the libraries of some wheels, and their licences.
type build struct {
	title, folder, footprint string
	wheels                   []wheel
}

// CacheDir returns polyview's folder in the user's cache.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder: %w", err)
	}
	return filepath.Join(dir, "polyview"), nil
}

// find returns the path of the build's first library in the cache, and whether all are there and whole.
func (b build) find() (path string, whole bool, err error) {
	cache, err := CacheDir()
	if err != nil {
		return "", false, err
	}
	dir := filepath.Join(cache, b.folder)
	whole = true
	for _, wheel := range b.wheels {
		for _, library := range wheel.libraries {
			whole = whole && library.isIn(dir)
		}
	}
	return filepath.Join(dir, b.wheels[0].libraries[0].name), whole, nil
}

// obtain returns the build's first library, and fetches the build if it is absent or damaged. notify may be nil.
func (b build) obtain(ctx context.Context, notify func(string)) (Library, error) {
	path, whole, err := b.find()
	if whole || err != nil {
		return Library{Path: path, Origin: "in the cache"}, err
	}
	if notify == nil {
		notify = func(string) {}
	}
	return Library{Path: path, Origin: "fetched with pip"}, b.fetch(ctx, filepath.Dir(path), notify)
}

// fetch fills a folder beside dir and renames it, so that dir is whole or absent.
func (b build) fetch(ctx context.Context, dir string, notify func(string)) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	// On a cluster's file system a lock may hold for one host only, or fail.
	host, _ := os.Hostname()
	partial := dir + ".partial-" + host
	lock := flock.New(dir + ".lock")
	defer func() { _ = lock.Unlock() }()
	if locked, err := lock.TryLock(); err != nil {
		partial += fmt.Sprint("-", os.Getpid())
	} else if !locked {
		notify("waiting for another process that is fetching " + b.title)
		if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
			return err
		}
	}
	if _, whole, _ := b.find(); whole {
		return nil
	}

	if err := os.RemoveAll(partial); err != nil { // left by a process that was killed
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	notify(fmt.Sprintf("fetching %s into %s: %s", b.title, dir, b.footprint))
	for i, wheel := range b.wheels {
		notify(fmt.Sprintf("%d/%d %s %s", i+1, len(b.wheels), wheel.name, wheel.version))
		if err := wheel.unpack(ctx, partial); err != nil {
			return fmt.Errorf("%s: %w", wheel.name, err)
		}
	}
	if _, whole, _ := b.find(); whole { // another host was quicker
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}
