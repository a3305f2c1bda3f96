package subword

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSpecialIDsAndSize(t *testing.T) {
	for name, want := range map[string][4]int{
		"cased WordPiece": {2, 3, 1, len(tinyBERTPieces)},
		"Unigram":         {0, 2, 3, 18},
		"BPE":             {0, 2, 3, 4 + 256 + 7},
	} {
		k := tinyFamilies[name]().load(t)
		if got := [4]int{int(k.Start()), int(k.End()), int(k.Unknown()), k.Size()}; got != want {
			t.Errorf("%s: start, end, unknown and size = %v, want %v", name, got, want)
		}
	}
}

func templateOf(items ...string) step {
	var single []step
	for _, item := range items {
		kind := "SpecialToken"
		if item == "A" {
			kind = "Sequence"
		}
		single = append(single, step{kind: step{"id": item}})
	}
	return step{"type": "TemplateProcessing", "single": single}
}

func TestTemplateNamesTheEnds(t *testing.T) {
	tokenizer := tinyUnigram().withSection("post_processor", templateOf("</s>", "A", "<pad>")).load(t)
	if tokenizer.Start() != 2 || tokenizer.End() != 1 {
		t.Errorf("start and end = %d and %d, want 2 and 1", tokenizer.Start(), tokenizer.End())
	}
}

func TestVocabularyWithCRLF(t *testing.T) {
	windows := tinyCasedBERT().with(vocabularyFile, strings.Join(tinyBERTPieces, "\r\n"))
	if windows.load(t).Fingerprint() != tinyCasedBERT().load(t).Fingerprint() {
		t.Error("line endings change the tokenizer")
	}
}

func TestClassDecidesWhetherOptionsOverruleThePipeline(t *testing.T) {
	cased := savedFolder(tinyCasedBERT().load(t))
	for class, want := range map[string]string{"BertTokenizerFast": "a", "PreTrainedTokenizerFast": "A", "TokenizersBackend": "A"} {
		cased.with(settingsFile, step{"tokenizer_class": class, "do_lower_case": true})
		checkSpellings(t, cased.load(t), map[string]string{"A": want})
	}

	unsplit := tinyUnigram().withSection("pre_tokenizer", step{"type": "Metaspace", "replacement": "▁"})
	checkSpellings(t, unsplit.load(t), map[string]string{"a ": "▁a ▁"})
	checkSpellings(t, unsplit.with("config.json", step{"model_type": "xlm-roberta"}).load(t), map[string]string{"a ": "▁a"})
}

func TestSavedFilesLoadAsTheSameTokenizer(t *testing.T) {
	seen := make(map[string]string)
	for name, family := range tinyFamilies {
		original := family().load(t)
		// The model type is at odds with most of these, as multilingual MiniLM's is.
		reloaded := savedFolder(original).with("config.json", step{"model_type": "bert"}).load(t)
		if original.Fingerprint() != reloaded.Fingerprint() {
			t.Errorf("%s: saving changes the fingerprint", name)
		}
		for _, word := range []string{"Abab", "É", "ﬁ</s>", "b's"} {
			checkSpellings(t, reloaded, map[string]string{word: spelling(original, word)})
		}
		if other, ok := seen[original.Fingerprint()]; ok {
			t.Errorf("%s and %s share a fingerprint", name, other)
		}
		seen[original.Fingerprint()] = name
	}
}

func TestSavedFilesSuitTransformers(t *testing.T) {
	files := tinyBytePairs().
		withSection("truncation", step{"max_length": 8}).
		with(settingsFile, step{"tokenizer_class": "RobertaTokenizer", "max_len": 512}).
		load(t).Files()
	var saved, options step
	for name, target := range map[string]*step{pipelineFile: &saved, settingsFile: &options} {
		if err := json.Unmarshal(files[name], target); err != nil {
			t.Fatal(err)
		}
	}
	if saved["truncation"] != nil || !asStep(saved["pre_tokenizer"]).flag("add_prefix_space", false) {
		t.Errorf("truncation = %v, pre_tokenizer = %v", saved["truncation"], saved["pre_tokenizer"])
	}
	for key, want := range map[string]any{
		"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>", "model_max_length": 512.0,
	} {
		if options[key] != want {
			t.Errorf("%s = %v, want %v", key, options[key], want)
		}
	}
}

func TestFingerprintFollowsWhatDecidesIDs(t *testing.T) {
	base := tinyBytePairs().load(t).Fingerprint()
	for name, test := range map[string]struct {
		folder  modelFolder
		changes bool
	}{
		"merges":      {tinyBytePairs().withModelOption("merges", []string{"a a"}), true},
		"added token": {tinyBytePairs().with("added_tokens.json", step{"new": 300}), true},
		"normalizer":  {tinyBytePairs().withSection("normalizer", step{"type": "NFC"}), true},
		"decoder":     {tinyBytePairs().withSection("decoder", step{"type": "ByteLevel"}), false},
		"length":      {tinyBytePairs().with(settingsFile, step{"model_max_length": 8}), false},
	} {
		if changed := test.folder.load(t).Fingerprint() != base; changed != test.changes {
			t.Errorf("%s: fingerprint changed = %v", name, changed)
		}
	}
}

// Stores and model folders hold fingerprints, so these must never change.
func TestFingerprintsAreStable(t *testing.T) {
	for name, want := range map[string]string{
		"cased WordPiece": "0c813d1ff91350681d31a21879a3d123d44d26993e2f40b39cf285b2404cd254",
		"Unigram":         "88bba61f96b46f755affc0984ff52c2641181b34a8a265852945da1e4543e2f0",
		"BPE":             "da32df99f141f788bbb6398127c07fe8836041131dc635aabdeb59519859fa8d",
	} {
		folder := tinyFamilies[name]()
		if name != "cased WordPiece" {
			folder.withModelOption("fuse_unk", true) // It has no effect on these.
		}
		if got := folder.load(t).Fingerprint(); got != want {
			t.Errorf("%s: fingerprint = %s, want %s", name, got, want)
		}
	}
}

func TestLoadRefusesWhatItCannotReproduce(t *testing.T) {
	normalizer := func(s step) modelFolder { return tinyUnigram().withSection("normalizer", s) }
	splitter := func(s step) modelFolder { return tinyBytePairs().withSection("pre_tokenizer", s) }
	for want, folder := range map[string]modelFolder{
		"neither tokenizer.json nor any of": {"tokenizer.model": ""},
		"tokenizer.json: unexpected end":    {pipelineFile: `{"model":`},
		"tokenizer_config.json: invalid":    tinyCasedBERT().with(settingsFile, "no"),
		"has no vocabulary":                 {pipelineFile: "{}"},
		"lacks the cls_token":               {vocabularyFile: "[UNK]\na\n"},
		`vocab.txt of a "phobert"`:          tinyBERT(step{"tokenizer_class": "PhobertTokenizer"}),
		"word segmenter":                    tinyBERT(step{"tokenizer_class": "BertJapaneseTokenizer"}),
		"Git LFS pointer":                   {vocabularyFile: "version https://git-lfs.github.com/spec/v1\n"},
		"has the id -1":                     tinyCasedBERT().with("added_tokens.json", step{"x": -1}),
		`normalizer "Other"`:                normalizer(step{"type": "Other"}),
		"Replace with the pattern":          normalizer(step{"type": "Replace", "pattern": step{"Regex": `\w+`}}),
		"charsmap is damaged":               normalizer(step{"type": "Precompiled", "precompiled_charsmap": "AAQAAAAA"}),
		`pre-tokenizer "Split"`:             splitter(step{"type": "Split"}),
		"without use_regex":                 splitter(step{"type": "ByteLevel", "use_regex": false}),
		"Metaspace":                         splitter(step{"type": "Metaspace", "replacement": "▁▁"}),
		"a second ByteLevel":                splitter(sequence("pretokenizers", slices.Repeat([]step{{"type": "ByteLevel"}}, 2))),
		"a pipeline of 102 steps":           normalizer(sequence("normalizers", slices.Repeat([]step{{"type": "NFC"}}, 100))),
		"inserts 1000 bytes":                normalizer(replaceStep("String", "a", strings.Repeat("a", 1000))),
		"a replacement of 999 bytes": normalizer(step{
			"type": "Precompiled", "precompiled_charsmap": compileCharmap(map[string]string{"a": strings.Repeat("a", 999)}),
		}),
		`post-processor "Other"`:    tinyUnigram().withSection("post_processor", step{"type": "Other"}),
		"template":                  tinyUnigram().withSection("post_processor", templateOf("A", "</s>", "<s>")),
		"no valid unk_id":           tinyUnigram().withModelOption("unk_id", 99),
		"not a piece and its score": tinyUnigram().withModelOption("vocab", [][]string{{"a"}}),
		`model "WordLevel"`:         tinyBytePairs().withModelOption("type", "WordLevel"),
		"dropout":                   tinyBytePairs().withModelOption("dropout", 0.1),
		"merges don't fit":          tinyBytePairs().withModelOption("merges", []string{"x y"}),
	} {
		if _, err := Load(folder.write(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
	if _, err := Load(filepath.Join(t.TempDir(), "absent")); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("error for a missing folder = %v", err)
	}
}
