package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const modelName = "owner/model"

var (
	firstCommit  = strings.Repeat("a", 40)
	secondCommit = strings.Repeat("b", 40)
	weights      = strings.Repeat("0123456789", 1000)
)

func TestMain(m *testing.M) {
	firstWait = time.Millisecond
	if err := flag.Set("rapid.seed", "1"); err != nil { // The command line can still choose another.
		log.Fatal(err)
	}
	m.Run()
}

// An interceptor may answer a request in the server's place, and reports whether it did.
type interceptor func(http.ResponseWriter, *http.Request) bool

// fakeHub serves one model as the hub does: small files through a relative
// redirect, and weights through a redirect to a storage host.
type fakeHub struct {
	hub, storage *httptest.Server
	cacheDir     string

	mu        sync.Mutex
	commit    string
	files     map[string]string
	intercept interceptor
	requests  []seenRequest
}

type seenRequest struct {
	atStorage                              bool
	method, path, authorization, byteRange string
}

func modelFiles() map[string]string {
	return map[string]string{
		configFile: `{"model_type": "bert"}`, "tokenizer.json": "{}", "tokenizer_config.json": "{}", weightsFile: weights,
	}
}

// newFakeHub starts the servers and points the environment at them and at an empty cache.
func newFakeHub(t *testing.T, files map[string]string) *fakeHub {
	t.Helper()
	f := &fakeHub{commit: firstCommit, files: files}
	f.hub = httptest.NewServer(f.handler(false, f.serveHub))
	f.storage = httptest.NewServer(f.handler(true, f.serveContent))
	t.Cleanup(f.hub.Close)
	t.Cleanup(f.storage.Close)
	home := clearEnvironment(t)
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_ENDPOINT", f.hub.URL)
	f.cacheDir = filepath.Join(home, "hub")
	return f
}

func clearEnvironment(t *testing.T) (home string) {
	for _, name := range []string{
		"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME", "HF_ENDPOINT",
		"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE",
		"HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT",
	} {
		t.Setenv(name, "")
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func (f *fakeHub) handler(atStorage bool, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.requests = append(f.requests,
			seenRequest{atStorage, r.Method, r.URL.EscapedPath(), r.Header.Get("Authorization"), r.Header.Get("Range")})
		if f.intercept == nil || !f.intercept(w, r) {
			serve(w, r)
		}
	}
}

func (f *fakeHub) serveHub(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/content/") {
		f.serveContent(w, r)
		return
	}
	rest, isModel := strings.CutPrefix(r.URL.EscapedPath(), "/"+modelName+"/resolve/")
	revision, file, _ := strings.Cut(rest, "/")
	content, exists := f.files[file]
	switch {
	case !isModel:
		refuse(w, http.StatusUnauthorized, "RepoNotFound")
	case !slices.Contains([]string{"main", "refs%2Fpr%2F1", f.commit}, revision):
		refuse(w, http.StatusNotFound, "RevisionNotFound")
	case !exists:
		refuse(w, http.StatusNotFound, "EntryNotFound")
	case strings.HasSuffix(file, ".safetensors"):
		w.Header().Set("X-Repo-Commit", f.commit)
		w.Header().Set("X-Linked-Etag", strconv.Quote(largeFileHash(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, f.storage.URL+"/content/"+file, http.StatusFound)
	default:
		w.Header().Set("X-Repo-Commit", f.commit)
		http.Redirect(w, r, "/content/"+file, http.StatusTemporaryRedirect)
	}
}

func (f *fakeHub) serveContent(w http.ResponseWriter, r *http.Request) {
	content := f.files[strings.TrimPrefix(r.URL.Path, "/content/")]
	w.Header().Set("ETag", "W/"+strconv.Quote(gitHash(content)))
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
}

func isWeightsDownload(r *http.Request) bool {
	return r.Method == http.MethodGet && r.URL.Path == "/content/"+weightsFile
}

func gitHash(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func largeFileHash(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (f *fakeHub) setInterceptor(intercept interceptor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = intercept
}

func (f *fakeHub) publish(commit, file, content string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.commit, f.files[file] = commit, content
}

// takeRequests returns the requests since the last call.
func (f *fakeHub) takeRequests() []seenRequest {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

// takeRanges returns the Range header of each request for weights since the last call.
func (f *fakeHub) takeRanges() []string {
	var ranges []string
	for _, r := range f.takeRequests() {
		if r.atStorage {
			ranges = append(ranges, r.byteRange)
		}
	}
	return ranges
}

func (f *fakeHub) cached(parts ...string) string {
	return filepath.Join(f.cacheDir, "models--owner--model", filepath.Join(parts...))
}

func mustResolve(t *testing.T, model string) Snapshot {
	t.Helper()
	snapshot, err := Resolve(t.Context(), model, nil)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func checkRefused(t *testing.T, model, want string) {
	t.Helper()
	if _, err := Resolve(t.Context(), model, nil); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("Resolve(%q) = %v, want an error with %q", model, err, want)
	}
}

func checkFolder(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	got := make(map[string]string)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		got[entry.Name()] = string(data)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", dir, diff)
	}
}

func mustWrite(t *testing.T, path, content string) {
	t.Helper()
	if err := writeFile(path, content); err != nil {
		t.Fatal(err)
	}
}
