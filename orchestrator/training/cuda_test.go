//go:build cuda

package training

import (
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

func TestCUDAGivesTheSameModel(t *testing.T) {
	device, description, err := runtime.Select(t.Context(), "cuda", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(description)
	options := runtime.Options{Device: device}
	t.Run("float32", func(t *testing.T) { compareWithTheHost(t, trial{options, graphs.FP32, steepRate, 1e-3}) })
	t.Run("TensorFloat-32", func(t *testing.T) { compareWithTheHost(t, trial{options, graphs.TF32, gentleRate, 5e-2}) })
}
