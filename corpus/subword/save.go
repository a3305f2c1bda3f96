package subword

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

func (d *definition) files() map[string][]byte {
	saved := d.source
	saved.Version = "1.0"
	saved.Added = d.added
	saved.Normalizer = sequence("normalizers", d.normalizers)
	saved.PreTokenizer = sequence("pretokenizers", d.splitters)
	if start, _, err := sequenceEnds(saved.PostProcessor); err != nil || start == "" {
		start, end := d.roles[startRole], d.roles[endRole]
		saved.PostProcessor = step{
			"type": "BertProcessing", "cls": []any{start, d.ids[start]}, "sep": []any{end, d.ids[end]},
		}
	}

	options := step{
		// Any other class would be rebuilt from config.json's model type, which
		// can be at odds with the tokenizer: multilingual MiniLM is a BERT with XLM-R's.
		"tokenizer_class":      "PreTrainedTokenizerFast",
		"model_input_names":    []string{"input_ids", "attention_mask"},
		"split_special_tokens": true,
	}
	for role, token := range d.roles {
		options[role] = token
	}
	if d.model.Type == "BPE" {
		options["add_prefix_space"] = true
	}
	for _, key := range []string{"max_len", "model_max_length"} { // the older name, then the newer
		if length, ok := d.settings.options[key].(float64); ok {
			options["model_max_length"] = length
		}
	}
	return map[string][]byte{pipelineFile: encodeJSON(saved), settingsFile: encodeJSON(options)}
}

// fingerprint hashes parsed values, so the layout of the files doesn't matter.
func (d *definition) fingerprint() string {
	var pieces any = d.model.vocabulary
	if d.model.scored != nil {
		pieces = d.model.scored
	}
	sum := sha256.Sum256(encodeJSON([]any{
		sequence("normalizers", d.normalizers), sequence("pretokenizers", d.splitters),
		d.model, pieces, d.model.merges, d.added,
		d.roles[startRole], d.roles[endRole], d.roles[unknownRole],
	}))
	return hex.EncodeToString(sum[:])
}

// encodeJSON encodes values that were decoded from JSON or are literals, so it can't fail.
func encodeJSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // keeps <s> readable
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return out.Bytes()
}
