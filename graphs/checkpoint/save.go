package checkpoint

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Save writes a model that was trained from this encoder into dir. transformers loads a tagger
// as AutoModelForTokenClassification, a parser's encoder as AutoModel, and one that guesses masked words as AutoModelForMaskedLM.
func (c *Checkpoint) Save(dir string, head task.Head, weights graphs.Tensors, labels []string, scheme *ud.Scheme) error {
	for name, content := range c.Tokenizer.Files() {
		if err := WriteFile(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	stored, family := graphs.Tensors{}, c.Config.Family()
	for name, tensor := range weights {
		if encoder.IsOfMaskedHead(name) {
			name = family.StoredName(name)
		} else if !task.IsHeadWeight(name) {
			name = family.Prefix + family.StoredName(name)
		}
		stored[name] = tensor
	}
	if err := WriteTensors(filepath.Join(dir, weightsFile), stored); err != nil {
		return err
	}
	return WriteJSON(filepath.Join(dir, configFile), c.savedConfig(head, labels, scheme))
}

// SavedFiles names the files that Save writes.
func (c *Checkpoint) SavedFiles() []string {
	return append(slices.Collect(maps.Keys(c.Tokenizer.Files())), configFile, weightsFile)
}

// WriteJSON writes an indented JSON file, atomically.
func WriteJSON(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return WriteFile(path, append(content, '\n'))
}

// WriteFile writes atomically. What a kill cuts short stays in the file's own folder, not in the system's temporary one.
func WriteFile(path string, content []byte) error {
	return renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

// WriteWith is WriteFile for content that fill writes.
func WriteWith(path string, fill func(*os.File) error) error {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := fill(pending.File); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

func (c *Checkpoint) savedConfig(head task.Head, labels []string, scheme *ud.Scheme) map[string]any {
	config := map[string]any{}
	for key, setting := range c.rawConfig {
		// Training scripts note their files here, and a saved model gets shared. No architecture has a slash in a setting.
		if !bytes.ContainsAny(setting, `/\`) && !strings.HasSuffix(key, "_path") && !strings.HasSuffix(key, "_dir") {
			config[key] = setting
		}
	}
	// These describe the encoder's own head, weights or precision.
	for _, key := range []string{"_num_labels", "num_labels", "dtype", "torch_dtype", crfKey, checksumKey, schemeKey} {
		delete(config, key)
	}
	names, ids := map[int]string{}, map[string]int{}
	for id, label := range labels {
		names[id], ids[label] = label, id
	}
	config["id2label"], config["label2id"] = names, ids
	if len(labels) == 0 {
		delete(config, "id2label")
		delete(config, "label2id")
	}
	if scheme != nil {
		config[schemeKey] = scheme
	}
	config["architectures"] = []string{c.Config.Family().Class + classEndings[head]}
	return config
}
