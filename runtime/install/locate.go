package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// LibraryVariable is the environment variable that names a library to use.
	LibraryVariable = "POLYVIEW_ORT_LIB"
	// ManualRemedy is the advice for a machine that no pinned build fits.
	ManualRemedy = "set " + LibraryVariable + " to the shared library of ONNX Runtime 1.31"

	platform = runtime.GOOS + "/" + runtime.GOARCH
)

// Library is a shared library of ONNX Runtime.
type Library struct {
	Path string
	// Origin says in words where it was found.
	Origin string
}

// Locate returns the user's own library, or the GPU build if that is installed, or the CPU
// build: bundled with the executable, or in the user's cache and fetched with pip if need be.
func Locate(ctx context.Context) (Library, error) {
	if library, err := Own(); err != nil || library.Path != "" {
		return library, err
	}
	// The GPU build runs on the CPU too, and touches no GPU until a session asks for one.
	if path, whole, _ := gpuBuild.find(); whole {
		return Library{Path: path, Origin: "the GPU build in the cache"}, nil
	}
	if library, bundled := besideExecutable(); bundled {
		return library, nil
	}
	return obtainCPUBuild(ctx)
}

// Own returns the library that the user supplies, or the zero Library if there is none.
func Own() (Library, error) {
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
	dir := filepath.Dir(executable)
	for _, name := range libraryNames[runtime.GOOS] {
		library := Library{Path: filepath.Join(dir, name), Origin: "beside the executable"}
		if err == nil && isFile(library.Path) {
			return library, isFile(filepath.Join(dir, cpuLicences, "LICENSE")) && library.RequireCUDA() != nil
		}
	}
	return Library{}, false
}

func obtainCPUBuild(ctx context.Context) (Library, error) {
	pinned, ok := cpuBuilds[platform]
	if !ok {
		return Library{}, fmt.Errorf("there is no ONNX Runtime to fetch for %s; %s", platform, ManualRemedy)
	}
	library, err := pinned.obtain(ctx, nil)
	if err != nil {
		return Library{}, fmt.Errorf("ONNX Runtime was not found and could not be fetched; "+
			"run `polyview setup` with pip and a network, or %s: %w", ManualRemedy, err)
	}
	return library, nil
}

// Bundle copies the pinned library into dir, and its notices into dir/licences/onnxruntime.
// An executable in that folder then needs nothing else.
func Bundle(ctx context.Context, dir string) error {
	library, err := obtainCPUBuild(ctx)
	if err != nil {
		return err
	}
	cache := os.DirFS(filepath.Dir(library.Path))
	licences := filepath.Join(dir, cpuLicences)
	err = errors.Join(os.MkdirAll(licences, 0o755), extract(cache, filepath.Base(library.Path), dir))
	for _, notice := range microsoftLicences {
		err = errors.Join(err, extract(cache, cpuLicences+"/"+filepath.Base(notice), licences))
	}
	if err != nil { // The cache may lack the notices.
		return cpuBuilds[platform].wheels[0].unpack(ctx, dir)
	}
	return nil
}

// FetchGPUBuild sees to it that Locate finds a GPU build. Unless the user supplies a library, it fetches Microsoft's,
// with NVIDIA's libraries. It needs no GPU. If notify is not nil, it is told of each download.
func FetchGPUBuild(ctx context.Context, notify func(string)) error {
	own, err := Own()
	switch {
	case err != nil:
		return err
	case own.Path != "":
		return own.RequireCUDA()
	case platform != gpuPlatform:
		return fmt.Errorf("there is no GPU build of ONNX Runtime to fetch for %s; %s, built for CUDA", platform, ManualRemedy)
	}
	if _, err := gpuBuild.obtain(ctx, notify); err != nil {
		return fmt.Errorf("the GPU build of ONNX Runtime could not be fetched; "+
			"run `polyview setup --device cuda` with pip and a network, or %s, built for CUDA: %w", ManualRemedy, err)
	}
	return nil
}

// ObtainProvider returns the GPU build without NVIDIA's libraries, for checks that bring their own. [Locate] never takes it.
func ObtainProvider(ctx context.Context) (Library, error) { return providerBuild.obtain(ctx, nil) }

// CUDAProvider is the path at which ONNX Runtime looks for that provider.
func (l Library) CUDAProvider() string { return filepath.Join(filepath.Dir(l.Path), cudaProviderFile) }

// RequireCUDA says how to get the CUDA provider, if the library lacks it.
func (l Library) RequireCUDA() error {
	if isFile(l.CUDAProvider()) {
		return nil
	}
	return fmt.Errorf("%s (%s) has no %s beside it; replace it with a GPU build, "+
		"or stop using it and run `polyview setup --device cuda`", l.Path, l.Origin, cudaProviderFile)
}

// NVIDIALibraries lists those of NVIDIA's libraries that lie beside l, each after those that it needs.
func (l Library) NVIDIALibraries() (paths []string) {
	for _, wheel := range nvidiaWheels {
		for _, library := range wheel.libraries {
			if path := filepath.Join(filepath.Dir(l.Path), library.name); isFile(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
