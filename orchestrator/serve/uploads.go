package serve

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

// uploads are the bodies that are arriving, the oldest first. One too many cuts off the oldest,
// so stalled ones take bounded memory and keep nobody out.
type uploads struct {
	mu       sync.Mutex
	arriving []*http.ResponseController
}

func (u *uploads) begin(upload *http.ResponseController, most int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.arriving = append(u.arriving, upload)
	if len(u.arriving) > most {
		_ = u.arriving[0].SetReadDeadline(time.Now()) // or else its connection has ended already
		u.arriving = u.arriving[1:]
	}
}

func (u *uploads) end(upload *http.ResponseController) (wasCutOff bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	at := slices.Index(u.arriving, upload)
	if at >= 0 {
		u.arriving = slices.Delete(u.arriving, at, at+1)
	}
	return at < 0
}
