package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/runtime"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"polyview": main}) }

func TestScripts(t *testing.T) {
	library, err := runtime.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv(runtime.LibraryVariable, library.Path)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("HF_HUB_OFFLINE", "1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"model": writeModel, "status": expectStatus},
	})
}

// model DIR [LABEL...] writes an untrained model, with a head if there are labels.
func writeModel(script *testscript.TestScript, _ bool, arguments []string) {
	words := strings.Fields("Ada Byron Lugo Paris Málaga in en lives vive . sleeps")
	script.Check(checkpointtest.Model{Hidden: 32, Words: words, Labels: arguments[1:]}.Write(script.MkAbs(arguments[0])))
}

// status N COMMAND... runs a command that must fail with that exit status.
func expectStatus(script *testscript.TestScript, _ bool, arguments []string) {
	err := script.Exec(arguments[1], arguments[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != arguments[0] {
		script.Fatalf("want status %s, got %v", arguments[0], err)
	}
}
