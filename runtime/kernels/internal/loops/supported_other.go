//go:build !amd64

package loops

// Supported returns the sets that this CPU can run, the fastest first.
func Supported() []*Set { return nil }
