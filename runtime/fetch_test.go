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
	"testing/fstest"
)

// fakePip puts a pip on the path that delivers a wheel with the given content, and pins the content "library".
func fakePip(t *testing.T, delivered string) {
	dir := t.TempDir()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	err := archive.AddFS(fstest.MapFS{
		"onnxruntime/capi/" + libraryNames()[0]: {Data: []byte(delivered)},
		"onnxruntime/LICENSE":                   {Data: []byte("licence")},
		"onnxruntime/ThirdPartyNotices.txt":     {Data: []byte("notices")},
	})
	script := "#!/bin/sh\nexec /bin/cp '" + dir + "/wheel' onnxruntime-fake.whl\n"
	if err := errors.Join(err, archive.Close(), os.WriteFile(dir+"/wheel", content.Bytes(), 0o644),
		os.WriteFile(dir+"/pip3", []byte(script), 0o755)); err != nil {
		t.Fatal(err)
	}
	real := wheels
	t.Cleanup(func() { wheels = real })
	wheels = map[string]wheel{goruntime.GOOS + "/" + goruntime.GOARCH: {"any", fmt.Sprintf("%x", sha256.Sum256([]byte("library")))}}
	for variable, setting := range map[string]string{"PATH": dir, "HOME": dir, "XDG_CACHE_HOME": dir, LibraryVariable: ""} {
		t.Setenv(variable, setting)
	}
}

func TestTheLibraryIsFetchedOnceAndAgainIfDamaged(t *testing.T) {
	fakePip(t, "library")
	for i, want := range []string{"fetched with pip", "in the cache", "fetched with pip"} {
		library, err := locate(t.Context())
		if content, _ := os.ReadFile(library.Path); err != nil || library.Origin != want || string(content) != "library" {
			t.Fatalf("call %d: %+v holds %q, error %v; want %s", i, library, content, err, want)
		}
		if i == 1 {
			if err := os.Truncate(library.Path, 3); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestABundleHasTheLibraryAndItsNotices(t *testing.T) {
	fakePip(t, "library")
	cached, err := locate(t.Context())
	dir := t.TempDir()
	if err := errors.Join(err, os.Remove(filepath.Dir(cached.Path)+"/LICENSE"), Bundle(t.Context(), dir)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{libraryNames()[0]: "library", "licences/onnxruntime/LICENSE": "licence", "licences/onnxruntime/ThirdPartyNotices.txt": "notices"} {
		if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != want {
			t.Errorf("%s holds %q, error %v", name, content, err)
		}
	}
}

func TestALibraryWithAnotherHashIsNotKept(t *testing.T) {
	fakePip(t, "something else")
	_, err := locate(t.Context())
	cache, _ := CacheDir()
	if kept, _ := filepath.Glob(cache + "/*/*"); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(kept) > 0 {
		t.Errorf("error %v, kept %v", err, kept)
	}
}

func TestWithoutPipTheMessageNamesTheRemedy(t *testing.T) {
	fakePip(t, "library")
	t.Setenv("PATH", t.TempDir())
	if _, err := locate(t.Context()); err == nil || !strings.Contains(err.Error(), LibraryVariable) {
		t.Errorf("error %v", err)
	}
}

func TestALibraryBesideTheExecutableComesBeforeTheCache(t *testing.T) {
	fakePip(t, "library")
	executable, _ := os.Executable()
	beside := filepath.Join(filepath.Dir(executable), libraryNames()[1])
	if err := os.WriteFile(beside, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(beside) })
	if library, err := locate(t.Context()); err != nil || library.Path != beside || !hasOwnLibrary() {
		t.Errorf("%+v, error %v", library, err)
	}

	// One that came with the executable is used too, but doesn't stand in the way of the GPU build.
	dir := filepath.Dir(executable)
	t.Cleanup(func() { _, _ = os.RemoveAll(dir+"/licences"), os.Remove(dir+"/"+libraryNames()[0]) })
	if err := Bundle(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if library, err := locate(t.Context()); err != nil || filepath.Dir(library.Path) != dir || hasOwnLibrary() {
		t.Errorf("%+v, error %v", library, err)
	}
}

func TestLoadTurnsTelemetryOff(t *testing.T) {
	library, err := Load(t.Context())
	if err != nil || library.Version == "" || os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Errorf("%+v, error %v, ORT_DISABLE_TELEMETRY=%q", library, err, os.Getenv("ORT_DISABLE_TELEMETRY"))
	}
}
