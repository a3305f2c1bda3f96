package source

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/store"
)

func TestALaterJobHashesASourceOnlyIfItsFilesHaveChanged(t *testing.T) {
	options, dir, other := settings.Options{Store: t.TempDir()}, writeModel(t, 1), writeModel(t, 2)
	job := func(name string) (fingerprint string, hashed bool) {
		set := openSet(t, options, Teaching, name)
		_, err := set.Label(t.Context(), randomText(1, 3))
		check(t, err)
		check(t, set.Close())
		return set[0].About().Fingerprint, set[0].(*model).newStamp != ""
	}
	settle := func() {
		for openSet(t, options, Teaching, dir)[0].About().Model.Stamp() == "" {
			time.Sleep(200 * time.Millisecond)
		}
	}
	settle()
	first, hashedFirst := job(dir)
	if again, hashed := job(dir); again != first || hashed || !hashedFirst {
		t.Fatalf("fingerprints %s and %s, hashed %t and %t", first, again, hashedFirst, hashed)
	}

	// Other weights, in the same file and with its size and date.
	path := filepath.Join(dir, "model.safetensors")
	before, err := os.Stat(path)
	check(t, err)
	weights, err := os.ReadFile(filepath.Join(other, "model.safetensors"))
	check(t, err)
	check(t, os.WriteFile(path, weights, 0o644))
	check(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	want, _ := job(other)
	atOnce, _ := job(dir)
	settle()
	if later, _ := job(dir); atOnce != want || later != want || want == first {
		t.Errorf("after the change %s and then %s, want %s", atOnce, later, want)
	}

	_, err = store.Prune(options.Store, func(store.Holding) bool { return true })
	if left, _ := filepath.Glob(filepath.Join(options.Store, "*", "*")); err != nil || len(left) > 0 {
		t.Errorf("error %v, and prune left %v", err, left)
	}
}
