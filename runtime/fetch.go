package runtime

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"

	"github.com/google/renameio/v2"
)

// wheel is one platform's build of Microsoft's onnxruntime package.
type wheel struct {
	platform      string // pip's tag
	librarySHA256 string
}

var wheels = map[string]wheel{
	"linux/amd64":  {"manylinux_2_28_x86_64", "fc44112fbe06d7d689c57e11d3862031f64711007e4ee020f8eed5185fd2c1d3"},
	"linux/arm64":  {"manylinux_2_28_aarch64", "8aa3b76b28c778a2b1dd660d34161adb1d508c9ccd04ff9dc80e26eca5df8467"},
	"darwin/arm64": {"macosx_14_0_arm64", "d586cbe89effc085a09d3341b3cfbd5c322517f9d397aeb20814af21433f2b36"},
}

// notices must go wherever the library does.
var notices = [...]string{"LICENSE", "ThirdPartyNotices.txt"}

const noticesDir = "licences/onnxruntime"

const manualRemedy = "set " + LibraryVariable + " to the shared library of ONNX Runtime 1.31"

// cachedLibrary returns the library in the user's cache, fetching it if it is absent or damaged.
func cachedLibrary(ctx context.Context) (Library, error) {
	platform := goruntime.GOOS + "/" + goruntime.GOARCH
	pinned, ok := wheels[platform]
	if !ok {
		return Library{}, fmt.Errorf("there is no ONNX Runtime to fetch for %s; %s", platform, manualRemedy)
	}
	cache, err := CacheDir()
	if err != nil {
		return Library{}, fmt.Errorf("%w; %s", err, manualRemedy)
	}
	path := filepath.Join(cache, "onnxruntime", libraryNames()[0])
	if content, err := os.ReadFile(path); err == nil && pinned.matches(content) {
		return Library{Path: path, Origin: "in the cache"}, nil
	}
	if err := pinned.install(ctx, path); err != nil {
		return Library{}, fmt.Errorf("ONNX Runtime was not found and could not be fetched; "+
			"run `polyview setup` with pip and a network, or %s: %w", manualRemedy, err)
	}
	return Library{Path: path, Origin: "fetched with pip"}, nil
}

func (w wheel) matches(library []byte) bool {
	return fmt.Sprintf("%x", sha256.Sum256(library)) == w.librarySHA256
}

func (w wheel) install(ctx context.Context, path string) error {
	scratch, err := os.MkdirTemp("", "polyview-wheel-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	downloaded, err := downloadWheel(ctx, "onnxruntime=="+Version, w.platform, scratch)
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(downloaded)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()

	library, err := fs.ReadFile(archive, "onnxruntime/capi/"+filepath.Base(path))
	if err != nil {
		return err
	}
	if !w.matches(library) {
		return errors.New("the library in the wheel does not have the pinned SHA-256")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	for _, notice := range notices {
		content, err := fs.ReadFile(archive, "onnxruntime/"+notice)
		if err == nil {
			err = renameio.WriteFile(filepath.Join(filepath.Dir(path), notice), content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return renameio.WriteFile(path, library, 0o644)
}

// Bundle copies the pinned library into dir, and its notices into dir/licences/onnxruntime.
// An executable in that folder then needs nothing else.
func Bundle(ctx context.Context, dir string) error {
	library, err := cachedLibrary(ctx)
	if err != nil {
		return err
	}
	cache, licences := filepath.Dir(library.Path), filepath.Join(dir, noticesDir)
	if !isFile(filepath.Join(cache, notices[0])) {
		err = wheels[goruntime.GOOS+"/"+goruntime.GOARCH].install(ctx, library.Path)
	}
	if err = errors.Join(err, os.MkdirAll(licences, 0o755)); err != nil {
		return err
	}
	for name, into := range map[string]string{filepath.Base(library.Path): dir, notices[0]: licences, notices[1]: licences} {
		content, err := os.ReadFile(filepath.Join(cache, name))
		if err == nil {
			err = renameio.WriteFile(filepath.Join(into, name), content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
