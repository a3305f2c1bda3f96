package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	parent, elsewhere := t.TempDir(), t.TempDir()
	abandoned, precious := filepath.Join(parent, prefix+"1", "work"), filepath.Join(elsewhere, "precious")
	err := errors.Join(os.MkdirAll(abandoned, 0o755), os.Mkdir(filepath.Join(parent, ".mine"), 0o755),
		os.WriteFile(precious, nil, 0o644), os.Symlink(elsewhere, filepath.Join(parent, prefix+"link")))
	if err != nil {
		t.Fatal(err)
	}
	err = In(parent, func(held string) error {
		nested := In(parent, func(string) error { return nil })
		_, err := os.Stat(held)
		return errors.Join(nested, err)
	})
	left, _ := os.ReadDir(parent)
	linked, _ := os.ReadDir(elsewhere)
	if err != nil || len(left) != 2 || len(linked) != 1 {
		t.Errorf("%v; left %v, and behind the link %v", err, left, linked)
	}
}

func TestNeighboursKeepTheirFolders(t *testing.T) {
	parent := t.TempDir()
	var neighbours errgroup.Group
	neighbours.SetLimit(8)
	for range 400 {
		neighbours.Go(func() error {
			return In(parent, func(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), nil, 0o644) })
		})
	}
	if err := neighbours.Wait(); err != nil {
		t.Error(err)
	}
}
