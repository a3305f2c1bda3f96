package runtime

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	goruntime "runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockPollInterval = 200 * time.Millisecond

// FetchGPUBuild sees to it that Load finds a GPU build of ONNX Runtime. Unless the user
// supplies a library, it fetches Microsoft's, with NVIDIA's libraries, into the user's cache.
// It needs no GPU. If notify is not nil, it is told of each download.
func FetchGPUBuild(ctx context.Context, notify func(string)) error {
	own, err := ownLibrary()
	if err != nil {
		return err
	}
	if own.Path != "" {
		return requireCUDAProvider(own)
	}
	if platform := goruntime.GOOS + "/" + goruntime.GOARCH; platform != gpuPlatform {
		return fmt.Errorf("there is no GPU build of ONNX Runtime to fetch for %s; %s, built for CUDA", platform, manualRemedy)
	}
	if notify == nil {
		notify = func(string) {}
	}
	dir, err := gpuBuildDir()
	if err == nil && !gpuBuildIsIn(dir) {
		err = installGPUBuild(ctx, dir, notify)
	}
	if err != nil {
		return fmt.Errorf("the GPU build of ONNX Runtime could not be fetched; "+
			"run `polyview setup --device cuda` with pip and a network, or %s, built for CUDA: %w", manualRemedy, err)
	}
	return nil
}

func gpuBuildDir() (string, error) {
	cache, err := CacheDir()
	return filepath.Join(cache, gpuBuildFolder), err
}

// gpuBuildIsIn goes by sizes, since hashing would add seconds to every start.
func gpuBuildIsIn(dir string) bool {
	for _, wheel := range gpuWheels() {
		for _, library := range wheel.libraries {
			if info, err := os.Stat(filepath.Join(dir, library.name)); err != nil || info.Size() != library.size {
				return false
			}
		}
	}
	return true
}

// installGPUBuild fills a folder beside dir and renames it, so that dir is whole or absent.
func installGPUBuild(ctx context.Context, dir string, notify func(string)) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		notify("waiting for another process that is fetching the GPU build")
		_, err = lock.TryLockContext(ctx, lockPollInterval)
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()
	if gpuBuildIsIn(dir) {
		return nil
	}

	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil { // left by a process that was killed
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	notify(fmt.Sprintf("fetching the GPU build into %s: %s", dir, gpuBuildFootprint))
	wheels := gpuWheels()
	for i, wheel := range wheels {
		notify(fmt.Sprintf("%d/%d %s %s", i+1, len(wheels), wheel.name, wheel.version))
		if err := wheel.install(ctx, partial); err != nil {
			return fmt.Errorf("%s: %w", wheel.name, err)
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func (w gpuWheel) install(ctx context.Context, dir string) error {
	scratch, licences := filepath.Join(dir, "download"), filepath.Join(dir, "licences", w.name)
	if err := errors.Join(os.MkdirAll(scratch, 0o755), os.MkdirAll(licences, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	downloaded, err := downloadWheel(ctx, w.name+"=="+w.version, w.platform, scratch)
	if err != nil {
		return err
	}
	if err := checkSHA256(downloaded, w.sha256); err != nil {
		return err
	}
	archive, err := zip.OpenReader(downloaded)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()

	for _, library := range w.libraries {
		if err := errors.Join(ctx.Err(), extract(archive, path.Join(w.folder, library.name), dir)); err != nil {
			return err
		}
	}
	for _, pattern := range w.licences {
		if err := extract(archive, pattern, licences); err != nil {
			return err
		}
	}
	return nil
}

func checkSHA256(path, pinned string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if fmt.Sprintf("%x", hash.Sum(nil)) != pinned {
		return fmt.Errorf("%s does not have the pinned SHA-256", filepath.Base(path))
	}
	return nil
}

// extract copies the one member that matches pattern into dir.
func extract(archive fs.FS, pattern, dir string) error {
	found, _ := fs.Glob(archive, pattern) // a bad pattern finds nothing
	if len(found) != 1 {
		return fmt.Errorf("the wheel has no %s", pattern)
	}
	member, err := archive.Open(found[0])
	if err != nil {
		return err
	}
	defer func() { _ = member.Close() }()
	file, err := os.Create(filepath.Join(dir, path.Base(found[0])))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, member)
	return errors.Join(err, file.Sync(), file.Close())
}
