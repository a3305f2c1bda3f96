package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	configFile  = "config.json"
	weightsFile = "model.safetensors"
	indexFile   = "model.safetensors.index.json"
)

var optionalFiles = []string{
	"polyview.json", "aggregator.safetensors", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
}

var (
	errNoConfig    = errors.New("it has no config.json, so it is not a transformers model; check the name")
	errNoTokenizer = errors.New("it has neither tokenizer.json nor vocab.txt; write them to a local folder " +
		"with transformers' save_pretrained, beside the model, and give that folder")
	errNoWeights = errors.New("it has no safetensors weights; name a revision that has them (name@refs/pr/N), " +
		"or convert the model with transformers' save_pretrained and give that folder")
)

// An obtainer makes a file present in the snapshot if it can, and reports whether it is.
type obtainer func(file string) (bool, error)

// gatherFiles obtains every file that a model needs. The weights come last, so
// a snapshot that has them has the optional files too.
func gatherFiles(snapshotDir string, obtain obtainer) error {
	if err := obtain.firstOf(errNoConfig, configFile); err != nil {
		return err
	}
	for _, file := range optionalFiles {
		if _, err := obtain(file); err != nil {
			return err
		}
	}
	if err := obtain.firstOf(errNoTokenizer, "tokenizer.json", "vocab.txt"); err != nil {
		return err
	}
	if err := obtain.firstOf(errNoWeights, weightsFile, indexFile); err != nil {
		return err
	}
	shards, err := WeightFiles(snapshotDir)
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if err := obtain.firstOf(fmt.Errorf("it lacks %s, which %s lists", shard, indexFile), shard); err != nil {
			return err
		}
	}
	return nil
}

// firstOf obtains the first of the files that exists, and fails with ifNone if none does.
func (obtain obtainer) firstOf(ifNone error, files ...string) error {
	for _, file := range files {
		if found, err := obtain(file); found || err != nil {
			return err
		}
	}
	return ifNone
}

// WeightFiles names the files that hold the weights of the model in dir: one, or its shards.
func WeightFiles(dir string) ([]string, error) {
	if isFile(filepath.Join(dir, weightsFile)) {
		return []string{weightsFile}, nil
	}
	if !isFile(filepath.Join(dir, indexFile)) {
		return nil, fmt.Errorf("there is no %s; load the model in transformers and save it again to get one", weightsFile)
	}
	shards, err := readShardNames(filepath.Join(dir, indexFile))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile, err)
	}
	return shards, nil
}

func readShardNames(indexPath string) ([]string, error) {
	data, err := os.ReadFile(indexPath)
	if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, err
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.Shards)))
	if len(shards) == 0 {
		return nil, errors.New("it lists no weights")
	}
	for _, shard := range shards {
		if !staysInside(shard) || !strings.HasSuffix(shard, ".safetensors") {
			return nil, fmt.Errorf("%q is not a safetensors file inside the model's folder", shard)
		}
	}
	return shards, nil
}
