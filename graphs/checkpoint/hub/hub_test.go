package hub

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFetchesWhatIsNeededIntoTheStandardLayout(t *testing.T) {
	files := modelFiles()
	maps.Copy(files, map[string]string{"vocab.txt": "a", "pytorch_model.bin": "b", "README.md": "c"})
	f := newFakeHub(t, files)

	got := mustResolve(t, modelName)
	if want := (Snapshot{Dir: f.cached("snapshots", firstCommit), Name: modelName, Revision: firstCommit}); got != want {
		t.Errorf("snapshot = %+v, want %+v", got, want)
	}
	checkFolder(t, got.Dir, modelFiles())
	checkFolder(t, f.cached("refs"), map[string]string{"main": firstCommit})
	checkFolder(t, f.cached("blobs"), map[string]string{
		gitHash(files[configFile]): files[configFile], gitHash("{}"): "{}", largeFileHash(weights): weights,
	})
	target, err := os.Readlink(filepath.Join(got.Dir, weightsFile))
	if want := filepath.Join("..", "..", "blobs", largeFileHash(weights)); err != nil || target != want {
		t.Errorf("link = %q, %v; want %q", target, err, want)
	}
}

func TestCachedModelCostsOneLookupAndPinnedOneNone(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	mustResolve(t, modelName)
	f.takeRequests()

	mustResolve(t, modelName)
	for _, r := range f.takeRequests() {
		if r.method != http.MethodHead || !strings.HasSuffix(r.path, "/"+configFile) {
			t.Errorf("needless request %+v", r)
		}
	}
	mustResolve(t, modelName+"@"+firstCommit)
	if requests := f.takeRequests(); len(requests) > 0 {
		t.Errorf("a cached commit made the requests %+v", requests)
	}
}

func TestNewCommitReusesUnchangedBlobs(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	mustResolve(t, modelName)
	f.takeRequests()
	f.publish(secondCommit, configFile, `{"model_type": "roberta"}`)

	got := mustResolve(t, modelName)
	if ranges := f.takeRanges(); got.Revision != secondCommit || len(ranges) > 0 {
		t.Errorf("revision = %s after %d downloads of the weights", got.Revision, len(ranges))
	}
	checkFolder(t, got.Dir, f.files)
	checkFolder(t, f.cached("refs"), map[string]string{"main": secondCommit})
}

func TestRevisionWithSlashes(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	mustResolve(t, modelName+"@refs/pr/1")
	checkFolder(t, f.cached("refs", "refs", "pr"), map[string]string{"1": firstCommit})
}

func TestDeletedBlobIsFetchedAgain(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	mustResolve(t, modelName)
	if err := os.Remove(f.cached("blobs", largeFileHash(weights))); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}

func TestMirrorWithoutErrorCodes(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if _, exists := f.files[filepath.Base(r.URL.Path)]; exists {
			return false
		}
		w.WriteHeader(http.StatusNotFound)
		return true
	})
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}

func TestLocalPathsOpenNoConnection(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	t.Chdir(t.TempDir())
	mustWrite(t, filepath.Join(modelName, configFile), "{}")

	if got := mustResolve(t, modelName); got != (Snapshot{Dir: modelName}) {
		t.Errorf("snapshot = %+v", got)
	}
	for model, want := range map[string]string{
		"./absent":                   "does not exist",
		"../absent":                  "does not exist",
		"/absent/model":              "does not exist",
		"~/absent":                   "does not exist",
		"runs/today/model":           "neither an existing folder nor a hub name",
		"":                           "neither an existing folder nor a hub name",
		"a--b":                       "neither an existing folder nor a hub name",
		modelName + "/" + configFile: "give the folder",
		f.hub.URL + "/a/b":           "is a URL",
		"a/b@":                       "no valid revision",
		"a/b@../../x":                "no valid revision",
	} {
		checkRefused(t, model, want)
	}
	if requests := f.takeRequests(); len(requests) > 0 {
		t.Errorf("requests = %+v", requests)
	}
}

func TestOffline(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	want := mustResolve(t, modelName)
	f.takeRequests()
	t.Setenv("HF_HUB_OFFLINE", "true")

	if got := mustResolve(t, modelName); got != want {
		t.Errorf("snapshot = %+v, want %+v", got, want)
	}
	checkRefused(t, "owner/other", "unset HF_HUB_OFFLINE")
	if err := os.Remove(filepath.Join(want.Dir, weightsFile)); err != nil {
		t.Fatal(err)
	}
	checkRefused(t, modelName, "not complete")
	if requests := f.takeRequests(); len(requests) > 0 {
		t.Errorf("requests = %+v", requests)
	}
}

func TestUnreachableHubFallsBackOnTheCache(t *testing.T) {
	for name, fail := range map[string]interceptor{
		"dropped":    func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) },
		"overloaded": func(w http.ResponseWriter, _ *http.Request) bool { refuse(w, 503, ""); return true },
		"login page": func(http.ResponseWriter, *http.Request) bool { return true },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeHub(t, modelFiles())
			want := mustResolve(t, modelName)
			f.setInterceptor(fail)
			if got := mustResolve(t, modelName); got != want {
				t.Errorf("snapshot = %+v, want %+v", got, want)
			}
			checkRefused(t, "owner/other", "check the connection")
		})
	}
}

func TestFailedUpdateKeepsTheCompleteSnapshot(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	want := mustResolve(t, modelName)
	f.publish(secondCommit, weightsFile, "new")
	f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if isWeightsDownload(r) {
			w.WriteHeader(http.StatusBadGateway)
		}
		return isWeightsDownload(r)
	})
	if got := mustResolve(t, modelName); got != want {
		t.Errorf("snapshot = %+v, want %+v", got, want)
	}
	checkFolder(t, f.cached("refs"), map[string]string{"main": firstCommit})
}

func TestRefusalsNameTheRemedy(t *testing.T) {
	for missing, want := range map[string]string{
		configFile: "no config.json", "tokenizer.json": "no tokenizer", weightsFile: "no weights",
	} {
		files := modelFiles()
		delete(files, missing)
		newFakeHub(t, files)
		checkRefused(t, modelName, want)
	}
	f := newFakeHub(t, modelFiles())
	t.Setenv("HF_TOKEN", "made-up")
	checkRefused(t, "owner/mistyped", "check the spelling")
	checkRefused(t, modelName+"@v9", `no revision "v9"`)
	f.setInterceptor(func(w http.ResponseWriter, _ *http.Request) bool {
		refuse(w, http.StatusForbidden, "GatedRepo")
		return true
	})
	checkRefused(t, modelName, "accept its terms")

	for want, answer := range map[string]struct {
		status int
		reason string
	}{
		"doesn't accept the token": {http.StatusUnauthorized, "Invalid credentials in Authorization header"},
		"resource is disabled":     {http.StatusForbidden, "Access to this resource is disabled."},
		"raises the limit":         {http.StatusTooManyRequests, ""},
	} {
		f.setInterceptor(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("X-Error-Message", answer.reason)
			w.WriteHeader(answer.status)
			return true
		})
		checkRefused(t, modelName, want)
	}
}

func TestTokenStaysWithTheHub(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	t.Setenv("HF_TOKEN", "made-up")
	mustResolve(t, modelName)
	reachedStorage := false
	for _, r := range f.takeRequests() {
		want := "Bearer made-up"
		if r.atStorage { // the same host on another port, which net/http alone would trust
			want, reachedStorage = "", true
		}
		if r.authorization != want {
			t.Errorf("request %+v, want the authorization %q", r, want)
		}
	}
	if !reachedStorage {
		t.Error("nothing was asked of the storage host")
	}
}

func TestNamesFromTheServerCannotEscape(t *testing.T) {
	for _, shard := range []string{"../../../../x.safetensors", "/x.safetensors", `..\x.safetensors`, "x.bin"} {
		files := modelFiles()
		delete(files, weightsFile)
		files[weightsFile+indexSuffix] = fmt.Sprintf(`{"weight_map": {"x": %q}}`, shard)
		newFakeHub(t, files)
		checkRefused(t, modelName, "not a .safetensors file inside")
	}
	f := newFakeHub(t, modelFiles())
	f.setInterceptor(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("X-Repo-Commit", "../../../x")
		w.Header().Set("ETag", gitHash(""))
		return true
	})
	checkRefused(t, modelName, "no valid commit")
	checkFolder(t, filepath.Dir(f.cacheDir), map[string]string{})
}

func TestAcceptedReferencesStayInTheCache(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "b", "..", ".", "/", "/..", `\`, "-", "@"})
	rapid.Check(t, func(t *rapid.T) {
		model := rapid.SampledFrom([]string{"", "a@"}).Draw(t, "start") + strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		ref, err := parseReference(model)
		if err != nil {
			return
		}
		c := newCache("root", ref.name)
		refs := c.path("refs") + string(filepath.Separator)
		if filepath.Dir(c.path()) != "root" || !strings.HasPrefix(c.path("refs", ref.revision), refs) {
			t.Fatalf("%q leads to %s", model, c.path("refs", ref.revision))
		}
	})
}
