package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

var (
	errNotFound   = errors.New("not found")
	errNoFile     = errors.New("no such file")
	errNoRevision = errors.New("no such revision")
	errDenied     = errors.New("access was refused")
	errGated      = fmt.Errorf("it is gated, and %w", errDenied)
	errRange      = errors.New("the partial download doesn't fit the file")
)

// transientError is a failure that may pass: the network's, or an overloaded server's.
type transientError struct {
	cause      error
	retryAfter time.Duration // as the server asked, or 0
	advanced   bool          // the attempt got further than any before it
}

func (e *transientError) Error() string { return e.cause.Error() }
func (e *transientError) Unwrap() error { return e.cause }

func isTransient(err error) bool {
	_, ok := errors.AsType[*transientError](err)
	return ok
}

func statusError(response *http.Response) error {
	switch response.Header.Get("X-Error-Code") {
	case "EntryNotFound":
		return errNoFile
	case "RevisionNotFound":
		return errNoRevision
	case "GatedRepo":
		return errGated
	}
	status := response.StatusCode
	err := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errDenied
	case status == http.StatusRequestedRangeNotSatisfiable:
		return errRange
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // 0 if absent or a date
		return &transientError{cause: err, retryAfter: time.Duration(seconds) * time.Second}
	}
	return err
}

// explainLookup adds the remedy to the hub's refusals.
func explainLookup(err error, ref reference) error {
	const signIn = "set HF_TOKEN to a token that can read it, or run `hf auth login`"
	switch {
	case errors.Is(err, errGated):
		return fmt.Errorf("%w; accept its terms at %s/%s, then %s", err, defaultEndpoint, ref.name, signIn)
	case errors.Is(err, errNoRevision):
		return fmt.Errorf("it has no revision %q; put a branch, tag or commit of it after the @", ref.revision)
	case errors.Is(err, errNoFile):
		return errNoConfig
	// To keep private names secret, the hub refuses access to models that don't exist.
	case errors.Is(err, errNotFound), errors.Is(err, errDenied):
		return fmt.Errorf("it is neither a local folder nor a model that the hub offers (%w); "+
			"check the spelling, and if it is private, %s", err, signIn)
	}
	return err
}

const (
	maxAttempts = 5
	longestWait = time.Minute
)

// firstWait is the pause before a second attempt; it doubles from there. Tests shorten it.
var firstWait = 500 * time.Millisecond

// retry repeats try while it fails transiently. An attempt that advanced starts
// the count afresh, so a long download survives any number of dropped connections.
func retry(ctx context.Context, attempts int, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		transient, ok := errors.AsType[*transientError](err)
		if ok && transient.advanced {
			attempt = 1
		}
		if !ok || attempt >= attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(firstWait<<(attempt-1), transient.retryAfter), longestWait)):
		}
	}
}
