package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
)

// The umask decides, as it does for huggingface_hub, so that a group can share a cache.
const (
	dirMode  = 0o777
	fileMode = 0o666
)

const lockPollInterval = 100 * time.Millisecond

// cache is one model's part of huggingface_hub's cache:
//
//	models--owner--name/blobs/HASH             a file's content
//	models--owner--name/snapshots/COMMIT/FILE  a link to its blob
//	models--owner--name/refs/REVISION          the commit that a branch or tag names
//	models--owner--name/.no_exist/COMMIT/FILE  marks a file that the commit lacks
//	.locks/models--owner--name/HASH.lock       held while a blob is written
type cache struct{ root, folder string }

func newCache(root, name string) cache {
	return cache{root, "models--" + strings.ReplaceAll(name, "/", "--")}
}

func (c cache) path(parts ...string) string {
	return filepath.Join(c.root, c.folder, filepath.Join(parts...))
}

func (c cache) blobPath(hash string) string      { return c.path("blobs", hash) }
func (c cache) snapshotDir(commit string) string { return c.path("snapshots", commit) }

func (c cache) has(commit, file string) bool {
	return commitPattern.MatchString(commit) && isFile(c.path("snapshots", commit, file))
}

func (c cache) isKnownAbsent(commit, file string) bool {
	return isFile(c.path(".no_exist", commit, file))
}

// markAbsent only saves a request next time, so a read-only cache may refuse it.
func (c cache) markAbsent(commit, file string) {
	_ = writeFile(c.path(".no_exist", commit, file), "")
}

// commitOf returns the commit that a revision named when last fetched, or "".
func (c cache) commitOf(revision string) string {
	if commitPattern.MatchString(revision) {
		return revision
	}
	commit, _ := os.ReadFile(c.path("refs", revision))
	return strings.TrimSpace(string(commit))
}

// completeCommit returns the revision's commit, and whether its snapshot holds a whole model.
func (c cache) completeCommit(revision string) (string, bool) {
	commit := c.commitOf(revision)
	if !commitPattern.MatchString(commit) {
		return "", false
	}
	snapshot := gatherer{dir: c.snapshotDir(commit)}
	err := snapshot.gather()
	if errors.Is(err, errNotRunnable) { // Unless the hub has said so, the ONNX file may just not be here yet.
		return commit, !slices.ContainsFunc(onnxFiles, func(file string) bool { return !c.isKnownAbsent(commit, file) })
	}
	return commit, err == nil
}

func (c cache) setRevision(revision, commit string) error {
	if c.commitOf(revision) == commit {
		return nil
	}
	return writeFile(c.path("refs", revision), commit)
}

// lock waits until no other process is writing the blob.
func (c cache) lock(ctx context.Context, hash string) (unlock func(), err error) {
	path := filepath.Join(c.root, ".locks", c.folder, hash+".lock")
	if err := makeParent(path); err != nil {
		return nil, err
	}
	lock := flock.New(path, flock.SetPermissions(fileMode))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil // The lock ends with the process at the latest.
}

// link adds a blob to a snapshot. The caller holds the blob's lock.
func (c cache) link(commit, file, hash string) error {
	if c.has(commit, file) {
		return nil
	}
	path, blob := c.path("snapshots", commit, file), c.blobPath(hash)
	if err := makeParent(path); err != nil {
		return err
	}
	_ = os.Remove(path)                                 // a link whose blob was deleted
	target, _ := filepath.Rel(filepath.Dir(path), blob) // both start with the root
	if os.Symlink(target, path) == nil {
		return nil
	}
	// Without symbolic links, as on Windows by default, the snapshot holds the file itself.
	return os.Rename(blob, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func makeParent(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), dirMode); err != nil {
		return fmt.Errorf("%w; set HF_HUB_CACHE to a folder that you can write to", err)
	}
	return nil
}

func writeFile(path, content string) error {
	if err := makeParent(path); err != nil {
		return err
	}
	return maybe.WriteFile(path, []byte(content), fileMode)
}
