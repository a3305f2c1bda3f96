package hub

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

const (
	weightsFile = "model.safetensors"
	pickleFile  = "pytorch_model.bin"
	indexSuffix = ".index.json" // after either name, it lists that format's shards
)

// onnxFiles are the places of a ready-made graph. The quantized variants beside it have other names.
var onnxFiles = []string{"model.onnx", "onnx/model.onnx"}

// WeightFiles names the files that hold the weights of the model in dir: one, or its shards.
// They all end in .safetensors if the model has such files, and else all in .bin.
func WeightFiles(dir string) ([]string, error) {
	g := gatherer{dir: dir}
	files := g.weightFiles()
	if g.err == nil && len(files) == 0 {
		return nil, fmt.Errorf("there is no %s or %s; load the model in transformers and save it again to get one", weightsFile, pickleFile)
	}
	return files, g.err
}

// ONNXFile returns the slash-separated path below dir of the model's ready-made ONNX file.
func ONNXFile(dir string) (relative string, found bool) {
	for _, file := range onnxFiles {
		if isFile(filepath.Join(dir, file)) {
			return file, true
		}
	}
	return "", false
}

// weightFiles names the files of the best format that the model has, if it has any.
// Of sharded weights it obtains only the index.
func (g *gatherer) weightFiles() (files []string) {
	for _, whole := range []string{weightsFile, pickleFile} {
		if g.obtain(whole) {
			return []string{whole}
		}
		if g.obtain(whole + indexSuffix) {
			files, g.err = g.shardNames(whole+indexSuffix, filepath.Ext(whole))
			break
		}
	}
	return files
}

func (g *gatherer) shardNames(indexFile, extension string) ([]string, error) {
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := g.readJSON(indexFile, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile, err)
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.Shards)))
	if len(shards) == 0 {
		return nil, fmt.Errorf("%s lists no weights", indexFile)
	}
	for _, shard := range shards {
		if !staysInside(shard) || filepath.Ext(shard) != extension {
			return nil, fmt.Errorf("%s: %q is not a %s file inside the model's folder", indexFile, shard, extension)
		}
	}
	return shards, nil
}
