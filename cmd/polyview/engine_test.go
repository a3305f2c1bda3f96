package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
	"github.com/polyview/polyview/runtime/orttraining/orttrainingtest"
)

func TestScriptsWithTheTrainingLibrary(t *testing.T) {
	trainingLibrary := orttrainingtest.Use(t)
	library, err := runtime.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "engine"),
		Setup: func(env *testscript.Env) error {
			env.Setenv(runtime.LibraryVariable, library.Path)
			env.Setenv(orttraining.LibraryVariable, trainingLibrary)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"model": writeModel, "status": expectStatus},
	})
}
