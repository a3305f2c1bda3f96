package host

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
	out, store := DiskNeed{dir + "/new/out", "--out", most}, DiskNeed{dir + "/store", "--store", most}
	if alone, both := CheckDisks(out), CheckDisks(out, store); alone != nil || both == nil || !strings.Contains(both.Error(), "another --store") {
		t.Errorf("alone: %v; both: %v", alone, both)
	}
}

func TestAJobLargerThanTheMemoryIsRefused(t *testing.T) {
	if small, huge := CheckMemory(1<<20), CheckMemory(1<<60); small != nil || huge == nil {
		t.Errorf("a megabyte: %v; an exabyte: %v", small, huge)
	}
}
