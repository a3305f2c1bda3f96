package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// externalFiles returns the real path of each file of the ONNX model's external data. A model
// may not read anything else: a path, or a link on it, that leaves the folder is an error.
func (c *Checkpoint) externalFiles() (map[string]string, error) {
	files, homes := map[string]string{}, c.homes()
	for location, size := range c.onnx.graph.External {
		outside := fmt.Errorf("%s: %s keeps weights in %.200q, outside the model's folder; export it with its data beside it", c.Name, c.onnx.file, location)
		if !filepath.IsLocal(location) {
			return nil, outside
		}
		path, err := realPath(filepath.Join(filepath.Dir(c.path(c.onnx.file)), location))
		if err != nil {
			return nil, fmt.Errorf("%s: %s keeps weights in %.200q; put that file beside it: %w", c.Name, c.onnx.file, location, err)
		}
		if !slices.ContainsFunc(homes, func(home string) bool { return contains(home, path) }) {
			return nil, outside
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() < size {
			return nil, damaged(path, "ONNX data", errors.Join(err, fmt.Errorf("%s needs %d bytes of it", c.onnx.file, size)))
		}
		files[location] = path
	}
	return files, nil
}

// homes lists where the model's files may really be. In the hub's cache, CACHE/MODEL/snapshots/COMMIT
// has links into the model's blobs, which may be links into the cache's.
func (c *Checkpoint) homes() (homes []string) {
	dir, _ := realPath(c.Snapshot.Dir) // its configuration has been read
	model := filepath.Dir(filepath.Dir(dir))
	if filepath.Base(filepath.Dir(dir)) == "snapshots" && strings.HasPrefix(filepath.Base(model), "models--") {
		for _, owner := range []string{model, filepath.Dir(model)} {
			if blobs, err := realPath(filepath.Join(owner, "blobs")); err == nil {
				homes = append(homes, blobs)
			}
		}
	}
	return append(homes, dir)
}

// fromCommonFolder makes real paths relative to one folder. The runtime follows no link that leaves
// the folder that it is given, so it could not read a snapshot's own paths.
func fromCommonFolder(files map[string]string) (dir string, paths map[string]string) {
	for _, path := range files {
		if dir == "" {
			dir = filepath.Dir(path)
		}
		for !contains(dir, path) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	paths = map[string]string{}
	for location, path := range files {
		paths[location], _ = filepath.Rel(dir, path) // both are absolute
	}
	return dir, paths
}

func contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
