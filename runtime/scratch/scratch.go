// Package scratch makes temporary folders that don't pile up: what a killed process leaves,
// the next one that works in the same place removes.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// A folder is in use for as long as its lock file is locked. The system unlocks it however its owner ends.
const prefix, lockFile = ".polyview-scratch-", ".lock"

// In calls work with an empty folder inside parent, and then removes it. work may rename the folder itself.
func In(parent string, work func(dir string) error) (err error) {
	sweep(parent)
	held, lock, err := claim(parent)
	if err != nil {
		return err
	}
	dir := filepath.Join(held, "work") // with the usual permissions, whereas held is private
	defer func() {
		err = errors.Join(err, os.RemoveAll(dir), lock.Close())
		_ = os.RemoveAll(held) // a neighbour may be sweeping it already
	}()
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return work(dir)
}

// claim tries again if another process sweeps the new folder away before it is locked.
func claim(parent string) (string, *flock.Flock, error) {
	for {
		dir, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return "", nil, err
		}
		lock := flock.New(filepath.Join(dir, lockFile))
		locked, err := lock.TryLock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return dir, lock, nil // on a disk without locks, nobody can sweep it either
		}
		if locked && isInPlace(lock) {
			return dir, lock, nil
		}
		_ = lock.Close()
	}
}

func isInPlace(lock *flock.Flock) bool {
	opened, openedErr := lock.Stat()
	named, err := os.Stat(lock.Path())
	return openedErr == nil && err == nil && os.SameFile(opened, named)
}

// sweep removes the user's folders that nobody holds. One that resists is no reason to fail.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || !isOwnFolder(entry) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock := flock.New(filepath.Join(dir, lockFile))
		if locked, _ := lock.TryLock(); locked {
			_ = os.RemoveAll(dir)
		}
		_ = lock.Close()
	}
}

func isOwnFolder(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
