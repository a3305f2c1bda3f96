package runtime

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// fakeIndex is a folder of wheels that a pip on the path delivers.
type fakeIndex string

// newFakeIndex pins small stand-ins for the CPU and GPU builds, and empties the user's cache.
func newFakeIndex(t *testing.T) fakeIndex {
	if goruntime.GOOS+"/"+goruntime.GOARCH != gpuPlatform {
		t.Skip("there is no GPU build for this platform")
	}
	fakePip(t, "library")
	index := fakeIndex(os.Getenv("PATH"))
	script := fmt.Sprintf("#!/bin/sh\nfor last; do :; done\necho $last >>'%[1]s/requests'\n"+
		"exec /bin/cp '%[1]s'/$last fake.whl\n", index)
	if err := errors.Join(os.WriteFile(index.path("pip3"), []byte(script), 0o755),
		os.Rename(index.path("wheel"), index.path("onnxruntime=="+Version))); err != nil {
		t.Fatal(err)
	}
	replace(t, &microsoftGPUWheel, index.add(t, "microsoft", libraryNames()[0], cudaProviderFile))
	replace(t, &nvidiaWheels, []gpuWheel{index.add(t, "nvidia", "libcudart.so")})
	return index
}

func replace[T any](t *testing.T, variable *T, value T) {
	before := *variable
	t.Cleanup(func() { *variable = before })
	*variable = value
}

func (f fakeIndex) path(name string) string { return filepath.Join(string(f), name) }

// add writes a wheel in which each file holds its own name.
func (f fakeIndex) add(t *testing.T, name string, libraries ...string) gpuWheel {
	wheel := gpuWheel{name: name, version: "1", folder: "lib", licences: []string{"*/LICENSE"}}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, file := range append(libraries, "LICENSE") {
		member, err := archive.Create("lib/" + file)
		if err == nil {
			_, err = member.Write([]byte(file))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, library := range libraries {
		wheel.libraries = append(wheel.libraries, sizedFile{library, int64(len(library))})
	}
	if err := errors.Join(archive.Close(), os.WriteFile(f.path(name+"==1"), content.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	wheel.sha256 = fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))
	return wheel
}

// gpuFetches counts the times that pip was asked for the GPU build.
func (f fakeIndex) gpuFetches() int {
	requests, _ := os.ReadFile(f.path("requests")) // absent until the first
	return bytes.Count(requests, []byte("microsoft"))
}

func TestTheGPUBuildIsFetchedOnceAndThenPreferred(t *testing.T) {
	index := newFakeIndex(t)
	var fetches errgroup.Group
	for range 3 {
		fetches.Go(func() error { return FetchGPUBuild(t.Context(), nil) })
	}
	if err := errors.Join(fetches.Wait(), FetchGPUBuild(t.Context(), nil)); err != nil || index.gpuFetches() != 1 {
		t.Fatalf("%d fetches, error %v", index.gpuFetches(), err)
	}
	library, err := locate(t.Context())
	if err != nil || !library.hasCUDAProvider() {
		t.Fatalf("%+v, error %v", library, err)
	}
	for _, file := range []string{"libcudart.so", "licences/nvidia/LICENSE", "licences/microsoft/LICENSE"} {
		if content, err := os.ReadFile(filepath.Join(filepath.Dir(library.Path), file)); string(content) != filepath.Base(file) {
			t.Errorf("%s holds %q, error %v", file, content, err)
		}
	}
}

func TestADamagedGPUBuildIsPassedOverAndFetchedAgain(t *testing.T) {
	index := newFakeIndex(t)
	dir, _ := gpuBuildDir()
	if err := errors.Join(FetchGPUBuild(t.Context(), nil), os.Truncate(dir+"/libcudart.so", 1),
		os.MkdirAll(dir+".partial/download", 0o755), os.WriteFile(dir+".partial/download/stale.whl", nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	if library, err := locate(t.Context()); err != nil || library.hasCUDAProvider() {
		t.Errorf("%+v, error %v", library, err)
	}
	if err := FetchGPUBuild(t.Context(), nil); err != nil || index.gpuFetches() != 2 || !gpuBuildIsIn(dir) {
		t.Errorf("%d fetches, error %v", index.gpuFetches(), err)
	}
}

func TestAWheelWithAnotherHashLeavesNothingOfTheGPUBuild(t *testing.T) {
	newFakeIndex(t).add(t, "nvidia", "libcudart.so", "something else")
	err := FetchGPUBuild(t.Context(), nil)
	cache, _ := CacheDir()
	if kept, _ := filepath.Glob(cache + "/*/*"); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(kept) > 0 {
		t.Errorf("error %v, kept %v", err, kept)
	}
}
