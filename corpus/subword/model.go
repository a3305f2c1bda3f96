package subword

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
)

// modelSpec is the "model" section of tokenizer.json.
type modelSpec struct {
	Type         string  `json:"type"`
	UnknownToken string  `json:"unk_token"`
	UnknownID    *int    `json:"unk_id"`
	Prefix       string  `json:"continuing_subword_prefix"`
	Suffix       string  `json:"end_of_word_suffix"`
	LongestWord  int     `json:"max_input_chars_per_word"`
	Dropout      float64 `json:"dropout"`
	ByteFallback bool    `json:"byte_fallback"`
	IgnoreMerges bool    `json:"ignore_merges"`
	// Fingerprints hash these fields, so a new one must vanish for the tokenizers that have no use for it.
	FuseUnknown bool `json:"fuse_unk,omitempty"`

	vocabulary map[string]int
	scored     []scoredPiece // Unigram only, by id
	merges     []string      // BPE only, by rank: two pieces and a space between
}

type scoredPiece struct {
	Text  string
	Score float64
}

func parseModel(data json.RawMessage) (modelSpec, error) {
	var file struct {
		modelSpec
		Vocabulary json.RawMessage `json:"vocab"`
		Merges     []any           `json:"merges"`
	}
	if len(data) > 0 {
		if err := json.Unmarshal(data, &file); err != nil {
			return modelSpec{}, err
		}
	}
	if len(file.Vocabulary) == 0 {
		return modelSpec{}, errors.New("the model has no vocabulary")
	}
	m := file.modelSpec
	isList := file.Vocabulary[0] == '['
	if m.Type == "" { // Early files leave the type to be told from the fields.
		switch {
		case isList:
			m.Type = "Unigram"
		case file.Merges != nil:
			m.Type = "BPE"
		case m.LongestWord > 0:
			m.Type = "WordPiece"
		}
	}
	m.FuseUnknown = m.FuseUnknown && m.Type == "BPE"
	if m.Type == "Unigram" {
		err := m.parseScoredPieces(file.Vocabulary)
		return m, err
	}
	err := cmp.Or(json.Unmarshal(file.Vocabulary, &m.vocabulary), m.parseMerges(file.Merges))
	return m, err
}

func (m *modelSpec) parseScoredPieces(data json.RawMessage) error {
	var entries [][2]any
	if err := json.Unmarshal(data, &entries); err != nil {
		return err
	}
	m.vocabulary = make(map[string]int, len(entries))
	m.scored = make([]scoredPiece, len(entries))
	for id, entry := range entries {
		text, isText := entry[0].(string)
		score, isScore := entry[1].(float64)
		if !isText || !isScore {
			return fmt.Errorf("vocabulary entry %d is not a piece and its score", id)
		}
		m.vocabulary[text], m.scored[id] = id, scoredPiece{text, score}
	}
	if m.UnknownID == nil || *m.UnknownID < 0 || *m.UnknownID >= len(entries) {
		return errors.New("the Unigram model has no valid unk_id")
	}
	m.UnknownToken = m.scored[*m.UnknownID].Text
	return nil
}

// parseMerges reads both spellings of a merge: "a b" and ["a", "b"].
func (m *modelSpec) parseMerges(merges []any) error {
	for rank, merge := range merges {
		if pair, ok := merge.([]any); ok && len(pair) == 2 {
			merge = fmt.Sprint(pair[0], " ", pair[1])
		}
		text, ok := merge.(string)
		if !ok {
			return fmt.Errorf("merge %d is not a pair of pieces", rank)
		}
		m.merges = append(m.merges, text)
	}
	return nil
}

func newSegmenter(def *definition) (segmenter, error) {
	m := def.model
	// Without the special tokens in it, no text can spell one.
	ordinary := maps.Clone(m.vocabulary)
	for _, token := range def.added {
		if token.Special {
			delete(ordinary, token.Content)
		}
	}
	unknown := def.ids[def.roles[unknownRole]]
	switch m.Type {
	case "WordPiece":
		return newWordPiece(m, ordinary, unknown), nil
	case "Unigram":
		return newUnigram(m, ordinary, unknown), nil
	case "BPE":
		return newBytePairs(m, ordinary)
	}
	return nil, unsupported("the model %q", m.Type)
}
