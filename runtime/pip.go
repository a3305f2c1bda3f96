package runtime

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// downloadWheel fetches one wheel into a folder that has none, and returns its path.
// It leaves the index, proxy and certificates to pip's own settings. It names a
// Python version so that the result doesn't depend on the user's; no code of the wheel runs.
func downloadWheel(ctx context.Context, requirement, platform, dir string) (string, error) {
	pip, err := findPip()
	if err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, pip[0], append(pip[1:], "download", "--quiet", "--no-deps", "--no-cache-dir",
		"--only-binary=:all:", "--python-version=3.12", "--platform="+platform, "--dest="+dir, requirement)...)
	command.Dir = dir // `python3 -m` would prefer a pip.py in the user's folder
	// The system's temporary folder may be too small.
	command.Env = append(command.Environ(), "TMPDIR="+dir)
	if output, err := command.CombinedOutput(); err != nil {
		lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
		return "", fmt.Errorf("pip: %w: %s", err, lines[len(lines)-1])
	}
	found, _ := fs.Glob(os.DirFS(dir), "*.whl") // the pattern is valid
	if len(found) != 1 {
		return "", errors.New("pip left no wheel")
	}
	return filepath.Join(dir, found[0]), nil
}

func findPip() ([]string, error) {
	for _, command := range [][]string{{"pip3"}, {"pip"}, {"python3", "-m", "pip"}} {
		if _, err := exec.LookPath(command[0]); err == nil {
			return command, nil
		}
	}
	return nil, errors.New("pip is not installed")
}
