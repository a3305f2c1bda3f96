package install

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const licencesFolder = "licences"

// wheel is a Python package that holds libraries. None of its Python runs.
type wheel struct {
	name, version string
	platform      string // pip's tag
	sha256        string
	folder        string // where the libraries are in it
	libraries     []pinnedFile
	licences      []string // patterns
}

// pinnedFile is checked at every start. A large one has no hash, which would take seconds.
type pinnedFile struct {
	name   string
	size   int64
	sha256 string
}

func (f pinnedFile) isIn(dir string) bool {
	path := filepath.Join(dir, f.name)
	info, err := os.Stat(path)
	return err == nil && info.Size() == f.size && (f.sha256 == "" || hasSHA256(path, f.sha256))
}

func hasSHA256(path, pinned string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == pinned
}

// unpack downloads the wheel, and puts its libraries in dir and its licences in dir/licences/NAME.
func (w wheel) unpack(ctx context.Context, dir string) error {
	scratch, licences := filepath.Join(dir, "download"), filepath.Join(dir, licencesFolder, w.name)
	if err := errors.Join(os.MkdirAll(scratch, 0o755), os.MkdirAll(licences, 0o755)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	downloaded, err := w.download(ctx, scratch)
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(downloaded)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()

	for _, library := range w.libraries {
		err = errors.Join(err, extract(archive, path.Join(w.folder, library.name), dir))
	}
	for _, pattern := range w.licences {
		err = errors.Join(err, extract(archive, pattern, licences))
	}
	return err
}

// download fetches the wheel into an empty folder, checks it, and returns its path. It leaves the index, proxy
// and certificates to pip's own settings, and names a Python version so that the result doesn't depend on the user's.
func (w wheel) download(ctx context.Context, dir string) (string, error) {
	pip, err := findPip()
	if err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, pip[0], append(pip[1:], "download", "--quiet", "--no-deps", "--no-cache-dir",
		"--only-binary=:all:", "--python-version=3.12", "--platform="+w.platform, "--dest="+dir, w.name+"=="+w.version)...)
	command.Dir = dir // `python3 -m` would prefer a pip.py in the user's folder
	// The system's temporary folder may be too small.
	command.Env = append(command.Environ(), "TMPDIR="+dir)
	if output, err := command.CombinedOutput(); err != nil {
		lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
		return "", fmt.Errorf("pip: %w: %s", err, lines[len(lines)-1])
	}
	found, _ := fs.Glob(os.DirFS(dir), "*.whl") // the pattern is valid
	if len(found) != 1 || !hasSHA256(filepath.Join(dir, found[0]), w.sha256) {
		return "", errors.New("pip left no wheel with the pinned SHA-256")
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

// extract copies the one file that matches pattern into dir. It replaces a file there
// without writing to it, since a process may have that one loaded.
func extract(files fs.FS, pattern, dir string) error {
	found, _ := fs.Glob(files, pattern) // a bad pattern finds nothing
	if len(found) != 1 {
		return fmt.Errorf("there is no %s", pattern)
	}
	member, err := files.Open(found[0])
	if err != nil {
		return err
	}
	defer func() { _ = member.Close() }()
	file, err := renameio.NewPendingFile(filepath.Join(dir, path.Base(found[0])), renameio.WithTempDir(dir), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, member); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
