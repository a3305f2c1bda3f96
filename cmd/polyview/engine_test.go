package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/install"
	"github.com/polyview/polyview/runtime/orttraining"
	"github.com/polyview/polyview/runtime/orttraining/orttrainingtest"
)

func TestScriptsWithTheTrainingLibrary(t *testing.T) {
	orttrainingtest.Use(t)
	cache, _ := os.UserCacheDir() // which has the library now
	library, err := runtime.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "engine"),
		Setup: func(env *testscript.Env) error {
			env.Setenv(runtime.LibraryVariable, library.Path)
			env.Setenv(orttraining.LibraryVariable, os.Getenv(orttraining.LibraryVariable))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
			return linkTrainingLibrary(cache, env.Getenv("XDG_CACHE_HOME"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"model": writeModel, "status": expectStatus},
	})
}

// linkTrainingLibrary shares the library, and not the store of soft labels beside it.
func linkTrainingLibrary(from, to string) error {
	folder := "polyview/onnxruntime-training-" + install.TrainingVersion
	return errors.Join(os.MkdirAll(to+"/polyview", 0o755), os.Symlink(filepath.Join(from, folder), filepath.Join(to, folder)))
}
