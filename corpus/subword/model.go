package subword

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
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

// parseModel takes valid JSON. It reads the vocabulary with gjson, whose pieces are slices of one string:
// as separate strings, they would make up half of a command's start, and slow every later collection of garbage.
func parseModel(data json.RawMessage) (modelSpec, error) {
	text := string(data)
	vocabulary := gjson.Get(text, "vocab")
	if !vocabulary.Exists() {
		return modelSpec{}, errors.New("the model has no vocabulary")
	}
	var file struct {
		modelSpec
		Merges []any `json:"merges"`
	}
	rest := text[:vocabulary.Index] + "null" + text[vocabulary.Index+len(vocabulary.Raw):]
	if err := json.Unmarshal([]byte(rest), &file); err != nil {
		return modelSpec{}, err
	}
	m, isList := file.modelSpec, vocabulary.IsArray()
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
		err := m.parseScoredPieces(vocabulary)
		return m, err
	}
	err := cmp.Or(m.parseIDs(vocabulary), m.parseMerges(file.Merges))
	return m, err
}

func (m *modelSpec) parseIDs(vocabulary gjson.Result) error {
	if !vocabulary.IsObject() {
		return errors.New("the vocabulary is not a table of pieces")
	}
	m.vocabulary = make(map[string]int, min(strings.Count(vocabulary.Raw, ","), mostReserved))
	for piece, id := range vocabulary.ForEach {
		number, err := strconv.Atoi(id.Raw)
		if err != nil {
			return fmt.Errorf("the piece %.40q has no id", piece.Str)
		}
		m.vocabulary[piece.Str] = number
	}
	return nil
}

// mostReserved keeps a damaged file from claiming much memory.
const mostReserved = 1 << 19

func (m *modelSpec) parseScoredPieces(vocabulary gjson.Result) error {
	for _, entry := range vocabulary.ForEach {
		text, score := entry.Get("0"), entry.Get("1")
		if text.Type != gjson.String || score.Type != gjson.Number || math.IsInf(score.Num, 0) {
			return fmt.Errorf("vocabulary entry %d is not a piece and its score", len(m.scored))
		}
		m.scored = append(m.scored, scoredPiece{text.Str, score.Num})
	}
	m.vocabulary = make(map[string]int, len(m.scored))
	for id, piece := range m.scored {
		m.vocabulary[piece.Text] = id
	}
	if m.UnknownID == nil || *m.UnknownID < 0 || *m.UnknownID >= len(m.scored) {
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
