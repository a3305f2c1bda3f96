package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/polyview/polyview/orchestrator/internal/host"
)

// Vacant returns the absolute path of a folder that is absent or empty, and can be replaced.
func Vacant(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return filepath.Abs(dir)
	case err != nil:
		return "", fmt.Errorf("--out must be a folder: %w", err)
	case len(files) > 0:
		return "", fmt.Errorf("%s is not empty, and nothing in it is overwritten; %s", dir, chooseAnotherOut)
	case host.RealPath(dir) == host.RealPath("."):
		return "", errors.New("--out can't be the current folder, since the finished folder takes its place; name a new one inside it")
	}
	return host.RealPath(dir), nil
}

// Make fills a hidden folder beside dir, and then renames it.
func Make(dir string, fill func(dir string) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".polyview-export-")
	if err != nil {
		return fmt.Errorf("can't write beside %s; choose an --out in a folder that you may write to: %w", dir, err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	staged := filepath.Join(scratch, "model") // scratch itself is private to the user
	if err := os.Mkdir(staged, 0o755); err != nil {
		return err
	}
	if err := fill(staged); err != nil {
		return err
	}
	// Unlike os.Rename, this replaces a folder if it is empty.
	if err := syscall.Rename(staged, dir); err != nil {
		return fmt.Errorf("can't put the model in the place of %s; choose a new folder for --out: %w", dir, err)
	}
	return nil
}
