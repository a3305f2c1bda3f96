package encoder

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Family holds what sets one model type apart from BERT.
type Family struct {
	// Prefix starts the encoder's weight names in a model that has a head.
	Prefix string
	// Class starts the names of the family's classes in transformers.
	Class string
	// positionsAfterPadding: positions count from one past the padding id.
	positionsAfterPadding bool
}

var families = map[string]Family{
	"bert":        {Prefix: "bert.", Class: "Bert"},
	"roberta":     {Prefix: "roberta.", Class: "Roberta", positionsAfterPadding: true},
	"xlm-roberta": {Prefix: "roberta.", Class: "XLMRoberta", positionsAfterPadding: true},
	"camembert":   {Prefix: "roberta.", Class: "Camembert", positionsAfterPadding: true},
}

// Config holds the keys of a Hugging Face config.json that describe the encoder.
type Config struct {
	ModelType        string  `json:"model_type"`
	Vocabulary       int     `json:"vocab_size"`
	Hidden           int     `json:"hidden_size"`
	Layers           int     `json:"num_hidden_layers"`
	Heads            int     `json:"num_attention_heads"`
	Intermediate     int     `json:"intermediate_size"`
	PositionRows     int     `json:"max_position_embeddings"`
	TokenTypes       int     `json:"type_vocab_size"`
	PaddingID        int     `json:"pad_token_id"`
	Epsilon          float64 `json:"layer_norm_eps"`
	HiddenDropout    float64 `json:"hidden_dropout_prob"`
	AttentionDropout float64 `json:"attention_probs_dropout_prob"`
	Activation       string  `json:"hidden_act"`
	PositionType     string  `json:"position_embedding_type"`
	Decoder          bool    `json:"is_decoder"`
}

// ParseConfig reads a config.json. Absent keys take the defaults of transformers.
func ParseConfig(content []byte) (Config, error) {
	config := Config{
		Vocabulary: 30522, Hidden: 768, Layers: 12, Heads: 12, Intermediate: 3072, PositionRows: 512,
		TokenTypes: 2, PaddingID: 1, Epsilon: 1e-12, HiddenDropout: 0.1, AttentionDropout: 0.1,
		Activation: "gelu", PositionType: "absolute",
	}
	if err := json.Unmarshal(content, &config); err != nil {
		return Config{}, err
	}
	return config, config.validate()
}

func (c Config) validate() error {
	if _, known := families[c.ModelType]; !known {
		return fmt.Errorf("model type %q is not supported; use a model of type %s",
			c.ModelType, strings.Join(slices.Sorted(maps.Keys(families)), ", "))
	}
	var problems []error
	check := func(ok bool, format string, arguments ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, arguments...))
		}
	}
	check(c.Activation == "gelu", "hidden_act %q is not supported, only gelu", c.Activation)
	check(c.PositionType == "absolute", "position_embedding_type %q is not supported, only absolute", c.PositionType)
	check(!c.Decoder, "a decoder is not supported")
	check(min(c.Vocabulary, c.Hidden, c.Layers, c.Heads, c.Intermediate, c.TokenTypes) > 0, "a size is not positive")
	check(c.Layers <= 1000, "num_hidden_layers %d is not plausible", c.Layers)
	check(c.Heads <= 0 || c.Hidden%c.Heads == 0, "hidden_size is not a multiple of num_attention_heads")
	check(c.Positions() >= 3 && c.firstPosition() >= 0, "max_position_embeddings leaves no room for a word")
	check(min(c.HiddenDropout, c.AttentionDropout) >= 0 && max(c.HiddenDropout, c.AttentionDropout) < 1,
		"a dropout rate is outside [0, 1)")
	return errors.Join(problems...)
}

// Family returns the model type's differences from BERT.
func (c Config) Family() Family { return families[c.ModelType] }

// Positions returns the length of the longest window. Attention's cost grows with its
// square, so models with more positions are read 512 at a time too.
func (c Config) Positions() int { return min(c.PositionRows-c.firstPosition(), 512) }

func (c Config) firstPosition() int {
	if c.Family().positionsAfterPadding {
		return c.PaddingID + 1
	}
	return 0
}
