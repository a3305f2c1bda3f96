package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"
)

var names = libraryNames[runtime.GOOS]

// fakeIndex is a folder of wheels that a pip on the path delivers.
type fakeIndex string

// newFakeIndex pins small stand-ins for the CPU and GPU builds, and empties the user's cache.
func newFakeIndex(t *testing.T) fakeIndex {
	index := fakeIndex(t.TempDir())
	script := fmt.Sprintf("#!/bin/sh\nfor last; do :; done\necho $last >>'%[1]s/requests'\nexec /bin/cp '%[1]s'/$last fake.whl\n", index)
	if err := os.WriteFile(index.path("pip3"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, variable := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(variable, string(index))
	}
	t.Setenv(LibraryVariable, "")
	cpu, gpu := cpuBuilds, gpuBuild
	t.Cleanup(func() { cpuBuilds, gpuBuild = cpu, gpu })
	cpuBuilds = map[string]build{platform: {folder: "onnxruntime", wheels: []wheel{index.add(t, "onnxruntime", names[0])}}}
	gpuBuild.wheels = []wheel{index.add(t, "microsoft", names[0], cudaProviderFile), index.add(t, "nvidia", "libcudart.so")}
	return index
}

func (f fakeIndex) path(name string) string { return filepath.Join(string(f), name) }

// add writes a wheel in which each file holds its own name.
func (f fakeIndex) add(t *testing.T, name string, libraries ...string) wheel {
	hash := func(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
	files := fstest.MapFS{}
	for _, licence := range microsoftLicences {
		files[licence] = &fstest.MapFile{Data: []byte(filepath.Base(licence))}
	}
	var pinned []pinnedFile
	for _, library := range libraries {
		files["onnxruntime/capi/"+library] = &fstest.MapFile{Data: []byte(library)}
		pinned = append(pinned, pinnedFile{library, int64(len(library)), hash([]byte(library))})
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	if err := errors.Join(archive.AddFS(files), archive.Close(), os.WriteFile(f.path(name+"==1"), content.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	return microsoftWheel(name, "1", "any", hash(content.Bytes()), pinned...)
}

func isOwn(library Library) bool {
	own, _ := Own()
	return own == library
}

func needGPUPlatform(t *testing.T) {
	if platform != gpuPlatform {
		t.Skip("there is no GPU build for this platform")
	}
}

func TestTheLibraryIsFetchedOnceAndAgainIfDamaged(t *testing.T) {
	newFakeIndex(t)
	for i, want := range []string{"fetched with pip", "in the cache", "fetched with pip"} {
		library, err := Locate(t.Context())
		if content, _ := os.ReadFile(library.Path); err != nil || library.Origin != want || string(content) != names[0] {
			t.Fatalf("call %d: %+v holds %q, error %v; want %s", i, library, content, err, want)
		}
		if i == 1 {
			if err := os.WriteFile(library.Path, bytes.ToUpper([]byte(names[0])), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestABundleHasTheLibraryAndItsNotices(t *testing.T) {
	newFakeIndex(t)
	cached, err := Locate(t.Context())
	dir := t.TempDir()
	if err := errors.Join(err, os.Remove(filepath.Dir(cached.Path)+"/licences/onnxruntime/LICENSE"), Bundle(t.Context(), dir)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{names[0]: names[0], "licences/onnxruntime/LICENSE": "LICENSE", "licences/onnxruntime/ThirdPartyNotices.txt": "ThirdPartyNotices.txt"} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != want {
			t.Errorf("%s holds %q, error %v", name, content, err)
		}
	}
}

func TestALibraryWithAnotherHashIsNotKept(t *testing.T) {
	newFakeIndex(t).add(t, "onnxruntime", "something else")
	_, err := Locate(t.Context())
	cache, _ := CacheDir()
	if kept, _ := filepath.Glob(cache + "/*/*"); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(kept) > 0 {
		t.Errorf("error %v, kept %v", err, kept)
	}
}

func TestWithoutPipTheMessageNamesTheRemedy(t *testing.T) {
	newFakeIndex(t)
	t.Setenv("PATH", t.TempDir())
	if _, err := Locate(t.Context()); err == nil || !strings.Contains(err.Error(), LibraryVariable) {
		t.Errorf("error %v", err)
	}
}

func TestALibraryBesideTheExecutableComesBeforeTheCache(t *testing.T) {
	newFakeIndex(t)
	executable, _ := os.Executable()
	beside := filepath.Join(filepath.Dir(executable), names[1])
	if err := os.WriteFile(beside, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(beside) })
	if library, err := Locate(t.Context()); err != nil || library.Path != beside || !isOwn(library) {
		t.Errorf("%+v, error %v", library, err)
	}

	// One that came with the executable is used too, but doesn't stand in the way of the GPU build.
	dir := filepath.Dir(executable)
	t.Cleanup(func() { _, _ = os.RemoveAll(dir+"/licences"), os.Remove(dir+"/"+names[0]) })
	if err := Bundle(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if library, err := Locate(t.Context()); err != nil || filepath.Dir(library.Path) != dir || isOwn(library) {
		t.Errorf("%+v, error %v", library, err)
	}
}

// gpuFetches counts the times that pip was asked for the GPU build.
func (f fakeIndex) gpuFetches() int {
	requests, _ := os.ReadFile(f.path("requests")) // absent until the first
	return bytes.Count(requests, []byte("microsoft"))
}

func TestTheGPUBuildIsFetchedOnceAndThenPreferred(t *testing.T) {
	needGPUPlatform(t)
	index := newFakeIndex(t)
	var fetches errgroup.Group
	for range 3 {
		fetches.Go(func() error { return FetchGPUBuild(t.Context(), nil) })
	}
	if err := errors.Join(fetches.Wait(), FetchGPUBuild(t.Context(), nil)); err != nil || index.gpuFetches() != 1 {
		t.Fatalf("%d fetches, error %v", index.gpuFetches(), err)
	}
	library, err := Locate(t.Context())
	if err != nil || library.RequireCUDA() != nil {
		t.Fatalf("%+v, error %v", library, err)
	}
	for _, file := range []string{"libcudart.so", "licences/nvidia/LICENSE", "licences/microsoft/LICENSE"} {
		if content, err := os.ReadFile(filepath.Join(filepath.Dir(library.Path), file)); string(content) != filepath.Base(file) {
			t.Errorf("%s holds %q, error %v", file, content, err)
		}
	}
}

func TestADamagedGPUBuildIsPassedOverAndFetchedAgain(t *testing.T) {
	needGPUPlatform(t)
	index := newFakeIndex(t)
	path, _, _ := gpuBuild.find()
	host, _ := os.Hostname()
	dir := filepath.Dir(path)
	scratch := dir + ".partial-" + host + "/download"
	if err := errors.Join(FetchGPUBuild(t.Context(), nil), os.Truncate(dir+"/libcudart.so", 1),
		os.MkdirAll(scratch, 0o755), os.WriteFile(scratch+"/stale.whl", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	if library, err := Locate(t.Context()); err != nil || library.RequireCUDA() == nil {
		t.Errorf("%+v, error %v", library, err)
	}
	if err := FetchGPUBuild(t.Context(), nil); err != nil || index.gpuFetches() != 2 || !gpuBuild.wheels[1].libraries[0].isIn(dir) {
		t.Errorf("%d fetches, error %v", index.gpuFetches(), err)
	}
}

func TestAWheelWithAnotherHashLeavesNothingOfTheGPUBuild(t *testing.T) {
	needGPUPlatform(t)
	newFakeIndex(t).add(t, "nvidia", "libcudart.so", "something else")
	err := FetchGPUBuild(t.Context(), nil)
	cache, _ := CacheDir()
	if kept, _ := filepath.Glob(cache + "/*/*"); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(kept) > 0 {
		t.Errorf("error %v, kept %v", err, kept)
	}
}
