package hub

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
)

const defaultRevision = "main"

var (
	namePattern   = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w.-]*$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
	// A file's hash is Git's SHA-1 of it, or the SHA-256 of a large file.
	hashPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// reference is a model's name on the hub and a branch, tag or commit of it.
type reference struct{ name, revision string }

func parseReference(model string) (reference, error) {
	name, revision, hasRevision := strings.Cut(model, "@")
	if !hasRevision {
		revision = defaultRevision
	}
	switch {
	case strings.Contains(model, "://"):
		return reference{}, fmt.Errorf("model %s is a URL; give its name, such as google-bert/bert-base-multilingual-cased", model)
	case filepath.IsAbs(model) || strings.IndexAny(model, `./~\`) == 0:
		return reference{}, fmt.Errorf("model folder %s does not exist; check the path, or give a hub name (owner/name)", model)
	// The cache writes a name's slash as "--", so the hub allows none in a name.
	case !namePattern.MatchString(name) || strings.Contains(name, "--") || strings.Contains(name, ".."):
		return reference{}, fmt.Errorf("model %q is neither an existing folder nor a hub name (owner/name[@revision])", model)
	case !staysInside(revision):
		return reference{}, fmt.Errorf("model %q has no valid revision; put a branch, tag or commit after the @", model)
	}
	return reference{name, revision}, nil
}

// staysInside reports whether a slash-separated path names something below the folder it is joined to.
func staysInside(path string) bool {
	return path != "." && fs.ValidPath(path) && filepath.IsLocal(path) && !strings.ContainsAny(path, "\\:\x00")
}
