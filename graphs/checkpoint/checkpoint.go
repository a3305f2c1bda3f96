// Package checkpoint reads and writes model folders in the Hugging Face layout.
package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

const configFile, weightsFile = "config.json", "model.safetensors"

// schemeKey is that of Scheme in the configuration.
const schemeKey = "polyview_treebank"

// classEndings name a model's head in its configuration. transformers has no class for a parser.
var classEndings = map[task.Head]string{task.Tagger: "ForTokenClassification", task.Parser: "ForDependencyParsing", task.MaskedWords: "ForMaskedLM"}

// Checkpoint is a model folder whose weights have not been read yet.
type Checkpoint struct {
	// Name is the folder or hub name as the user gave it.
	Name     string
	Snapshot hub.Snapshot
	// Config describes the encoder. Of an ONNX model, Hidden is the width of the states that are
	// read, and ModelType, Vocabulary, Layers and Intermediate are set if config.json tells them.
	Config    encoder.Config
	Tokenizer *subword.Tokenizer
	// Labels names the outputs of the head, if the configuration does.
	Labels []string
	Head   task.Head
	// Scheme is set for a model that gives further columns of a treebank.
	Scheme *ud.Scheme

	class     string // of transformers, if the configuration names one
	rawConfig map[string]json.RawMessage
	verified  *atomic.Bool
	hashed    func() (map[string]*string, error) // the encoder's weights, which a job asks for several times
	onnx      *onnxModel                         // nil for a model that polyview builds
	adapter   *adapter                           // nil for a model without one
}

// Open reads the configuration and tokenizer of a folder, or of a hub name with an optional @revision.
func Open(ctx context.Context, name string, progress hub.Progress) (*Checkpoint, error) {
	snapshot, err := hub.Resolve(ctx, name, progress)
	if err != nil {
		return nil, err
	}
	return OpenSnapshot(name, snapshot)
}

// OpenSnapshot is Open for a name that has been resolved.
func OpenSnapshot(name string, snapshot hub.Snapshot) (*Checkpoint, error) {
	c := &Checkpoint{Name: name, Snapshot: snapshot, Head: task.Tagger, verified: new(atomic.Bool)}
	c.hashed = sync.OnceValues(func() (map[string]*string, error) { return c.digests(c.Config.Shapes()) })
	// An adapter's folder may leave the configuration and the tokenizer to its base.
	content, err := os.ReadFile(c.path(configFile))
	if errors.Is(err, fs.ErrNotExist) && snapshot.BaseDir != "" {
		content, err = os.ReadFile(filepath.Join(snapshot.BaseDir, configFile))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a model folder: %w", name, err)
	}
	if err := c.parseHead(content); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", name, configFile, err)
	}
	c.Config, err = encoder.ParseConfig(content)
	_, noWeights := hub.WeightFiles(snapshot.Dir)
	onnxFile, hasONNX := hub.ONNXFile(snapshot.Dir)
	isONNX := hasONNX && snapshot.BaseDir == "" && (err != nil || noWeights != nil)
	if err != nil && !isONNX {
		return nil, fmt.Errorf("%s: %s: %w", name, configFile, err)
	}
	tokenizerDir := snapshot.Dir
	if snapshot.BaseDir != "" && !hub.HasTokenizer(snapshot.Dir) {
		tokenizerDir = snapshot.BaseDir
	}
	c.Tokenizer, err = subword.Load(tokenizerDir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if isONNX {
		c.Scheme = nil // only its logits are read
		if err := c.openONNX(onnxFile); err != nil {
			return nil, err
		}
	}
	if snapshot.BaseDir != "" {
		if err := c.openAdapter(); err != nil {
			return nil, fmt.Errorf("%s: its adapter: %w", name, err)
		}
	}
	if c.Config.Vocabulary > 0 && !c.Tokenizer.Fits(c.Config.Vocabulary) {
		return nil, fmt.Errorf("%s: the tokenizer has %d pieces but the model only %d; use the tokenizer that it was trained with",
			name, c.Tokenizer.Size(), c.Config.Vocabulary)
	}
	return c, nil
}

// Heads returns Head, and those of any further columns.
func (c *Checkpoint) Heads() task.Heads { return task.Heads{c.Head}.With(c.Scheme) }

// Encode returns a sentence as this model reads it.
func (c *Checkpoint) Encode(words []string) subword.Sentence {
	if c.IsONNX() {
		return c.Tokenizer.Encode(words, c.onnx.tagger.Positions)
	}
	return c.Tokenizer.Encode(words, c.Config.Positions())
}

func (c *Checkpoint) parseHead(content []byte) (err error) {
	if err := json.Unmarshal(content, &c.rawConfig); err != nil {
		return err
	}
	var classes []string
	if json.Unmarshal(c.rawConfig["architectures"], &classes) == nil && len(classes) > 0 { // the key is optional
		c.class = classes[0]
	}
	if strings.HasSuffix(c.class, classEndings[task.Parser]) {
		c.Head = task.Parser
	}
	if described, has := c.rawConfig[schemeKey]; has {
		if err := json.Unmarshal(described, &c.Scheme); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.Scheme.All(), func(column ud.Column) bool { return len(column.Labels) == 0 }) {
		return fmt.Errorf("a column of %s has no labels", schemeKey)
	}
	c.Labels, err = parseLabels(content, strings.HasSuffix(c.class, classEndings[task.Tagger]))
	return err
}

func (c *Checkpoint) path(file string) string { return filepath.Join(c.Snapshot.Dir, file) }
