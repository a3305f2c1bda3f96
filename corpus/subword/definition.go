package subword

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	pipelineFile   = "tokenizer.json"
	settingsFile   = "tokenizer_config.json"
	vocabularyFile = "vocab.txt"
)

// pipeline is tokenizer.json, less its truncation and padding: windows and batches do those.
type pipeline struct {
	Version       string          `json:"version"`
	Added         []addedToken    `json:"added_tokens"`
	Normalizer    step            `json:"normalizer"`
	PreTokenizer  step            `json:"pre_tokenizer"`
	PostProcessor step            `json:"post_processor"`
	Decoder       step            `json:"decoder"`
	Model         json.RawMessage `json:"model"`
}

// definition is a tokenizer with all of its folder's files reconciled.
type definition struct {
	source   pipeline
	settings settings

	normalizers, splitters []step
	model                  modelSpec
	added                  []addedToken      // by id; includes every special token
	ids                    map[string]int    // the model's pieces and the added tokens
	roles                  map[string]string // such as cls_token, to the token that plays it
}

func readDefinition(dir string) (*definition, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	s, err := readSettings(dir)
	if err != nil {
		return nil, err
	}
	if err := s.checkClass(); err != nil {
		return nil, err
	}
	source, err := readPipeline(dir, s)
	if err != nil {
		return nil, err
	}
	d := &definition{
		source:      source,
		settings:    s,
		normalizers: source.Normalizer.flatten("normalizers"),
		splitters:   source.PreTokenizer.flatten("pretokenizers"),
	}
	if d.model, err = parseModel(source.Model); err != nil {
		return nil, fmt.Errorf("%s: %w", pipelineFile, err)
	}
	d.adaptSteps()
	if err := d.collectTokens(); err != nil {
		return nil, err
	}
	return d, nil
}

func readPipeline(dir string, s settings) (pipeline, error) {
	var p *pipeline
	if err := readOptionalJSON(dir, pipelineFile, &p); err != nil {
		return pipeline{}, err
	}
	if p != nil {
		return *p, nil
	}
	lines, err := os.ReadFile(filepath.Join(dir, vocabularyFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return pipeline{}, fmt.Errorf("found neither %s nor %s; transformers writes the first with "+
			"AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER)", pipelineFile, vocabularyFile)
	case err != nil:
		return pipeline{}, err
	case !s.isBERT():
		return pipeline{}, unsupported("the %s of a %q tokenizer", vocabularyFile, s.class)
	case !s.options.flag("do_basic_tokenize", true) || len(s.options.list("never_split")) > 0:
		return pipeline{}, unsupported("%s with never_split or without do_basic_tokenize", vocabularyFile)
	}
	return bertPipeline(string(lines), s), nil
}

// bertPipeline is the tokenizer.json that stands for a vocab.txt, before casing is applied.
func bertPipeline(lines string, s settings) pipeline {
	vocabulary := make(map[string]int)
	for id, line := range slices.Collect(strings.Lines(lines)) {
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
			"unk_token":                 cmp.Or(tokenText(s.options[unknownRole]), "[UNK]"),
			"continuing_subword_prefix": bertPrefix,
			"max_input_chars_per_word":  bertLongestWord,
			"vocab":                     vocabulary,
		}),
	}
}

// bertOptions maps the options of tokenizer_config.json to BertNormalizer's.
var bertOptions = map[string]string{
	"do_lower_case":          "lowercase",
	"strip_accents":          "strip_accents",
	"tokenize_chinese_chars": "handle_chinese_chars",
}

// adaptSteps makes the changes that transformers makes to the steps when it is given words.
func (d *definition) adaptSteps() {
	for _, s := range d.normalizers {
		if s.kind() != "BertNormalizer" || d.settings.isGeneric() {
			continue
		}
		for option, field := range bertOptions {
			if value, ok := d.settings.options[option].(bool); ok {
				s[field] = value
			}
		}
	}
	for _, s := range d.splitters {
		if s.kind() == "ByteLevel" {
			s["add_prefix_space"] = true
		}
	}
	if class := d.settings.class; (class == "xlmroberta" || class == "camembert") && d.model.Type == "Unigram" {
		// These classes keep only the character map, whichever version wrote the file.
		d.normalizers = slices.DeleteFunc(d.normalizers, func(s step) bool { return s.kind() != "Precompiled" })
		d.splitters = []step{
			{"type": "WhitespaceSplit"},
			{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true},
		}
	}
}
