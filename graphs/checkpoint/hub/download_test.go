package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"pgregory.net/rapid"
)

// sendPart promises the rest of the weights, and sends at most limit bytes of them.
func sendPart(w http.ResponseWriter, r *http.Request, limit int) {
	offset, _ := strconv.Atoi(strings.Trim(r.Header.Get("Range"), "bytes=-"))
	w.Header().Set("Content-Length", strconv.Itoa(len(weights)-offset))
	if offset > 0 {
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = io.WriteString(w, weights[offset:min(offset+limit, len(weights))])
	w.(http.Flusher).Flush()
}

// onWeights hands the downloads of the weights to serve, with their number from 0.
func (f *fakeHub) onWeights(serve func(n int, w http.ResponseWriter, r *http.Request)) {
	n := -1
	f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if isWeightsDownload(r) {
			n++
			serve(n, w, r)
		}
		return isWeightsDownload(r)
	})
}

func TestDownloadSurvivesDroppedConnections(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	rapid.Check(t, func(r *rapid.T) {
		if err := os.RemoveAll(f.cached("blobs", largeFileHash(weights))); err != nil {
			r.Fatal(err)
		}
		limit := rapid.IntRange(len(weights)/(2*maxAttempts), len(weights)).Draw(r, "bytes per connection")
		f.onWeights(func(_ int, w http.ResponseWriter, r *http.Request) { sendPart(w, r, limit) })

		var reported []int64
		snapshot, err := Resolve(t.Context(), modelName, func(file string, done, total int64) {
			if file == weightsFile && total == int64(len(weights)) {
				reported = append(reported, done)
			}
		})
		if err != nil {
			r.Fatal(err)
		}
		if data, err := os.ReadFile(filepath.Join(snapshot.Dir, weightsFile)); err != nil || string(data) != weights {
			r.Fatalf("got %d bytes, %v", len(data), err)
		}
		if !slices.IsSorted(reported) || !slices.Contains(reported, int64(len(weights))) {
			r.Fatalf("progress = %v", reported)
		}
	})
}

func TestPartialFileFromAnEarlierRun(t *testing.T) {
	for name, test := range map[string]struct {
		partial string
		ranges  []string
	}{
		"good":     {weights[:300], []string{"bytes=300-"}},
		"whole":    {weights, nil},
		"damaged":  {"wrong", []string{"bytes=5-", ""}},
		"too long": {weights + "x", []string{"bytes=10001-", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeHub(t, modelFiles())
			mustWrite(t, f.cached("blobs", largeFileHash(weights)+".incomplete"), test.partial)
			checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
			if got := f.takeRanges(); !slices.Equal(got, test.ranges) {
				t.Errorf("ranges = %q, want %q", got, test.ranges)
			}
		})
	}
}

func TestServerThatIgnoresRanges(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.onWeights(func(n int, w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		sendPart(w, r, 300+n*len(weights))
	})
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}

func TestRetriesWhenBusy(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable} {
		f := newFakeHub(t, modelFiles())
		seen := make(map[string]bool)
		f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			key := r.Method + r.URL.Path
			if seen[key] {
				return false
			}
			seen[key] = true
			w.WriteHeader(status)
			return true
		})
		checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
	}
}

func TestWaitsAsLongAsTheServerAsks(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.onWeights(func(n int, w http.ResponseWriter, r *http.Request) {
		if n > 0 {
			sendPart(w, r, len(weights))
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	start := time.Now()
	mustResolve(t, modelName)
	if elapsed := time.Since(start); elapsed < time.Second {
		t.Errorf("tried again after %v", elapsed)
	}
}

func TestGivesUpOnAServerThatNeverRecovers(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.onWeights(func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	checkRefused(t, modelName, "502")
	if got := len(f.takeRanges()); got != maxAttempts {
		t.Errorf("%d attempts, want %d", got, maxAttempts)
	}
}

func TestStalledDownloadIsResumed(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.5")
	f.onWeights(func(n int, w http.ResponseWriter, r *http.Request) {
		sendPart(w, r, 300+n*len(weights))
		if n == 0 {
			<-r.Context().Done()
		}
	})
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}

func TestTruncatedDownloadFailsAndTheNextRunResumes(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.onWeights(func(n int, w http.ResponseWriter, r *http.Request) { sendPart(w, r, max(300-300*n, 0)) })
	checkRefused(t, modelName, "run again to resume")
	f.takeRequests()
	f.setInterceptor(nil)
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
	if got := f.takeRanges(); !slices.Equal(got, []string{"bytes=300-"}) {
		t.Errorf("ranges = %q", got)
	}
}

func TestFullDiskIsNamedAndTheNextRunSucceeds(t *testing.T) {
	const fullDevice = "/dev/full" // Every write to it fails as on a full disk.
	if _, err := os.Stat(fullDevice); err != nil {
		t.Skip(err)
	}
	f := newFakeHub(t, modelFiles())
	partial := f.cached("blobs", largeFileHash(weights)+".incomplete")
	if err := errors.Join(makeParent(partial), os.Symlink(fullDevice, partial)); err != nil {
		t.Fatal(err)
	}
	checkRefused(t, modelName, "is full")
	if got := len(f.takeRanges()); got != 1 {
		t.Errorf("%d attempts, though no retry makes room", got)
	}
	if err := os.Remove(partial); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}

func TestWrongContentNeverLands(t *testing.T) {
	for _, content := range []string{strings.Repeat("x", len(weights)), weights + "x"} {
		f := newFakeHub(t, modelFiles())
		f.onWeights(func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, content) })
		checkRefused(t, modelName, "doesn't match its hash")
		if left, err := filepath.Glob(f.cached("blobs", largeFileHash(weights)+"*")); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v, %v", left, err)
		}
	}
}

func TestCancelledDownloadIsKeptForTheNextRun(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	f.onWeights(func(_ int, w http.ResponseWriter, r *http.Request) {
		sendPart(w, r, 300)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Resolve(ctx, modelName, func(file string, done, _ int64) {
		if file == weightsFile && done == 300 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error = %v", err)
	}
	f.setInterceptor(nil)
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
	if got := f.takeRanges(); !slices.Equal(got, []string{"", "bytes=300-"}) {
		t.Errorf("ranges = %q", got)
	}
}

func TestConcurrentCallersAndProcessesDownloadOnce(t *testing.T) {
	const childMark = "POLYVIEW_TEST_CHILD"
	if os.Getenv(childMark) != "" { // The environment names the parent's server and cache.
		mustResolve(t, modelName)
		return
	}
	f := newFakeHub(t, modelFiles())
	t.Setenv(childMark, "1")
	f.onWeights(func(_ int, w http.ResponseWriter, r *http.Request) {
		time.Sleep(300 * time.Millisecond) // so that the others arrive meanwhile
		sendPart(w, r, len(weights))
	})
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			if output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
		callers.Go(func() {
			if _, err := Resolve(t.Context(), modelName, nil); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	checkFolder(t, f.cached("snapshots", firstCommit), modelFiles())
	if got := len(f.takeRanges()); got != 1 {
		t.Errorf("%d downloads of the weights", got)
	}
}

func TestWaitsForTheLockThatHuggingfaceHubTakes(t *testing.T) {
	f := newFakeHub(t, modelFiles())
	path := filepath.Join(f.cacheDir, ".locks", "models--owner--model", largeFileHash(weights)+".lock")
	mustWrite(t, path, "")
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := Resolve(ctx, modelName, nil); !errors.Is(err, context.DeadlineExceeded) || len(f.takeRanges()) > 0 {
		t.Errorf("did not wait: %v", err)
	}
	if err := lock.Unlock(); err != nil {
		t.Fatal(err)
	}
	checkFolder(t, mustResolve(t, modelName).Dir, modelFiles())
}
