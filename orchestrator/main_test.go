package orchestrator_test

import (
	"context"
	"errors"
	"log"
	"os"
	"testing"

	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/scratch"
)

// TestMain takes ONNX Runtime from the user's cache, and then gives the tests a cache of their own.
func TestMain(m *testing.M) {
	if _, err := runtime.Load(context.Background()); err != nil {
		log.Fatal(err)
	}
	err := scratch.In(os.TempDir(), func(home string) error {
		if err := errors.Join(os.Setenv("HF_HUB_OFFLINE", "1"), os.Setenv("HOME", home), os.Setenv("XDG_CACHE_HOME", home)); err != nil {
			return err
		}
		m.Run()
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
