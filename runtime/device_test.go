package runtime

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/polyview/polyview/runtime/install"
)

type fakeDriver struct{ status, cuda, count, capability int }

var (
	noDriver  = fakeDriver{}
	twoGPUs   = fakeDriver{cuda: 13_000, count: 2, capability: 75}
	oldDriver = fakeDriver{cuda: 12_040, count: 1, capability: 80}
)

// fakeMachine is a process that has loaded nothing, on a machine with the given driver and a provider that works.
func fakeMachine(t *testing.T, driver fakeDriver) *fakeCache {
	path := filepath.Join(t.TempDir(), "libcuda.so.1")
	if driver != noDriver {
		defines := fmt.Sprintf("-DSTATUS=%d -DCUDA=%d -DCOUNT=%d -DCAPABILITY=%d", driver.status, driver.cuda, driver.count, driver.capability)
		compile := exec.Command("cc", append(strings.Fields(defines), "-shared", "-fPIC", "-o", path, "testdata/driver.c")...)
		if output, err := compile.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	replace(t, &driverLibrary, path)
	replace(t, &loaded.library, Library{})
	replace(t, &initialize, func(install.Library) (string, error) { return Version, nil })
	replace(t, &startProvider, func(context.Context, Library, Device) error { return nil })
	t.Setenv(LibraryVariable, "")
	cache := &fakeCache{dir: t.TempDir()}
	replace(t, &locate, cache.locate)
	replace(t, &fetchGPUBuild, cache.fetchGPUBuild)
	return cache
}

const cudaProviderFile = "libonnxruntime_providers_cuda.so"

// fakeCache holds a CPU build until the GPU build is fetched.
type fakeCache struct {
	dir        string
	gpuFetches int
}

func (c *fakeCache) path(name string) string { return filepath.Join(c.dir, name) }

func (c *fakeCache) locate(context.Context) (install.Library, error) {
	return install.Library{Path: c.path("own.so")}, nil
}

func (c *fakeCache) fetchGPUBuild(ctx context.Context, notify func(string)) error {
	if hasOwnLibrary() {
		return install.FetchGPUBuild(ctx, notify)
	}
	c.gpuFetches++
	return os.WriteFile(c.path(cudaProviderFile), nil, 0o644)
}

func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	t.Cleanup(func() { *variable = before })
	*variable = value
}

func TestLoadTurnsTelemetryOff(t *testing.T) {
	library, err := Load(t.Context())
	if err != nil || library.Version == "" || os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Errorf("%+v, error %v, ORT_DISABLE_TELEMETRY=%q", library, err, os.Getenv("ORT_DISABLE_TELEMETRY"))
	}
}

func expectChoice(t *testing.T, name string, device Device, want string) {
	t.Helper()
	got, description, err := Select(t.Context(), name, nil)
	if err != nil || got != device || !strings.HasPrefix(description, device.String()) || !strings.Contains(description, want) {
		t.Errorf("%q gives %v, %q, error %v; want %v, %q", name, got, description, err, device, want)
	}
}

func expectRefusal(t *testing.T, name string, isNoGPU bool, want string) {
	t.Helper()
	if _, _, err := Select(t.Context(), name, nil); err == nil || errors.Is(err, ErrNoGPU) != isNoGPU || !strings.Contains(err.Error(), want) {
		t.Errorf("%q gives error %v; want %q", name, err, want)
	}
}

func TestDeviceNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"": true, "auto": true, "cpu": true, "cuda": true, "cuda:0": true, "cuda:12": true,
		"gpu": false, "0": false, "CUDA": false, "cuda:": false, "cuda:-1": false, "cuda:+1": false, "cuda:0,1": false, "cpu:0": false,
	} {
		if err := CheckDevice(name); (err == nil) != valid {
			t.Errorf("%q: error %v", name, err)
		}
	}
}

func TestWithoutAUsableGPUNothingOfTheGPUBuildIsFetched(t *testing.T) {
	for _, c := range []struct {
		driver    fakeDriver
		want      string
		autoTells bool
	}{
		{noDriver, "driver is not installed", false},
		{fakeDriver{status: statusStubLibrary}, "driver is not installed", false},
		{fakeDriver{status: statusNoDevice}, "shows no GPU", false},
		{fakeDriver{cuda: 13_000}, "shows no GPU", false},
		{fakeDriver{status: 803}, "CUDA error 803", true},
		{oldDriver, "runs CUDA 12.4", true},
		{fakeDriver{cuda: 13_000, count: 1, capability: 70}, "compute capability 7.0", true},
		{fakeDriver{cuda: 13_000, count: 1, capability: 100}, "compute capability 10.0", true},
		{fakeDriver{cuda: 13_000, count: 1, capability: 110}, "compute capability 11.0", true},
		{fakeDriver{cuda: 13_000, count: 1, capability: 121}, "compute capability 12.1", true},
	} {
		t.Run(c.want, func(t *testing.T) {
			cache := fakeMachine(t, c.driver)
			expectRefusal(t, "cuda", true, c.want)
			if c.autoTells {
				expectChoice(t, "auto", Device{}, c.want)
			} else if _, description, err := Select(t.Context(), "auto", nil); !strings.HasPrefix(description, "cpu, ") || strings.Contains(description, "GPU") {
				t.Errorf("auto gives %q, error %v", description, err)
			}
			if cache.gpuFetches > 0 {
				t.Error("auto fetched the GPU build")
			}
		})
	}
}

func TestSetupFetchesUnlessTheBuildHasNoCodeForTheGPU(t *testing.T) {
	for capability, fetches := range map[int]bool{0: true, 70: false, 75: true, 87: true, 90: true, 103: false, 120: true, 121: false} {
		t.Run(fmt.Sprint(capability), func(t *testing.T) {
			cache := fakeMachine(t, fakeDriver{cuda: 13_000, count: min(capability, 1), capability: capability})
			err := InstallGPUBuild(t.Context(), Device{CUDA: true}, nil)
			if (err == nil) != fetches || (cache.gpuFetches > 0) != fetches {
				t.Errorf("error %v after %d fetches", err, cache.gpuFetches)
			}
		})
	}
}

func TestCUDAFetchesOnFirstNeed(t *testing.T) {
	cache := fakeMachine(t, twoGPUs)
	expectRefusal(t, "cuda:2", true, "the last GPU is cuda:1")
	if cache.gpuFetches > 0 {
		t.Error("fetched for a GPU that is not there")
	}
	expectChoice(t, "cuda:1", Device{CUDA: true, Index: 1}, "cuda:1 (Model 101)")
}

func TestAutoNamesTheRemedyForAnUnusedGPU(t *testing.T) {
	cache := fakeMachine(t, twoGPUs)
	expectChoice(t, "auto", Device{}, "polyview setup --device cuda")
	expectRefusal(t, "cuda", false, "the CPU build is loaded")
	if cache.gpuFetches > 0 {
		t.Error("fetched a build that this process can't load")
	}
}

func TestAnInstalledGPUBuildServesEveryDeviceInAnyOrder(t *testing.T) {
	fakeMachine(t, twoGPUs)
	if err := fetchGPUBuild(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	expectChoice(t, "cpu", Device{}, "cpu")
	expectChoice(t, "", Device{CUDA: true}, "cuda:0 (Model 100)")
	expectChoice(t, "cuda", Device{CUDA: true}, "cuda:0 (Model 100)")
}

func TestAProviderThatFailsIsAnErrorForCUDAAndAReasonForAuto(t *testing.T) {
	fakeMachine(t, twoGPUs)
	startProvider = func(context.Context, Library, Device) error { return errors.New("out of\nmemory") }
	expectRefusal(t, "cuda", false, "out of memory")
	expectChoice(t, "auto", Device{}, "out of memory")
}

func TestTheUsersOwnBuildMayBeForAnOlderCUDA(t *testing.T) {
	cache := fakeMachine(t, oldDriver)
	t.Setenv(LibraryVariable, cache.path("own.so"))
	if err := os.WriteFile(cache.path("own.so"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, "cuda", false, "has no "+cudaProviderFile)
	expectChoice(t, "auto", Device{}, "has no "+cudaProviderFile)
	if err := os.WriteFile(cache.path(cudaProviderFile), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	expectChoice(t, "cuda", Device{CUDA: true}, "Model 100")
}

func TestFirstContactPassesOnTheCPUAndFailsOnAnAbsentGPU(t *testing.T) {
	if _, err := Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := firstContact(t.Context(), Options{LikeGPU: true}); err != nil {
		t.Error(err)
	}
	if err := firstContact(t.Context(), Options{Device: Device{CUDA: true, Index: 9999}}); err == nil {
		t.Error("cuda:9999 passed")
	}
}

func TestALibraryOfNVIDIAsThatCannotLoadIsNamed(t *testing.T) {
	dir := t.TempDir()
	library := Library{Library: install.Library{Path: dir + "/libonnxruntime.so"}}
	if err := preloadNVIDIA(library); err != nil {
		t.Errorf("with none to load: %v", err)
	}
	if err := os.WriteFile(dir+"/libcudnn.so.9", []byte("damaged"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := preloadNVIDIA(library); err == nil || !strings.Contains(err.Error(), "libcudnn.so.9") {
		t.Errorf("error %v", err)
	}
}
