package hub

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

var (
	errNotFound   = errors.New("not found")
	errNoFile     = errors.New("no such file")
	errNoRevision = errors.New("no such revision")
	errDenied     = errors.New("access was refused")
	errGated      = fmt.Errorf("it is gated, and %w", errDenied)
	errBadToken   = fmt.Errorf("the hub doesn't accept the token, so %w", errDenied)
	errRateLimit  = errors.New("the server answered 429 Too Many Requests")
)

// transientError is a failure that may pass: the network's, or an overloaded server's.
type transientError struct {
	cause      error
	retryAfter time.Duration // as the server asked, or 0
}

func (e *transientError) Error() string { return e.cause.Error() }

// Unwrap also tells backoff how long to wait.
func (e *transientError) Unwrap() []error {
	if e.retryAfter == 0 {
		return []error{e.cause}
	}
	return []error{e.cause, &backoff.RetryAfterError{Duration: e.retryAfter}}
}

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
	status, reason := response.StatusCode, response.Header.Get("X-Error-Message")
	err := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	if reason != "" {
		err = fmt.Errorf("%w: %q", err, reason)
	}
	switch {
	case reason == "Invalid credentials in Authorization header":
		return errBadToken
	case status == http.StatusForbidden && reason != "": // a disabled model, a token without the right, a quota
		return fmt.Errorf("%w: %q", errDenied, reason)
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errDenied
	case status == http.StatusRequestedRangeNotSatisfiable:
		return errCorrupt // The partial download is longer than the file.
	case status == http.StatusTooManyRequests:
		return &transientError{cause: errRateLimit, retryAfter: askedWait(response.Header)}
	case status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		return &transientError{cause: err, retryAfter: askedWait(response.Header)}
	}
	return err
}

// explain adds the remedy to the hub's refusals.
func explain(err error, ref reference) error {
	const signIn = "set HF_TOKEN to a token that can read it, or run `hf auth login`"
	switch {
	case errors.Is(err, errGated):
		return fmt.Errorf("%w; accept its terms at %s/%s, then %s", err, defaultEndpoint, ref.name, signIn)
	case errors.Is(err, errBadToken):
		return fmt.Errorf("%w; %s", err, signIn)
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
