package hub

import (
	"maps"
	"path/filepath"
	"strconv"
	"testing"
)

func adapterFiles(base string) map[string]string {
	return map[string]string{AdapterConfigFile: `{"base_model_name_or_path": ` + strconv.Quote(base) + `}`, adapterWeightFiles[0]: "changes"}
}

func TestAnAdapterOnTheHubComesWithTheBaseThatItNames(t *testing.T) {
	base := t.TempDir()
	for _, others := range []map[string]string{{}, modelFiles()} {
		files := adapterFiles(base)
		maps.Copy(files, others)
		newFakeHub(t, maps.Clone(files))
		delete(files, weightsFile)
		for _, offline := range []string{"", "1"} {
			t.Setenv("HF_HUB_OFFLINE", offline)
			snapshot := mustResolve(t, modelName)
			checkFolder(t, snapshot.Dir, files)
			if snapshot.BaseDir != base {
				t.Errorf("the base is %q", snapshot.BaseDir)
			}
		}
	}
}

func TestALocalAdapterFetchesItsBase(t *testing.T) {
	newFakeHub(t, modelFiles())
	write := func(dir, base string) string {
		for name, content := range adapterFiles(base) {
			mustWrite(t, filepath.Join(dir, name), content)
		}
		return dir
	}
	checkFolder(t, mustResolve(t, write(t.TempDir(), modelName)).BaseDir, modelFiles())
	checkRefused(t, write(t.TempDir(), ""), "names no base model")
	checkRefused(t, write(t.TempDir(), filepath.Join(t.TempDir(), "gone")), "base_model_name_or_path")
	itself := t.TempDir()
	checkRefused(t, write(itself, itself), "has an adapter too")
}

func TestTheHubIsAskedForACardOnce(t *testing.T) {
	for _, card := range []string{"", "A model"} {
		f := newFakeHub(t, modelFiles())
		if card != "" {
			f.publish(firstCommit, cardFile, card)
		}
		snapshot := mustResolve(t, modelName)
		first := snapshot.Card(t.Context())
		f.takeRequests()
		if second := snapshot.Card(t.Context()); string(first) != card || string(second) != card || len(f.takeRequests()) > 0 {
			t.Errorf("got %q, then %q, want %q without a request", first, second, card)
		}
	}
}
