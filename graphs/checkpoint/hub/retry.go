package hub

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"
)

const (
	maxAttempts = 5
	longestWait = 5 * time.Minute // the window of the hub's rate limit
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
		if !ok || attempt >= attempts || transient.retryAfter > longestWait {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(firstWait<<(attempt-1), transient.retryAfter)):
		}
	}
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
