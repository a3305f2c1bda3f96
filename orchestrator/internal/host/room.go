package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

// DiskNeed is what a job will write into a folder, which may not exist yet.
type DiskNeed struct {
	Dir, Flag string
	Bytes     int64
}

// CheckDisks refuses needs that the disks can't hold together.
func CheckDisks(needs ...DiskNeed) (problems error) {
	promised := map[any]int64{} // by disk
	for _, need := range needs {
		dir, _ := filepath.Abs(need.Dir)
		for !Exists(dir) {
			dir = filepath.Dir(dir)
		}
		var folder syscall.Stat_t
		var disk unix.Statfs_t
		err := errors.Join(unix.Access(dir, unix.W_OK), syscall.Stat(dir, &folder), unix.Statfs(dir, &disk))
		if err == nil && folder.Mode&syscall.S_IFMT != syscall.S_IFDIR {
			err = syscall.ENOTDIR
		}
		promised[folder.Dev] += need.Bytes
		free := int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // Bsize is 32 bits wide on macOS
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("can't write in %s; choose another %s: %w", dir, need.Flag, err))
		} else if disk.Blocks > 0 && free < promised[folder.Dev] { // some network disks tell no size
			problems = errors.Join(problems, fmt.Errorf("the disk of %s has %s free, and this job needs %s on it; make room, or choose another %s",
				need.Dir, Size(free), Size(promised[folder.Dev]), need.Flag))
		}
	}
	return problems
}

// CheckMemory takes the limit of a container or a cluster job, and otherwise the machine's.
func CheckMemory(need int64) error {
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := provider(); err == nil && limit < uint64(need) {
			return fmt.Errorf("this job needs about %s of memory and may use %s; use a smaller model, or in training --effort quick, --freeze-layers or a lower --batch-size",
				Size(need), Size(int64(limit)))
		}
	}
	return nil
}

// Size spells a number of bytes.
func Size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// RealPath resolves a folder that exists.
func RealPath(dir string) string {
	absolute, _ := filepath.Abs(dir)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}
