package hub

import (
	"context"
	"os"
	"path/filepath"
)

const cardFile = "README.md"

// Card returns the model's README.md, or nil if it has none that can be had. The hub is
// asked only for a model of its own whose card is neither cached nor known to be absent.
func (s Snapshot) Card(ctx context.Context) []byte {
	path := filepath.Join(s.Dir, cardFile)
	if env, err := readEnvironment(); err == nil && !env.offline && s.Name != "" && !isFile(path) {
		repo := newRepository(reference{s.Name, s.Revision}, env, nil)
		repo.client.lookups = 1
		_, _ = repo.fetch(ctx, s.Revision, cardFile) // a model works without its card
	}
	card, _ := os.ReadFile(path)
	return card
}
