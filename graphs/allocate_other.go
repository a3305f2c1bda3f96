//go:build !linux

package graphs

// Allocate returns zeros.
func Allocate(size int) []byte { return make([]byte, size) }
