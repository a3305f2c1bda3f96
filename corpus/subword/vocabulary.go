package subword

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// bertPipeline converts vocab.txt. Casing is applied later, as it is to a tokenizer.json.
func bertPipeline(contents [][]byte, options step) (pipeline, error) {
	vocabulary := make(map[string]int)
	for id, line := range slices.Collect(strings.Lines(string(contents[0]))) {
		vocabulary[strings.TrimRightFunc(line, unicode.IsSpace)] = id
	}
	return pipeline{
		Normalizer: step{
			"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
			"strip_accents": nil, "lowercase": true,
		},
		PreTokenizer: step{"type": "BertPreTokenizer"},
		Decoder:      step{"type": "WordPiece", "prefix": bertPrefix, "cleanup": true},
		Model: encodeJSON(step{
			"type":                      "WordPiece",
			"unk_token":                 cmp.Or(tokenText(options[unknownRole]), "[UNK]"),
			"continuing_subword_prefix": bertPrefix,
			"max_input_chars_per_word":  bertLongestWord,
			"vocab":                     vocabulary,
		}),
	}, nil
}

// robertaPipeline converts vocab.json and merges.txt.
func robertaPipeline(contents [][]byte, _ step) (pipeline, error) {
	var vocabulary map[string]int
	if err := json.Unmarshal(contents[0], &vocabulary); err != nil {
		return pipeline{}, fmt.Errorf("%w; %w", err, errDamaged)
	}
	merges, err := readMerges(string(contents[1]), vocabulary)
	if err != nil {
		return pipeline{}, fmt.Errorf("%w; %w", err, errDamaged)
	}
	byteLevel := step{"type": "ByteLevel", "add_prefix_space": true, "trim_offsets": true, "use_regex": true}
	return pipeline{
		PreTokenizer: byteLevel,
		Decoder:      byteLevel,
		Model:        encodeJSON(step{"type": "BPE", "vocab": vocabulary, "merges": merges}),
	}, nil
}

func readMerges(text string, vocabulary map[string]int) ([]string, error) {
	isPiece := func(text string) bool {
		_, ok := vocabulary[text]
		return ok
	}
	var merges []string
	for number, line := range strings.Split(text, "\n") {
		line = strings.TrimSuffix(line, "\r")
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		if left, right, ok := strings.Cut(line, " "); !ok || !isPiece(left) || !isPiece(right) || !isPiece(left+right) {
			return nil, fmt.Errorf("line %d of the merges doesn't join two pieces of the vocabulary", number+1)
		}
		merges = append(merges, line)
	}
	if len(merges) == 0 {
		return nil, errors.New("there are no merges")
	}
	return merges, nil
}
