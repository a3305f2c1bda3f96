package cudatest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/polyview/polyview/runtime"
)

// Options are those of sessions on the stand-in. When the test ends, it fails if any of them
// computed on the CPU, or copied to the host before its run's end.
func Options(t *testing.T) runtime.Options {
	dir := t.TempDir()
	t.Cleanup(func() {
		strays, err := Strays(dir)
		if err != nil || len(strays) > 0 {
			t.Errorf("error %v; nodes off the GPU: %q", err, strays)
		}
	})
	return runtime.Options{Device: runtime.Device{CUDA: true}, Threads: 1, Profile: filepath.Join(dir, "profile")}
}

// Strays lists the nodes that took more than a shape to or through the CPU, by the profiles in a folder.
func Strays(dir string) (strays []string, err error) {
	profiles, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	if len(profiles) == 0 {
		return nil, fmt.Errorf("no session left a profile in %s", dir)
	}
	for _, path := range profiles {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var events []struct{ Args node }
		if err := json.Unmarshal(content, &events); err != nil {
			return nil, err
		}
		for _, event := range events {
			if n := event.Args; n.Operator == "MemcpyToHost" || n.Provider == "CPUExecutionProvider" && !n.isAboutShapes() {
				strays = append(strays, fmt.Sprint(n.Operator, n.Inputs))
			}
		}
	}
	return strays, nil
}

type node struct {
	Operator string             `json:"op_name"`
	Provider string             `json:"provider"`
	Inputs   []map[string][]int `json:"input_type_shape"`
	Outputs  []map[string][]int `json:"output_type_shape"`
}

// isAboutShapes tells the arithmetic on a few lengths, which the provider leaves to the host on purpose.
func (n node) isAboutShapes() bool {
	const mostAxes = 8
	for _, value := range append(n.Inputs, n.Outputs...) {
		dims, isInteger := value["int64"]
		if !isInteger || len(dims) > 1 || len(dims) == 1 && dims[0] > mostAxes {
			return false
		}
	}
	return true
}

// Work is what the provider asked of the stand-in.
type Work struct {
	// Launches counts the kernels, and the calls of cuBLAS and cuDNN that compute, by name.
	Launches map[string]int
	// Moves are the copies and fills, but for the Downloads to the host.
	Moves, Downloads int
	// Streams are those on which copies were queued.
	Streams map[string]bool
}

// Watch returns the work of a function.
func Watch(t *testing.T, do func()) Work {
	t.Helper()
	path := os.Getenv(logVariable)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	do()
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	work := Work{Launches: map[string]int{}, Streams: map[string]bool{}}
	for line := range strings.Lines(string(log)) {
		switch kind, name, _ := strings.Cut(strings.TrimSpace(line), " "); kind {
		case "launch":
			work.Launches[name]++
		case "stream":
			work.Streams[name] = true
		case "download":
			work.Downloads++
		default:
			work.Moves++
		}
	}
	return work
}

// Launched counts the launches whose names hold some text.
func (w Work) Launched(text string) (count int) {
	for name, launches := range w.Launches {
		if strings.Contains(name, text) {
			count += launches
		}
	}
	return count
}
