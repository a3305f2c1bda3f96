package orchestrator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/store"
)

// Prune removes sources' soft labels from the store. A source goes if it meets every condition that is set.
type Prune struct {
	Options
	// Sources has names or fingerprints, as Inspect shows them.
	Sources []string
	// UnusedFor spares the sources that a job has used more recently.
	UnusedFor time.Duration
	// All stands for no condition.
	All bool
}

// Run returns the bytes that it freed.
func (p Prune) Run() (int64, error) {
	var problems settings.Problems
	problems.Require(p.UnusedFor >= 0, "--unused-for must not be negative")
	problems.Require(p.All != (len(p.Sources) > 0 || p.UnusedFor > 0), "say what to remove: --source, --unused-for or both, or else --all")
	if err := problems.Err(); err != nil {
		return 0, err
	}
	user := host.New(p.Options)
	dir, err := user.StoreDir()
	if err != nil {
		return 0, err
	}
	unknown := slices.Clone(p.Sources)
	removed, err := store.Prune(dir, func(h store.Holding) bool {
		names := func(name string) bool {
			return name == h.Name || host.Exists(name) && host.RealPath(name) == h.Name || len(name) >= shortFingerprint && strings.HasPrefix(h.Fingerprint, name)
		}
		unknown = slices.DeleteFunc(unknown, names)
		return (len(p.Sources) == 0 || slices.ContainsFunc(p.Sources, names)) && time.Since(h.LastUsed) >= p.UnusedFor
	})
	for _, h := range removed {
		user.Say("removed %s: %s", cmp.Or(h.Name, h.Fingerprint[:shortFingerprint]), host.Size(h.Bytes))
	}
	if err == nil && len(unknown) > 0 {
		err = fmt.Errorf("%s has no source %s; `polyview inspect %[1]s` lists them", dir, strings.Join(unknown, ", "))
	}
	if err == nil {
		user.Say("freed %s in %s", host.Size(totalBytes(removed)), dir)
	}
	return totalBytes(removed), err
}
