package runtime

import (
	"context"
	"fmt"
	"os"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/runtime/capi"
	"github.com/polyview/polyview/runtime/install"
)

// The release of ONNX Runtime that is fetched when none is found, and the environment variable that names another.
const Version, LibraryVariable = install.Version, install.LibraryVariable

// Library describes the ONNX Runtime in use.
type Library struct {
	install.Library
	Version string
}

var loaded struct {
	sync.Mutex
	library Library
}

// Load makes ONNX Runtime ready, once for the process. It takes the library that [install.Locate] finds.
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
	version, err := initialize(library)
	if err != nil {
		return Library{}, err
	}
	loaded.library = Library{library, version}
	return loaded.library, nil
}

// These are variables so that tests can do without the GPU build.
var locate, fetchGPUBuild = install.Locate, install.FetchGPUBuild

// initialize is a variable because a process can do it only once, and tests need more.
var initialize = func(library install.Library) (version string, err error) {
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
func CacheDir() (string, error) { return install.CacheDir() }
