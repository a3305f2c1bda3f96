package orchestrator

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/store"
)

// shortFingerprint is how many digits of a fingerprint are shown, and suffice to name it.
const shortFingerprint = 12

// StoreDescription is what a soft-label store holds.
type StoreDescription struct {
	Dir     string          `json:"store"`
	Bytes   int64           `json:"bytes"`
	Sources []store.Holding `json:"sources"`
}

func describeStore(dir string) (*StoreDescription, error) {
	holdings, err := store.List(dir)
	return &StoreDescription{Dir: dir, Bytes: totalBytes(holdings), Sources: holdings}, err
}

func totalBytes(holdings []store.Holding) (bytes int64) {
	for _, h := range holdings {
		bytes += h.Bytes
	}
	return bytes
}

func (d *StoreDescription) String() string {
	if len(d.Sources) == 0 {
		return fmt.Sprintf("store %s: empty", d.Dir)
	}
	rows, damaged := []string{"fingerprint\tsentences\twords\tprecision\tsize\tlast used\tsource or encoder"}, 0
	for _, h := range d.Sources {
		if h.Adapted != nil {
			h.Words = h.Adapted.Words
		}
		rows = append(rows, fmt.Sprintf("%.*s\t%d\t%d\t%s\t%s\t%s\t%s", shortFingerprint, h.Fingerprint, h.Sentences, h.Words,
			strings.Trim(fmt.Sprint(h.Precisions), "[]"), host.Size(h.Bytes), h.LastUsed.Format(time.DateOnly), cmp.Or(h.Name, "unknown")))
		damaged += h.Damaged
	}
	text := fmt.Sprintf("store %s: %s\n%s", d.Dir, host.Size(d.Bytes), tabulate(rows))
	if damaged > 0 {
		text += fmt.Sprintf("%d chunks are damaged; the next job that needs them makes them again", damaged)
	}
	return strings.TrimSpace(text)
}
