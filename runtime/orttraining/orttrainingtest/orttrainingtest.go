// Package orttrainingtest gives tests the real training API.
package orttrainingtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/polyview/polyview/runtime/orttraining"
)

// Use names a library for the length of the test, and returns its path: the user's own, or else
// that of tools/trainingapi. It skips the test only on a platform that has no training wheel.
func Use(t *testing.T) string {
	t.Helper()
	if own := os.Getenv(orttraining.LibraryVariable); own != "" {
		return own
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("set " + orttraining.LibraryVariable + " to test the training API on this platform")
	}
	_, source, _, _ := runtime.Caller(0)
	build := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(source), "../../../tools/trainingapi/build.sh"))
	build.Stderr = t.Output()
	output, err := build.Output()
	if err != nil {
		t.Fatal("building the training library: ", err)
	}
	path := strings.TrimSpace(string(output))
	t.Setenv(orttraining.LibraryVariable, path)
	return path
}
