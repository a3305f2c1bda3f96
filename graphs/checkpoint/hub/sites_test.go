package hub

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestDownloadsDoNotMixWhereLocksFailOrAlwaysSucceed(t *testing.T) {
	const callers, part = 3, 3000
	for name, failure := range map[string]error{"fails": syscall.ENOSYS, "always succeeds": nil} {
		t.Run(name, func(t *testing.T) {
			realLock := tryLock
			t.Cleanup(func() { tryLock = realLock })
			tryLock = func(*flock.Flock, context.Context, time.Duration) (bool, error) { return failure == nil, failure }
			f := newFakeHub(t, modelFiles())
			f.onWeights(func(_ int, w http.ResponseWriter, r *http.Request) { sendPart(w, r, part) })

			var done, midway sync.WaitGroup
			midway.Add(callers)
			for range callers {
				meet := sync.OnceFunc(func() {
					midway.Done()
					midway.Wait()
				})
				done.Go(func() {
					defer meet()
					_, err := Resolve(t.Context(), modelName, func(file string, done, _ int64) {
						if file == weightsFile && done >= part {
							meet()
						}
					})
					if err != nil {
						t.Error(err)
					}
				})
			}
			done.Wait()
			checkFolder(t, f.cached("snapshots", firstCommit), modelFiles())
			if left, _ := filepath.Glob(f.cached("blobs", "*"+partialSuffix)); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestAnotherProcesssPartIsResumedOnlyOnceItIsIdle(t *testing.T) {
	for age, want := range map[time.Duration]string{0: "", time.Hour: "bytes=300-"} {
		f := newFakeHub(t, modelFiles())
		partial := f.cached("blobs", largeFileHash(weights)+".other"+partialSuffix)
		mustWrite(t, partial, weights[:300])
		if err := os.Chtimes(partial, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
		if got := f.takeRanges(); !slices.Equal(got, []string{want}) || isFile(partial) {
			t.Errorf("after %v: ranges %q, the part remains: %v", age, got, isFile(partial))
		}
	}
}

func TestAMirrorWhoseETagsAreNotHashes(t *testing.T) {
	for _, etag := range []string{`"65a1f0c2-2710"`, `W/"../../../x"`, `"d41d8cd98f00b204e9800998ecf8427e-12"`} {
		f := newFakeHub(t, modelFiles())
		f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			content, exists := f.files[filepath.Base(r.URL.Path)]
			if exists {
				w.Header().Set("X-Repo-Commit", firstCommit)
				w.Header().Set("ETag", etag) // the same for every file
				http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
			}
			return exists
		})
		checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
		if blobs, _ := os.ReadDir(f.cached("blobs")); len(blobs) != len(f.files) {
			t.Errorf("%s: the blobs are %v", etag, blobs)
		}
	}
}

func TestAnExpiredTokenStopsOnlyAGatedModel(t *testing.T) {
	for _, gated := range []bool{false, true} {
		f := newFakeHub(t, modelFiles())
		t.Setenv("HF_TOKEN", "expired")
		f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			hasToken := r.Header.Get("Authorization") != ""
			if hasToken {
				w.WriteHeader(http.StatusUnauthorized)
			} else if gated {
				refuse(w, http.StatusUnauthorized, "GatedRepo")
			}
			return hasToken || gated
		})
		if gated {
			checkRefused(t, modelName, "may have expired; accept its terms")
			checkRefused(t, modelName, "hf auth login")
		} else {
			checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
		}
	}
}
