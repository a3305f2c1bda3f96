package runtime

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/runtime/capi"
)

const (
	// Version is the release of ONNX Runtime that is fetched when none is found.
	Version = "1.31.1"
	// LibraryVariable is the environment variable that names a library to use.
	LibraryVariable = "POLYVIEW_ORT_LIB"
)

// Library describes the ONNX Runtime in use.
type Library struct {
	Path, Version string
	// Origin says in words where it was found.
	Origin string
}

var loaded struct {
	sync.Mutex
	library Library
}

// Load makes ONNX Runtime ready, once for the process. It takes the library named by
// POLYVIEW_ORT_LIB, or the user's own beside the executable, or the GPU build if that is installed, or
// the CPU build: bundled with the executable, or in the user's cache and fetched with pip if need be.
func Load(ctx context.Context) (Library, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.library.Path != "" {
		return loaded.library, nil
	}
	library, err := locate(ctx)
	if err != nil {
		return Library{}, err
	}
	if library.Version, err = initialize(library); err != nil {
		return Library{}, err
	}
	loaded.library = library
	return library, nil
}

// initialize is a variable because a process can do it only once, and tests need more.
var initialize = func(library Library) (version string, err error) {
	// The library reads this as it initializes; its API call for the same comes too late.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", err
	}
	ort.SetSharedLibraryPath(library.Path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return "", fmt.Errorf("%s (%s) is not ONNX Runtime 1.31 or later for this machine; "+
			"replace it, or stop using it and run `polyview setup`: %w", library.Path, library.Origin, err)
	}
	return ort.GetVersion(), capi.Attach(library.Path)
}

func loadedLibrary() (Library, bool) {
	loaded.Lock()
	defer loaded.Unlock()
	return loaded.library, loaded.library.Path != ""
}

// CacheDir returns polyview's folder in the user's cache.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder: %w", err)
	}
	return filepath.Join(dir, "polyview"), nil
}

func locate(ctx context.Context) (Library, error) {
	if library, err := ownLibrary(); err != nil || library.Path != "" {
		return library, err
	}
	// The GPU build runs on the CPU too, and touches no GPU until a session asks for one.
	if dir, err := gpuBuildDir(); err == nil && gpuBuildIsIn(dir) {
		return Library{Path: filepath.Join(dir, libraryNames()[0]), Origin: "the GPU build in the cache"}, nil
	}
	if library, bundled := besideExecutable(); bundled {
		return library, nil
	}
	return cachedLibrary(ctx)
}

// ownLibrary returns the library that the user supplies, or the zero Library if there is none.
func ownLibrary() (Library, error) {
	if named := os.Getenv(LibraryVariable); named != "" {
		path, err := filepath.Abs(named) // a bare name would be looked up in the system's folders
		if err != nil || !isFile(path) {
			return Library{}, fmt.Errorf("%s names %s, which is not a file; point it at the ONNX Runtime "+
				"shared library, or unset it and run `polyview setup`", LibraryVariable, named)
		}
		return Library{Path: path, Origin: "named by " + LibraryVariable}, nil
	}
	if library, bundled := besideExecutable(); !bundled {
		return library, nil
	}
	return Library{}, nil
}

// besideExecutable also reports whether the library is the CPU build that Bundle put there.
func besideExecutable() (_ Library, bundled bool) {
	executable, _ := os.Executable()
	executable, err := filepath.EvalSymlinks(executable) // `make install` links to it
	for _, name := range libraryNames() {
		dir := filepath.Dir(executable)
		if library := (Library{Path: filepath.Join(dir, name), Origin: "beside the executable"}); err == nil && isFile(library.Path) {
			return library, isFile(filepath.Join(dir, noticesDir, notices[0])) && !library.hasCUDAProvider()
		}
	}
	return Library{}, false
}

// libraryNames lists the file name in Microsoft's wheel, then those in its other packages.
func libraryNames() []string {
	if goruntime.GOOS == "darwin" {
		return []string{"libonnxruntime." + Version + ".dylib", "libonnxruntime.dylib"}
	}
	return []string{"libonnxruntime.so." + Version, "libonnxruntime.so.1", "libonnxruntime.so"}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
