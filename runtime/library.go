package runtime

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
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
// POLYVIEW_ORT_LIB, or one beside the executable, or the one in the user's cache, which
// it fills with the user's pip if need be.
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
	// The library reads this as it initializes; its API call for the same comes too late.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return Library{}, err
	}
	ort.SetSharedLibraryPath(library.Path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelError()); err != nil {
		return Library{}, fmt.Errorf("%s (%s) is not ONNX Runtime 1.31 or later for this machine; "+
			"replace it, or stop using it and run `polyview setup`: %w", library.Path, library.Origin, err)
	}
	library.Version = ort.GetVersion()
	loaded.library = library
	return library, nil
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
	if named := os.Getenv(LibraryVariable); named != "" {
		path, err := filepath.Abs(named) // a bare name would be looked up in the system's folders
		if err != nil || !isFile(path) {
			return Library{}, fmt.Errorf("%s names %s, which is not a file; point it at the ONNX Runtime "+
				"shared library, or unset it and run `polyview setup`", LibraryVariable, named)
		}
		return Library{Path: path, Origin: "named by " + LibraryVariable}, nil
	}
	if executable, err := os.Executable(); err == nil {
		for _, name := range libraryNames() {
			if path := filepath.Join(filepath.Dir(executable), name); isFile(path) {
				return Library{Path: path, Origin: "beside the executable"}, nil
			}
		}
	}
	return cachedLibrary(ctx)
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
