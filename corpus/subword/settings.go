package subword

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// settings is what the small files beside the vocabulary say about the tokenizer.
type settings struct {
	options step   // tokenizer_config.json, completed by special_tokens_map.json
	class   string // transformers' tokenizer class without "Tokenizer[Fast]", in lower case
	added   []addedToken
}

func readSettings(folder fs.FS) (settings, error) {
	var (
		options, specials, config step
		addedIDs                  map[string]int
		described                 struct {
			Tokens map[string]addedToken `json:"added_tokens_decoder"`
		}
	)
	if err := errors.Join(
		readOptionalJSON(folder, settingsFile, &options, &described),
		readOptionalJSON(folder, "special_tokens_map.json", &specials),
		readOptionalJSON(folder, "added_tokens.json", &addedIDs),
		readOptionalJSON(folder, "config.json", &config),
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
		token.ID, err = strconv.Atoi(key)
		if err != nil {
			return settings{}, fmt.Errorf("%s: the added token %q has the id %q", settingsFile, token.Content, key)
		}
		s.added = append(s.added, token)
	}
	if described.Tokens == nil {
		for content, id := range addedIDs {
			s.added = append(s.added, addedToken{ID: id, Content: content, Normalized: true})
		}
	}
	// Of a token that is listed twice, the same entry must win in every run.
	slices.SortFunc(s.added, func(a, b addedToken) int { return cmp.Compare(a.ID, b.ID) })
	return s, nil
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
