package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/polyview/polyview/graphs/checkpoint/hub"
)

// settling is longer than a tick of any file system's clock. A file that is younger could change again and keep its date.
const settling = 3 * time.Second

// Stamp stands for all that [Checkpoint.Fingerprints] hashes, but knows the weights only by their files' identities, sizes and dates.
// One of those dates can't be set back, so any change gives another stamp. It is empty if there can be none.
func (c *Checkpoint) Stamp() string {
	files, err := hub.WeightFiles(c.Snapshot.Dir)
	if err != nil || c.IsONNX() || c.adapter != nil {
		return ""
	}
	settings, _ := c.summarize(nil) // plain values always encode
	parts := []any{settings, c.taggerShapes()}
	for _, file := range files {
		var status unix.Stat_t
		if unix.Stat(c.path(file), &status) != nil || time.Since(time.Unix(status.Ctim.Unix())) < settling {
			return ""
		}
		parts = append(parts, status.Dev, status.Ino, status.Size, status.Mtim, status.Ctim)
	}
	stamp, _ := digest(parts...)
	return stamp
}
