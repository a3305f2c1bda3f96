package subword

import (
	"encoding/json"
	"io/fs"
	"slices"
)

const (
	pipelineFile = "tokenizer.json"
	settingsFile = "tokenizer_config.json"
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

func readDefinition(folder fs.FS) (*definition, error) {
	s, err := readSettings(folder)
	if err != nil {
		return nil, err
	}
	if err := s.checkClass(); err != nil {
		return nil, err
	}
	source, err := readPipeline(folder, s)
	if err != nil {
		return nil, err
	}
	d := &definition{
		source:      source,
		settings:    s,
		normalizers: source.Normalizer.flatten("normalizers"),
		splitters:   source.PreTokenizer.flatten("pretokenizers"),
	}
	d.model, err = parseModel(source.Model)
	if err != nil {
		return nil, damaged(pipelineFile, err)
	}
	d.adaptSteps()
	if err := d.checkSteps(); err != nil {
		return nil, err
	}
	if err := d.collectTokens(); err != nil {
		return nil, err
	}
	return d, nil
}

func readPipeline(folder fs.FS, s settings) (pipeline, error) {
	var p *pipeline
	if err := readOptionalJSON(folder, pipelineFile, &p); err != nil {
		return pipeline{}, err
	}
	if p == nil {
		return readLayout(folder, s)
	}
	return *p, nil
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
		// A word stands after a space, also where the file would mark only a text's first word, or none.
		switch {
		case s.kind() == "ByteLevel":
			s["add_prefix_space"] = true
			d.model.FuseUnknown = false // Every byte has its letter.
		case s.kind() == "Metaspace" && !marksEveryWord(s):
			delete(s, "add_prefix_space")
			s["prepend_scheme"] = "always"
		}
	}
	if class := d.settings.class; (class == "xlmroberta" || class == "camembert") && d.model.Type == "Unigram" {
		// These classes keep only the character map, whichever version wrote the file.
		d.normalizers = slices.DeleteFunc(d.normalizers, func(s step) bool { return s.kind() != "Precompiled" })
		d.splitters = wordMarkingSteps()
	}
}

func marksEveryWord(metaspace step) bool {
	scheme := metaspace.text("prepend_scheme")
	return scheme == "always" || scheme == "" && metaspace.flag("add_prefix_space", true)
}
