// Package checkpoint reads and writes model folders in the Hugging Face layout.
package checkpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

const configFile, weightsFile = "config.json", "model.safetensors"

// classEndings name a model's head in its configuration. transformers has no class for a parser.
var classEndings = map[task.Head]string{task.Tagger: "ForTokenClassification", task.Parser: "ForDependencyParsing"}

// Checkpoint is a model folder whose weights have not been read yet.
type Checkpoint struct {
	// Name is the folder or hub name as the user gave it.
	Name      string
	Snapshot  hub.Snapshot
	Config    encoder.Config
	Tokenizer *subword.Tokenizer
	// Labels names the outputs of the head, if the configuration does.
	Labels []string
	Head   task.Head

	class     string // of transformers, if the configuration names one
	rawConfig map[string]json.RawMessage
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
	c := &Checkpoint{Name: name, Snapshot: snapshot}
	content, err := os.ReadFile(c.path(configFile))
	if err != nil {
		return nil, fmt.Errorf("%s is not a model folder: %w", name, err)
	}
	if err := c.parseConfig(content); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", name, configFile, err)
	}
	if c.Tokenizer, err = subword.Load(snapshot.Dir); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if c.Tokenizer.Size() > c.Config.Vocabulary {
		return nil, fmt.Errorf("%s: the tokenizer has %d pieces but the model only %d; use the tokenizer that it was trained with",
			name, c.Tokenizer.Size(), c.Config.Vocabulary)
	}
	return c, nil
}

// Encode returns a sentence as this model reads it.
func (c *Checkpoint) Encode(words []string) subword.Sentence {
	return c.Tokenizer.Encode(words, c.Config.Positions())
}

func (c *Checkpoint) parseConfig(content []byte) (err error) {
	if c.Config, err = encoder.ParseConfig(content); err != nil {
		return err
	}
	var head struct {
		Labels map[int]string `json:"id2label"`
	}
	if err := json.Unmarshal(content, &head); err != nil {
		return err
	}
	for id := range len(head.Labels) {
		label, ok := head.Labels[id]
		if !ok {
			return fmt.Errorf("id2label has no label %d", id)
		}
		c.Labels = append(c.Labels, label)
	}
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
	return nil
}

func (c *Checkpoint) path(file string) string { return filepath.Join(c.Snapshot.Dir, file) }
