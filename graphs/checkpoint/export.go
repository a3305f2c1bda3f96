package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

const exportedFile, tokenizerSettingsFile = "model.onnx", "tokenizer_config.json"

// Export writes the tagger or parser into dir as a standalone ONNX model, with its tokenizer and
// labels. Weights of more than limit bytes become external data; see [graphs.InlineLimit].
func (c *Checkpoint) Export(dir string, precision graphs.Precision, limit int) error {
	if c.IsONNX() {
		return fmt.Errorf("%s is an ONNX model already; export the model that it was made from", c.Name)
	}
	weights, err := c.TaggerWeights()
	if err != nil {
		return err
	}
	tokenizer, err := c.exportedTokenizer()
	if err != nil {
		return err
	}
	files := c.Heads().Export(encoder.Encoder{Config: c.Config, Weights: weights, Precision: precision}).Files(exportedFile, limit)
	records := map[string]fileRecord{}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := writeFile(path, content); err != nil {
			return err
		}
		records[name], err = recordOf(path)
		if err != nil {
			return err
		}
	}
	for name, content := range tokenizer {
		if err := WriteFile(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	config := c.savedConfig(c.Head, c.Labels, c.Scheme)
	config[checksumKey] = records
	return WriteJSON(filepath.Join(dir, configFile), config)
}

// exportedTokenizer returns the files of a tokenizer that gives just the exported graph's inputs.
func (c *Checkpoint) exportedTokenizer() (_ map[string][]byte, err error) {
	files := c.Tokenizer.Files()
	if !c.Config.Family().TakesTokenTypes() {
		return files, nil
	}
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(files[tokenizerSettingsFile], &settings); err != nil {
		return nil, err
	}
	settings["model_input_names"] = []byte(`["input_ids", "attention_mask", "token_type_ids"]`)
	files[tokenizerSettingsFile], err = json.MarshalIndent(settings, "", "  ")
	return files, err
}

func writeFile(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
