package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs/encoder"
)

const configFile, tokenizerFile = "config.json", "tokenizer.json"

var optionalFiles = []string{
	"polyview.json", "aggregator.safetensors", "cutter.safetensors", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",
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

// gatherer brings a model's files into a folder. After its first error it obtains nothing more.
type gatherer struct {
	dir   string
	fetch func(file string) (found bool, err error) // nil if the folder has all that there is
	err   error
}

// obtain makes a file present if it can, and reports whether it is.
func (g *gatherer) obtain(file string) (found bool) {
	found = g.err == nil && isFile(filepath.Join(g.dir, file))
	if !found && g.err == nil && g.fetch != nil {
		found, g.err = g.fetch(file)
	}
	return found && g.err == nil
}

// obtainAll reports whether any of the files exists.
func (g *gatherer) obtainAll(files []string) (some bool) {
	for _, file := range files {
		some = g.obtain(file) || some
	}
	return some
}

// gather obtains every file that a model needs. The weights come last, so a snapshot that has them has the optional files too.
func (g *gatherer) gather() error {
	hasConfig, hasAdapter := g.obtain(configFile), g.obtain(AdapterConfigFile)
	if !hasConfig && !hasAdapter {
		return cmp.Or(g.err, errNoConfig)
	}
	if err := g.refuseForeignConfig(); err != nil {
		return err
	}
	g.obtainAll(optionalFiles)
	if hasAdapter {
		return g.gatherAdapter()
	}
	if !g.obtainTokenizer() {
		return cmp.Or(g.err, errNoTokenizer)
	}
	var weights []string
	ifNone := errNotRunnable
	if encoder.IsBuiltIn(g.modelType()) {
		weights, ifNone = g.weightFiles(), errNoWeights
	}
	for _, file := range weights {
		if !g.obtain(file) {
			return cmp.Or(g.err, fmt.Errorf("it lacks %s, which the index of its weights lists", file))
		}
	}
	if len(weights) == 0 && !slices.ContainsFunc(onnxFiles, g.obtainGraph) {
		return cmp.Or(g.err, ifNone)
	}
	return nil
}

// obtainTokenizer takes every vocabulary file in place of tokenizer.json, since the tokenizer's class decides which counts.
func (g *gatherer) obtainTokenizer() bool {
	return g.obtain(tokenizerFile) || g.obtainAll(subword.VocabularyFiles())
}

// HasTokenizer reports whether dir has the files of a tokenizer.
func HasTokenizer(dir string) bool { return (&gatherer{dir: dir}).obtainTokenizer() }

func (g *gatherer) readJSON(file string, into any) error {
	data, err := os.ReadFile(filepath.Join(g.dir, file))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// modelType is empty for a damaged configuration, which its reader then reports.
func (g *gatherer) modelType() string {
	var config struct {
		ModelType string `json:"model_type"`
	}
	_ = g.readJSON(configFile, &config)
	return config.ModelType
}

// obtainGraph obtains an ONNX file after its external data, so that an interrupted download never looks complete.
// The data is PyTorch's GRAPH.data, or else Optimum's GRAPH_data and its sequels GRAPH_data_1 and so on.
func (g *gatherer) obtainGraph(graph string) bool {
	more := !g.obtain(graph+".data") && g.obtain(graph+"_data")
	for part := 1; more; part++ {
		more = g.obtain(fmt.Sprintf("%s_data_%d", graph, part))
	}
	return g.obtain(graph)
}
