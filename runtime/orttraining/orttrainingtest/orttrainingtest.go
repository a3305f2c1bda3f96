// Package orttrainingtest gives tests the real training API.
package orttrainingtest

import (
	"runtime"
	"testing"

	"github.com/polyview/polyview/runtime/orttraining"
)

// Use installs the training API as `polyview setup` does. It skips the test only on a platform that has no training wheel.
func Use(t *testing.T) {
	t.Helper()
	err := orttraining.Install(t.Context(), nil)
	if err != nil && runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}
