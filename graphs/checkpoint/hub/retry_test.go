package hub

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitsFollowTheHeaders(t *testing.T) {
	every := func(wait time.Duration) []time.Duration { return slices.Repeat([]time.Duration{wait}, maxAttempts-1) }
	for name, test := range map[string]struct {
		header, value string
		waits         []time.Duration
	}{
		"seconds":     {"Retry-After", "120", every(2 * time.Minute)},
		"spent limit": {"RateLimit", `"resolvers";r=0;t=55`, every(55 * time.Second)},
		"open limit":  {"RateLimit", `"resolvers";r=10;t=55`, []time.Duration{firstWait, 2 * firstWait, 4 * firstWait, 8 * firstWait}},
		// The bubble's clock starts at midnight on this day.
		"date":     {"Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT", []time.Duration{30 * time.Second, firstWait, 2 * firstWait, 4 * firstWait}},
		"too long": {"Retry-After", "86400", nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{}}
			response.Header.Set(test.header, test.value)
			var waits []time.Duration
			last := time.Now()
			err := retry(t.Context(), maxAttempts, func() error {
				waits, last = append(waits, time.Since(last)), time.Now()
				return statusError(response)
			})
			if !errors.Is(err, errRateLimit) || !slices.Equal(waits[1:], test.waits) {
				t.Errorf("%s: %v after the waits %v, want %v", name, err, waits[1:], test.waits)
			}
		})
	}
}
