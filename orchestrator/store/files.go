package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	chunkSuffix = ".chunk"
	// labelFile names a shelf's source for people. Its date is that of the shelf's last use.
	labelFile = "source.json"
	// lockFile is held shared by every job that uses the store, and alone by what removes files.
	lockFile = ".lock"

	// AdaptedFile marks an encoder that has learnt from a text, and stateFile is its training until then.
	AdaptedFile, stateFile = "adapted.json", "state.safetensors"

	encoderNames = `(adapted|config|tokenizer|tokenizer_config)\.json|(model|state)\.safetensors|\.lock`
	ownNames     = `([0-9a-f]{32}(\.[a-z0-9-]+)?\.chunk|[a-z0-9]+\.[a-z0-9-]+\.verdict|[0-9a-f]{64}\.stamp|source\.json|` + encoderNames + `)`
)

var (
	shelfName    = regexp.MustCompile(`^[0-9a-f]{64}$`)
	finishedFile = regexp.MustCompile(`^` + ownNames + `$`)
	// unfinishedFile is one that a job is writing, or was when it was killed.
	unfinishedFile = regexp.MustCompile(`^\.` + ownNames + `[0-9]+$`)
)

func isShelf(entry fs.DirEntry) bool { return entry.IsDir() && shelfName.MatchString(entry.Name()) }

func isOwn(name string) bool {
	return finishedFile.MatchString(name) || unfinishedFile.MatchString(name)
}

// chunkName carries the kind of arithmetic, which the chunk's content lacks.
func chunkName(digest []byte, kind string) string {
	if kind == "" {
		return fmt.Sprintf("%.16x%s", digest, chunkSuffix)
	}
	return fmt.Sprintf("%.16x.%s%s", digest, kind, chunkSuffix)
}

func kindOf(chunkPath string) string {
	_, kind, _ := strings.Cut(strings.TrimSuffix(filepath.Base(chunkPath), chunkSuffix), ".")
	return kind
}

func chunkPaths(shelf string) []string {
	paths, _ := fs.Glob(os.DirFS(shelf), "*"+chunkSuffix) // the pattern is valid
	for i, name := range paths {
		paths[i] = filepath.Join(shelf, name)
	}
	return paths
}
