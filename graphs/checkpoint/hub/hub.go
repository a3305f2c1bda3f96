// Package hub turns a model's name into a folder of its files. It fetches them
// from the Hugging Face hub into the cache that huggingface_hub uses, so a model
// that either has downloaded serves both.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
)

// Snapshot is a folder that holds a model.
type Snapshot struct {
	Dir      string
	Name     string // empty for a local folder
	Revision string // the commit; empty for a local folder
	// BaseDir, if Dir holds an adapter, is the folder of the model that it changes. That may be Dir.
	BaseDir string
}

// Progress is told how many bytes of a file have been downloaded. The total is
// -1 if the server doesn't give it. Files that are already cached are not reported.
type Progress func(file string, done, total int64)

// Resolve returns the folder of a model, which is an existing folder or a hub
// name with an optional @revision. It downloads only the configuration, the
// tokenizer and one form of the weights, and falls back on the cache when the hub
// can't be reached. A model that has neither a built-in type nor an ONNX file
// comes without weights, and an adapter with its base. progress may be nil.
//
// It honours huggingface_hub's environment variables, which docs/models.md lists.
func Resolve(ctx context.Context, model string, progress Progress) (Snapshot, error) {
	snapshot, err := resolveAlone(ctx, model, progress)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot.BaseDir, err = findBase(ctx, snapshot, progress)
	if err != nil {
		return Snapshot{}, fmt.Errorf("model %s: %w", model, err)
	}
	return snapshot, nil
}

func resolveAlone(ctx context.Context, model string, progress Progress) (Snapshot, error) {
	if info, err := os.Stat(model); err == nil {
		if !info.IsDir() {
			return Snapshot{}, fmt.Errorf("model %s is a file; give the folder that holds its %s", model, configFile)
		}
		if err := refuseForeignFolder(model); err != nil {
			return Snapshot{}, fmt.Errorf("model %s: %w", model, err)
		}
		return Snapshot{Dir: model}, nil
	}
	ref, err := parseReference(model)
	if err != nil {
		return Snapshot{}, err
	}
	env, err := readEnvironment()
	if err != nil {
		return Snapshot{}, err
	}
	repo := newRepository(ref, env, progress)
	commit, err := repo.resolve(ctx, env.offline)
	if err != nil {
		return Snapshot{}, fmt.Errorf("model %s: %w", model, err)
	}
	return Snapshot{Dir: repo.cache.snapshotDir(commit), Name: ref.name, Revision: commit}, nil
}

// repository is one model on the hub together with its part of the cache.
type repository struct {
	reference
	cache    cache
	client   *client
	progress Progress
}

func newRepository(ref reference, env environment, progress Progress) *repository {
	if progress == nil {
		progress = func(string, int64, int64) {}
	}
	return &repository{reference: ref, cache: newCache(env.cacheDir, ref.name), client: newClient(env), progress: progress}
}

// resolve returns a commit whose snapshot is complete.
func (r *repository) resolve(ctx context.Context, offline bool) (string, error) {
	cached, isCached := r.cache.completeCommit(r.revision)
	if offline {
		if !isCached {
			return "", fmt.Errorf("offline mode is on and the model is not complete in %s; "+
				"unset HF_HUB_OFFLINE (and TRANSFORMERS_OFFLINE) to download it, or give a local folder", r.cache.root)
		}
		return cached, nil
	}

	// With a copy at hand, waiting for the hub to come back isn't worth the user's time.
	if isCached {
		r.client.lookups = 1
	}
	commit, err := r.update(ctx)
	if err == nil {
		return commit, nil
	}
	cached, isCached = r.cache.completeCommit(r.revision) // A new index may list shards that didn't arrive.
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case isCached && (isTransient(err) || errors.Is(err, errDenied)):
		return cached, nil
	case errors.Is(err, errRateLimit):
		return "", fmt.Errorf("%w; wait a few minutes and run again to resume, or set HF_TOKEN, which raises the limit", err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "", fmt.Errorf("the disk of %s is full: %w; free some space and run again to resume, "+
			"or set HF_HUB_CACHE to a folder on another disk", r.cache.root, err)
	case isTransient(err):
		return "", fmt.Errorf("can't fetch it from %s, and it is not complete in the cache: %w; check the connection "+
			"(or HF_ENDPOINT) and run again to resume, or give a local folder", r.client.endpoint.Redacted(), err)
	}
	return "", err
}

// update brings the cache up to the commit that the revision now names.
func (r *repository) update(ctx context.Context) (string, error) {
	commit := r.revision
	if !r.cache.has(commit, configFile) && !r.cache.has(commit, AdapterConfigFile) {
		config, err := r.client.describe(ctx, r.name, r.revision, configFile)
		if errors.Is(err, errNoFile) || errors.Is(err, errNotFound) {
			config, err = r.client.describe(ctx, r.name, r.revision, AdapterConfigFile)
		}
		if errors.Is(err, errNoFile) || errors.Is(err, errNotFound) {
			err = cmp.Or(refuseForeignFiles(func(file string) bool {
				_, absent := r.client.describe(ctx, r.name, r.revision, file)
				return absent == nil
			}), err)
		}
		if err != nil {
			return "", r.explain(err)
		}
		commit = config.commit
	}
	snapshot := gatherer{dir: r.cache.snapshotDir(commit), fetch: func(file string) (bool, error) { return r.fetch(ctx, commit, file) }}
	if err := snapshot.gather(); err != nil && !errors.Is(err, errNotRunnable) {
		return "", r.explain(err)
	}
	// Last, so that an interrupted update leaves the revision on its complete snapshot.
	return commit, r.cache.setRevision(r.revision, commit)
}

// fetch puts a file in the snapshot, and reports whether the commit has it.
func (r *repository) fetch(ctx context.Context, commit, file string) (bool, error) {
	if r.cache.isKnownAbsent(commit, file) {
		return false, nil
	}
	remote, err := r.client.describe(ctx, r.name, commit, file)
	switch {
	case errors.Is(err, errNoFile):
		r.cache.markAbsent(commit, file)
		return false, nil
	case errors.Is(err, errNotFound): // Mirrors don't say what is missing, so it isn't recorded.
		return false, nil
	case err != nil:
		return false, err
	}

	unlock, err := r.cache.lock(ctx, remote.blob)
	if err != nil {
		return false, err
	}
	defer unlock()
	// Whoever held the lock may have left the blob, or without symbolic links, the file itself.
	if blob := r.cache.blobPath(remote.blob); !isFile(blob) && !r.cache.has(commit, file) {
		report := func(done int64) { r.progress(file, done, remote.size) }
		if err := r.client.download(ctx, remote, blob, report); err != nil {
			return false, fmt.Errorf("downloading %s: %w", file, err)
		}
	}
	return true, r.cache.link(commit, file, remote.blob)
}
