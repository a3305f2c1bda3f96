package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const exportInstead = "to use it as a source, export it to ONNX with `python tools/export.py MODEL OUT`"

// Config holds the keys of a Hugging Face config.json that describe the encoder, under BERT's names.
type Config struct {
	ModelType        string  `json:"model_type"`
	Vocabulary       int     `json:"vocab_size"`
	Hidden           int     `json:"hidden_size"`
	Embedding        int     `json:"embedding_size,omitempty"` // zero means Hidden
	Layers           int     `json:"num_hidden_layers"`
	Heads            int     `json:"num_attention_heads"`
	Intermediate     int     `json:"intermediate_size"`
	PositionRows     int     `json:"max_position_embeddings"`
	TokenTypes       int     `json:"type_vocab_size"`
	PaddingID        int     `json:"pad_token_id"`
	Epsilon          float64 `json:"layer_norm_eps"`
	HiddenDropout    float64 `json:"hidden_dropout_prob"`
	AttentionDropout float64 `json:"attention_probs_dropout_prob"`
	// ClassifierDropout is nil where the configuration sets none; see HeadDropout.
	ClassifierDropout *float64 `json:"classifier_dropout,omitempty"`
	Activation        string   `json:"hidden_act"`
	PositionType      string   `json:"position_embedding_type"`
	Decoder           bool     `json:"is_decoder"`
}

// ParseConfig reads a config.json. Absent keys take the defaults of transformers.
func ParseConfig(content []byte) (Config, error) {
	config := Config{
		Vocabulary: 30522, Hidden: 768, Layers: 12, Heads: 12, Intermediate: 3072, PositionRows: 512,
		TokenTypes: 2, PaddingID: 1, Epsilon: 1e-12, HiddenDropout: 0.1, AttentionDropout: 0.1,
		Activation: "gelu", PositionType: "absolute",
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(content, &keys); err != nil {
		return Config{}, err
	}
	_ = json.Unmarshal(keys["model_type"], &config.ModelType) // or else it is unknown
	family, known := families[config.ModelType]
	if !known {
		built := strings.Join(slices.Sorted(maps.Keys(families)), ", ")
		return Config{}, fmt.Errorf("model type %q is not built in, only %s; %s", config.ModelType, built, exportInstead)
	}
	for key, own := range family.keys {
		if setting, given := keys[own]; given {
			keys[key] = setting
		}
	}
	renamed, _ := json.Marshal(keys) // it was JSON a moment ago
	for _, settings := range []string{family.defaults, string(renamed), family.fixed} {
		if err := json.Unmarshal([]byte(cmp.Or(settings, "{}")), &config); err != nil {
			return Config{}, err
		}
	}
	if config.Activation == "gelu_python" { // the same function, written out
		config.Activation = "gelu"
	}
	if !family.projectsEmbeddings {
		config.Embedding = 0
	}
	return config, config.validate()
}

func (c Config) validate() error {
	var problems []error
	check := func(ok bool, format string, arguments ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, arguments...))
		}
	}
	check(c.Activation == "gelu", "hidden_act %q is not built in, only gelu; %s", c.Activation, exportInstead)
	check(c.PositionType == "absolute", "position_embedding_type %q is not built in, only absolute; %s", c.PositionType, exportInstead)
	check(!c.Decoder, "a decoder is not built in; %s", exportInstead)
	check(min(c.Vocabulary, c.Hidden, c.Layers, c.Heads, c.Intermediate, c.embeddingWidth()) > 0 && c.TokenTypes >= 0, "a size is not positive")
	check(c.Epsilon >= 0, "layer_norm_eps is negative")
	check(c.Layers <= 1000, "num_hidden_layers %d is not plausible", c.Layers)
	check(c.Heads <= 0 || c.Hidden%c.Heads == 0, "hidden_size is not a multiple of num_attention_heads")
	check(c.Positions() >= ShortestWindow && c.firstPosition() >= 0, "max_position_embeddings leaves no room for a word")
	check(min(c.HiddenDropout, c.AttentionDropout, c.HeadDropout()) >= 0 && max(c.HiddenDropout, c.AttentionDropout, c.HeadDropout()) < 1,
		"a dropout rate is outside [0, 1)")
	return errors.Join(problems...)
}

// HeadDropout returns the rate of the dropout before a tagger's classifier.
func (c Config) HeadDropout() float64 { return *cmp.Or(c.ClassifierDropout, &c.HiddenDropout) }

// Family returns the model type's differences from BERT.
func (c Config) Family() Family { return families[c.ModelType] }

// The bounds on a model's longest window, in pieces. Attention's cost grows with the square of the
// length, so models with more positions are read in windows too.
const ShortestWindow, LongestWindow = 3, 512

// Positions returns the length of the longest window.
func (c Config) Positions() int { return min(c.PositionRows-c.firstPosition(), LongestWindow) }

func (c Config) embeddingWidth() int { return cmp.Or(c.Embedding, c.Hidden) }

func (c Config) firstPosition() int {
	if c.Family().positionsAfterPadding {
		return c.PaddingID + 1
	}
	return 0
}
