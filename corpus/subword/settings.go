package subword

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// settings is what the small files beside the vocabulary say about the tokenizer.
type settings struct {
	options step   // tokenizer_config.json, completed by special_tokens_map.json
	class   string // transformers' tokenizer class without "Tokenizer[Fast]", in lower case
	added   []addedToken
}

func readSettings(dir string) (settings, error) {
	var (
		options, specials, config step
		addedIDs                  map[string]int
		described                 struct {
			Tokens map[string]addedToken `json:"added_tokens_decoder"`
		}
	)
	if err := errors.Join(
		readOptionalJSON(dir, settingsFile, &options, &described),
		readOptionalJSON(dir, "special_tokens_map.json", &specials),
		readOptionalJSON(dir, "added_tokens.json", &addedIDs),
		readOptionalJSON(dir, "config.json", &config),
	); err != nil {
		return settings{}, err
	}

	s := settings{options: options}
	if s.options == nil {
		s.options = step{}
	}
	for key, token := range specials {
		if s.options[key] == nil {
			s.options[key] = token
		}
	}
	class := cmp.Or(options.text("tokenizer_class"), config.text("tokenizer_class"), config.text("model_type"))
	s.class = strings.ReplaceAll(strings.ToLower(class), "-", "")
	s.class = strings.TrimSuffix(strings.TrimSuffix(s.class, "fast"), "tokenizer")

	for key, token := range described.Tokens {
		var err error
		if token.ID, err = strconv.Atoi(key); err != nil {
			return settings{}, fmt.Errorf("%s: the added token %q has the id %q", settingsFile, token.Content, key)
		}
		s.added = append(s.added, token)
	}
	if described.Tokens == nil {
		for content, id := range addedIDs {
			s.added = append(s.added, addedToken{ID: id, Content: content, Normalized: true})
		}
	}
	return s, nil
}

// readOptionalJSON decodes a file into each target, and leaves them alone if it is missing.
func readOptionalJSON(dir, name string, targets ...any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, target := range targets {
		if err := json.Unmarshal(data, target); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// tokenText reads a token that is given as a string or as an object.
func tokenText(token any) string {
	if text, ok := token.(string); ok {
		return text
	}
	return asStep(token).text("content")
}

// checkClass refuses the classes that split words in Python code, which no file describes.
func (s settings) checkClass() error {
	if s.class == "bertjapanese" || s.class == "roformer" || s.options["word_tokenizer_type"] != nil {
		return unsupported("a tokenizer with a word segmenter of its own (%s)", s.class)
	}
	return nil
}

// isGeneric reports whether transformers takes tokenizer.json as it is. Its
// other classes rebuild the pipeline, with their options overruling the file.
func (s settings) isGeneric() bool { return s.class == "pretrained" || s.class == "tokenizersbackend" }

// isBERT reports whether the class is one that reads vocab.txt as BERT does.
func (s settings) isBERT() bool {
	switch s.class {
	case "", "bert", "distilbert", "electra", "convbert", "mobilebert", "squeezebert":
		return true
	}
	return false
}
