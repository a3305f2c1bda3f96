//go:build !linux

package graphs

// PreferHugePages does nothing outside Linux.
func PreferHugePages([]byte) {}
