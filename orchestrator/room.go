package orchestrator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// checkRoom refuses a job that the disks or the memory can't hold.
func (r *transferRun) checkRoom(e *Estimate) error {
	needs := []diskNeed{{r.Out, "--out", max(e.OutBytes-sizeOf(r.out.path(stateFile)), 1)}}
	if e.StoreBytes > 0 {
		dir, _ := r.storeDir() // the estimate has found it
		needs = append(needs, diskNeed{dir, "--store", e.StoreBytes})
	}
	return errors.Join(checkDisks(needs...), checkMemory(e.MemoryBytes))
}

// diskNeed is what a job will write into a folder, which may not exist yet.
type diskNeed struct {
	dir, flag string
	bytes     int64
}

func checkDisks(needs ...diskNeed) (problems error) {
	promised := map[any]int64{} // by disk
	for _, need := range needs {
		dir, _ := filepath.Abs(need.dir)
		for !exists(dir) {
			dir = filepath.Dir(dir)
		}
		var folder syscall.Stat_t
		var disk unix.Statfs_t
		err := errors.Join(unix.Access(dir, unix.W_OK), syscall.Stat(dir, &folder), unix.Statfs(dir, &disk))
		if err == nil && folder.Mode&syscall.S_IFMT != syscall.S_IFDIR {
			err = syscall.ENOTDIR
		}
		promised[folder.Dev] += need.bytes
		free := int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // Bsize is 32 bits wide on macOS
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("can't write in %s; choose another %s: %w", dir, need.flag, err))
		} else if disk.Blocks > 0 && free < promised[folder.Dev] { // some network disks tell no size
			problems = errors.Join(problems, fmt.Errorf("the disk of %s has %s free, and this job needs %s on it; make room, or choose another %s",
				need.dir, size(free), size(promised[folder.Dev]), need.flag))
		}
	}
	return problems
}

// checkMemory takes the limit of a container or a cluster job, and otherwise the machine's.
func checkMemory(need int64) error {
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := provider(); err == nil && limit < uint64(need) {
			return fmt.Errorf("this job needs at least %s of memory and may use %s; use a smaller model, or in training --freeze-layers or a lower --batch-size",
				size(need), size(int64(limit)))
		}
	}
	return nil
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
