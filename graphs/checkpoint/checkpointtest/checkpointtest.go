// Package checkpointtest makes small models with random weights, for tests.
package checkpointtest

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Config returns a tiny BERT. It has few positions, so that tests meet windows.
func Config(hidden int) encoder.Config {
	return encoder.Config{
		ModelType: "bert", Vocabulary: 200, Hidden: hidden, Layers: 2, Heads: 2, Intermediate: 2 * hidden,
		PositionRows: 32, TokenTypes: 2, Epsilon: 1e-12, HiddenDropout: 0.1, AttentionDropout: 0.1,
		Activation: "gelu", PositionType: "absolute",
	}
}

// Weights returns an untrained encoder, with a head if labels is not zero.
func Weights(config encoder.Config, labels int, seed uint64) graphs.Tensors {
	shapes := config.Shapes()
	if labels > 0 {
		maps.Copy(shapes, task.Tagger.Shapes(config.Hidden, labels))
	}
	return draw(shapes, seed)
}

func draw(shapes map[string][]int, seed uint64) graphs.Tensors {
	random, weights := rand.New(rand.NewPCG(seed, 0)), graphs.Tensors{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		deviation := 0.05
		if name == encoder.PieceTable {
			deviation = 0.5 // so that a word counts for more than its position
		}
		weights[name] = graphs.Normal(random, deviation, shapes[name]...)
		if strings.HasSuffix(name, "LayerNorm.weight") {
			for i := range weights[name].Floats() {
				weights[name].Floats()[i]++
			}
		}
	}
	return weights
}

// Model describes a model folder. Its tokenizer knows the words, and spells any other word of letters a to z.
type Model struct {
	Hidden int
	Words  []string
	// Labels, if any, gives the model an untrained head.
	Labels []string
	// Masked gives it an untrained head that guesses masked words.
	Masked bool
	Seed   uint64
	// Configure, if set, changes the configuration, which starts as a BERT's.
	Configure func(*encoder.Config)
}

// Write makes the folder.
func (m Model) Write(dir string) error {
	vocabulary := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for letter := 'a'; letter <= 'z'; letter++ {
		vocabulary = append(vocabulary, string(letter), "##"+string(letter))
	}
	vocabulary = append(vocabulary, m.Words...)
	config := struct {
		encoder.Config
		Labels map[int]string `json:"id2label,omitempty"`
	}{Config(m.Hidden), maps.Collect(slices.All(m.Labels))}
	config.Vocabulary = len(vocabulary)
	if m.Configure != nil {
		m.Configure(&config.Config)
	}
	stored, weights := graphs.Tensors{}, Weights(config.Config, len(m.Labels), m.Seed)
	if m.Masked {
		weights = draw(config.MaskedShapes(), m.Seed)
	}
	for name, tensor := range weights {
		stored[config.Family().StoredName(name)] = tensor
	}

	return errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "vocab.txt"), []byte(strings.Join(vocabulary, "\n")+"\n"), 0o644),
		checkpoint.WriteJSON(filepath.Join(dir, "tokenizer_config.json"), map[string]bool{"do_lower_case": false}),
		checkpoint.WriteJSON(filepath.Join(dir, "config.json"), config),
		checkpoint.WriteTensors(filepath.Join(dir, "model.safetensors"), stored),
	)
}
