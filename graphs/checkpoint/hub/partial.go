package hub

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const partialSuffix = ".incomplete"

// claimPartial names a partial file of the blob that is this caller's alone, since on a cluster's file system a lock
// may not keep other hosts out. It takes over a part that was handed back, or that nobody has added to for a while.
func claimPartial(blob string, idle time.Duration) string {
	own := blob + "." + rand.Text() + partialSuffix
	for _, path := range partialsOf(blob) {
		info, err := os.Stat(path)
		isFree := err == nil && (path == blob+partialSuffix || time.Since(info.ModTime()) > idle)
		if isFree && os.Rename(path, own) == nil {
			break
		}
	}
	return own
}

// handBackPartial leaves the part for the next run to resume.
func handBackPartial(blob, own string) { _ = os.Rename(own, blob+partialSuffix) }

// removePartials clears away what killed processes left. One that is still downloading will find the blob.
func removePartials(blob string) {
	for _, path := range partialsOf(blob) {
		_ = os.Remove(path)
	}
}

func partialsOf(blob string) []string {
	dir := filepath.Dir(blob)
	paths, _ := fs.Glob(os.DirFS(dir), filepath.Base(blob)+"*"+partialSuffix) // a blob's name is a valid pattern
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
