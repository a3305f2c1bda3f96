package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/subword"
)

const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
)

// NativeTypes are the values of model_type whose graphs polyview builds from weights.
// A model of any other type runs only from a ready-made ONNX file.
var NativeTypes = []string{"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}

var optionalFiles = []string{
	"polyview.json", "aggregator.safetensors", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
}

var (
	errNoConfig    = errors.New("it has no config.json, so it is not a transformers model; check the name")
	errNoTokenizer = fmt.Errorf("it has no tokenizer: neither %s nor any of %s; save the model and its tokenizer "+
		"to one folder with transformers' save_pretrained, and give that folder", tokenizerFile, strings.Join(subword.VocabularyFiles(), ", "))
	errNoWeights = errors.New("it has no weights as safetensors, pytorch_model.bin or ONNX; name a revision that has " +
		"them (name@refs/pr/N), or convert the model with transformers' save_pretrained and give that folder")
	// errNotRunnable never reaches the user: whoever reads the configuration refuses the architecture.
	errNotRunnable = errors.New("it has neither a native type nor an ONNX file")
)

// An obtainer makes a file present in the snapshot if it can, and reports whether it is.
type obtainer func(file string) (bool, error)

// gatherFiles obtains every file that a model needs. The weights come last, so
// a snapshot that has them has the optional files too.
func gatherFiles(snapshotDir string, obtain obtainer) error {
	if err := obtain.require(configFile, errNoConfig); err != nil {
		return err
	}
	if _, err := obtain.anyOf(optionalFiles); err != nil {
		return err
	}
	if err := obtain.tokenizer(); err != nil {
		return err
	}
	ifNone := errNotRunnable
	if isNative(snapshotDir) {
		if found, err := obtain.weights(snapshotDir); found || err != nil {
			return err
		}
		ifNone = errNoWeights
	}
	if found, err := obtain.onnx(); found || err != nil {
		return err
	}
	return ifNone
}

// isNative is false for a damaged configuration too, which its reader then reports.
func isNative(snapshotDir string) bool {
	var config struct {
		ModelType string `json:"model_type"`
	}
	data, err := os.ReadFile(filepath.Join(snapshotDir, configFile))
	return err == nil && json.Unmarshal(data, &config) == nil && slices.Contains(NativeTypes, config.ModelType)
}

func (obtain obtainer) require(file string, ifAbsent error) error {
	if found, err := obtain(file); found || err != nil {
		return err
	}
	return ifAbsent
}

// anyOf obtains all of the files that exist, and reports whether any does.
func (obtain obtainer) anyOf(files []string) (bool, error) {
	some := false
	for _, file := range files {
		found, err := obtain(file)
		if err != nil {
			return false, err
		}
		some = some || found
	}
	return some, nil
}

func (obtain obtainer) tokenizer() error {
	if found, err := obtain(tokenizerFile); found || err != nil {
		return err
	}
	// Which of them counts depends on the tokenizer's class.
	if found, err := obtain.anyOf(subword.VocabularyFiles()); found || err != nil {
		return err
	}
	return errNoTokenizer
}

func (obtain obtainer) weights(snapshotDir string) (bool, error) {
	files, err := obtain.findWeights(snapshotDir)
	if err != nil {
		return false, err
	}
	for _, file := range files {
		if err := obtain.require(file, fmt.Errorf("it lacks %s, which the index of its weights lists", file)); err != nil {
			return false, err
		}
	}
	return len(files) > 0, nil
}

// onnx obtains a graph after its external data, so that an interrupted download never looks complete.
func (obtain obtainer) onnx() (bool, error) {
	for _, graph := range onnxFiles {
		if err := obtain.externalData(graph); err != nil {
			return false, err
		}
		if found, err := obtain(graph); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// externalData obtains PyTorch's GRAPH.data, or else Optimum's GRAPH_data and its sequels GRAPH_data_1 and so on.
func (obtain obtainer) externalData(graph string) error {
	if found, err := obtain(graph + ".data"); found || err != nil {
		return err
	}
	found, err := obtain(graph + "_data")
	for part := 1; found && err == nil; part++ {
		found, err = obtain(fmt.Sprintf("%s_data_%d", graph, part))
	}
	return err
}
