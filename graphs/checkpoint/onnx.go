package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/onnxfile"
	"github.com/polyview/polyview/graphs/task"
)

// onnxModel is the graph of a folder whose model polyview can't build itself.
type onnxModel struct {
	file   string // within the folder
	graph  *onnxfile.Graph
	tagger onnxfile.Tagger
	unfit  error // why there is no tagger
}

// countFromPadding lists the model types of transformers whose positions start after the padding id.
var countFromPadding = []string{
	"camembert", "data2vec-text", "esm", "ibert", "longformer", "luke", "mpnet",
	"roberta", "roberta-prelayernorm", "xlm-roberta", "xlm-roberta-xl", "xmod",
}

// IsONNX reports whether the model runs from a ready-made ONNX file. It does if the folder has
// one, and either no other weights or a configuration that polyview can't build.
func (c *Checkpoint) IsONNX() bool { return c.onnx != nil }

// IsQuantized reports whether it is an ONNX tagger that multiplies integers.
func (c *Checkpoint) IsQuantized() bool { return c.IsONNX() && c.onnx.tagger.Quantized }

// ONNXTagger returns the program of a ready-made ONNX tagger, and how to feed it.
func (c *Checkpoint) ONNXTagger() (tagger onnxfile.Tagger, program graphs.Program, err error) {
	if err := c.CheckTagger(); err != nil {
		return tagger, program, err
	}
	if err := c.Verify(); err != nil {
		return tagger, program, err
	}
	files, err := c.externalFiles()
	if err != nil {
		return tagger, program, err
	}
	dir, paths := fromCommonFolder(files)
	err = withContent(c.path(c.onnx.file), func(content []byte) (err error) {
		program, err = c.onnx.tagger.Program(content, dir, paths)
		return err
	})
	return c.onnx.tagger, program, err
}

func (c *Checkpoint) openONNX(file string) error {
	c.onnx = &onnxModel{file: file}
	err := withContent(c.path(file), func(content []byte) (err error) {
		c.onnx.graph, err = onnxfile.Parse(content)
		if err != nil {
			return damaged(c.path(file), "ONNX", err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	settings := c.describeONNX()
	c.onnx.tagger, c.onnx.unfit = c.onnx.graph.Tagger(settings)
	if c.onnx.unfit != nil {
		c.onnx.tagger.Settings = settings
	}
	c.Config.Hidden = c.onnx.tagger.Hidden
	return nil
}

// describeONNX reads what it can from the configuration of any architecture.
func (c *Checkpoint) describeONNX() onnxfile.Settings {
	size := func(keys ...string) int {
		for _, key := range keys {
			var number int32
			if json.Unmarshal(c.rawConfig[key], &number) == nil && number > 0 {
				return int(number)
			}
		}
		return 0
	}
	c.Config = encoder.Config{
		Vocabulary:   size("vocab_size"),
		Layers:       size("num_hidden_layers", "n_layers", "n_layer", "num_layers"),
		Intermediate: size("intermediate_size", "hidden_dim", "d_ff", "d_inner", "n_inner"),
		PaddingID:    size("pad_token_id"),
	}
	_ = json.Unmarshal(c.rawConfig["model_type"], &c.Config.ModelType) // the graph runs without it
	settings := onnxfile.Settings{Labels: len(c.Labels), Hidden: size("hidden_size", "dim", "d_model", "n_embd", "emb_dim")}
	if slices.Contains(countFromPadding, c.Config.ModelType) {
		if c.rawConfig["pad_token_id"] == nil {
			c.Config.PaddingID = 1
		}
		settings.FirstPosition = c.Config.PaddingID + 1
	}
	if c.Config.PaddingID < cmp.Or(c.Config.Vocabulary, c.Tokenizer.Size()) { // any piece will do under the mask
		settings.PaddingID = c.Config.PaddingID
	}
	settings.Positions = encoder.LongestWindow
	if rows := size("max_position_embeddings", "n_positions"); rows > 0 {
		settings.Positions = min(max(rows-settings.FirstPosition, encoder.ShortestWindow), encoder.LongestWindow)
	}
	return settings
}

func (c *Checkpoint) checkONNXTagger() error {
	switch unfit := c.onnx.unfit; {
	case c.Head == task.Parser:
		return fmt.Errorf("%s is an exported parser, which is for other programs; use the model that it was exported from", c.Name)
	case errors.Is(unfit, onnxfile.ErrNoHead):
		return fmt.Errorf("%s has no trained head that labels words: in %s, %w; use a token-classification model", c.Name, c.onnx.file, unfit)
	case unfit != nil:
		return fmt.Errorf("%s: %s: %w", c.Name, c.onnx.file, unfit)
	}
	_, err := c.externalFiles()
	return err
}

// onnxFingerprint hashes the graph with its data, and all that polyview chooses in running it.
func (c *Checkpoint) onnxFingerprint() (string, error) {
	if err := c.checkONNXTagger(); err != nil {
		return "", err
	}
	files, err := c.externalFiles()
	if err != nil {
		return "", err
	}
	files[""] = c.path(c.onnx.file)
	digests := map[string]string{}
	for name, path := range files {
		err := withContent(path, func(content []byte) error {
			digests[name] = fmt.Sprintf("%x", sha256.Sum256(content))
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	t := c.onnx.tagger
	return digest("onnx", t.LogitsName, t.StatesName, t.Hidden, t.Positions, t.FirstPosition, t.PaddingID, c.Tokenizer.Fingerprint(), digests)
}
