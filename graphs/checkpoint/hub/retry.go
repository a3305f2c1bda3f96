package hub

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts = 5
	longestWait = 5 * time.Minute // the window of the hub's rate limit
)

// firstWait is the pause before a second attempt; it doubles from there. Tests shorten it.
var firstWait = 500 * time.Millisecond

// retry repeats try while it fails transiently.
func retry(ctx context.Context, attempts uint, try func() error) error {
	_, err := backoff.Retry(ctx, func() (any, error) {
		err := try()
		transient, ok := errors.AsType[*transientError](err)
		if !ok || transient.retryAfter > longestWait {
			return nil, backoff.Permanent(err)
		}
		return nil, err
	}, backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0),
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: firstWait, Multiplier: 2, MaxInterval: longestWait}))
	return err
}

// spentLimit matches the hub's RateLimit header when no request remains: "resolvers";r=0;t=55.
var spentLimit = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

// askedWait returns how long the server wants to be left alone, or 0.
func askedWait(header http.Header) time.Duration {
	asked := header.Get("Retry-After")
	if match := spentLimit.FindStringSubmatch(header.Get("RateLimit")); match != nil {
		asked = match[1]
	}
	if date, err := http.ParseTime(asked); err == nil {
		return max(time.Until(date), 0)
	}
	wait, _ := time.ParseDuration(asked + "s") // 0 if absent
	return max(wait, 0)
}
