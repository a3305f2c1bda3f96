package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/runtime/scratch"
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
func Make(dir string, fill func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	if err := unix.Access(filepath.Dir(dir), unix.W_OK); err != nil {
		return fmt.Errorf("can't write beside %s; choose an --out in a folder that you may write to: %w", dir, err)
	}
	return scratch.In(filepath.Dir(dir), func(staged string) error {
		if err := fill(staged); err != nil {
			return err
		}
		// Unlike os.Rename, this replaces a folder if it is empty.
		if err := unix.Rename(staged, dir); err != nil {
			return fmt.Errorf("can't put the model in the place of %s; choose a new folder for --out: %w", dir, err)
		}
		return nil
	})
}
