package orchestrator

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestNeedsOnOneDiskAddUp(t *testing.T) {
	dir := t.TempDir()
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		t.Fatal(err)
	}
	most := int64(float64(disk.Bavail) * float64(disk.Bsize) * 0.6)
	out, store := diskNeed{dir + "/new/out", "--out", most}, diskNeed{dir + "/store", "--store", most}
	if alone, both := checkDisks(out), checkDisks(out, store); alone != nil || both == nil || !strings.Contains(both.Error(), "another --store") {
		t.Errorf("alone: %v; both: %v", alone, both)
	}
}

func TestAJobLargerThanTheMemoryIsRefused(t *testing.T) {
	if small, huge := checkMemory(1<<20), checkMemory(1<<60); small != nil || huge == nil {
		t.Errorf("a megabyte: %v; an exabyte: %v", small, huge)
	}
}
