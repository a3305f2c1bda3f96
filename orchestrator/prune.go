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

// Prune removes sources' soft labels and adapted encoders from the store. One goes if it meets every condition that is set.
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
	if err := p.checkNames(dir); err != nil {
		return 0, err
	}
	removed, err := store.Prune(dir, func(h store.Holding) bool {
		named := slices.ContainsFunc(p.Sources, namesHolding(h))
		return (named || len(p.Sources) == 0) && time.Since(h.LastUsed) >= p.UnusedFor
	})
	for _, h := range removed {
		user.Say("removed %s: %s", cmp.Or(h.Name, h.Fingerprint[:shortFingerprint]), host.Size(h.Bytes))
	}
	if err != nil {
		return totalBytes(removed), err
	}
	user.Say("freed %s in %s", host.Size(totalBytes(removed)), dir)
	return totalBytes(removed), nil
}

// checkNames comes first, so that a command with a mistake in it removes nothing.
func (p Prune) checkNames(dir string) error {
	unknown := slices.Clone(p.Sources)
	_, err := store.Prune(dir, func(h store.Holding) bool {
		unknown = slices.DeleteFunc(unknown, namesHolding(h))
		return false
	})
	if err == nil && len(unknown) > 0 {
		return fmt.Errorf("%s has no source %s, so nothing is removed; `polyview inspect %[1]s` lists them", dir, strings.Join(unknown, ", "))
	}
	return err
}

func namesHolding(h store.Holding) func(name string) bool {
	return func(name string) bool {
		isItsPath := host.Exists(name) && host.RealPath(name) == h.Name
		isItsFingerprint := len(name) >= shortFingerprint && strings.HasPrefix(h.Fingerprint, name)
		return name == h.Name || isItsPath || isItsFingerprint
	}
}
