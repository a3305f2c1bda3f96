package subword

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// modelFolder is a folder's files by name. Anything but a string is written as JSON.
type modelFolder map[string]any

func (f modelFolder) files() fstest.MapFS {
	files := fstest.MapFS{}
	for name, content := range f {
		data := encodeJSON(content)
		if text, ok := content.(string); ok {
			data = []byte(text)
		}
		files[name] = &fstest.MapFile{Data: data}
	}
	return files
}

func (f modelFolder) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, f.files()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func (f modelFolder) load(t testing.TB) *Tokenizer {
	t.Helper()
	tokenizer, err := Load(f.write(t))
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func (f modelFolder) with(name string, content any) modelFolder {
	f[name] = content
	return f
}

// withSection replaces a top-level section of tokenizer.json.
func (f modelFolder) withSection(key string, value any) modelFolder {
	f[pipelineFile].(step)[key] = value
	return f
}

func (f modelFolder) withModelOption(key string, value any) modelFolder {
	f[pipelineFile].(step)["model"].(step)[key] = value
	return f
}

func savedFolder(tokenizer *Tokenizer) modelFolder {
	f := modelFolder{}
	for name, data := range tokenizer.Files() {
		f[name] = string(data)
	}
	return f
}

// spelling shows a word's pieces, with spaces between them.
func spelling(tokenizer *Tokenizer, word string) string {
	names := make(map[int32]string)
	for name, id := range tokenizer.definition.ids {
		names[int32(id)] = name
	}
	var pieces []string
	for _, id := range tokenizer.Pieces(word) {
		pieces = append(pieces, names[id])
	}
	return strings.Join(pieces, " ")
}

func checkSpellings(t *testing.T, tokenizer *Tokenizer, want map[string]string) {
	t.Helper()
	for word, pieces := range want {
		if got := spelling(tokenizer, word); got != pieces {
			t.Errorf("pieces of %+q = %q, want %q", word, got, pieces)
		}
	}
}

var tinyBERTPieces = strings.Fields(
	"[PAD] [UNK] [CLS] [SEP] [MASK] a b ##a ##b ab A é e i İ σ ##σ SEP [ ] - $ 中 26 000 MASK ##MASK")

func tinyBERT(options step) modelFolder {
	return modelFolder{vocabularyFile: strings.Join(tinyBERTPieces, "\n") + "\n", settingsFile: options}
}

func tinyCasedBERT() modelFolder { return tinyBERT(step{"do_lower_case": false}) }

// tinyUnigram is laid out as XLM-R's file is: no model type, and no names in tokenizer_config.json.
func tinyUnigram() modelFolder {
	return modelFolder{pipelineFile: step{
		"normalizer": step{
			"type":                 "Precompiled",
			"precompiled_charsmap": compileCharmap(map[string]string{"ﬁ": "fi", "\u200e": " ", "\x01": "", "e\u0301": "é"}),
		},
		"pre_tokenizer": step{"type": "Sequence", "pretokenizers": []step{
			{"type": "WhitespaceSplit"},
			{"type": "Metaspace", "replacement": "▁", "add_prefix_space": true},
		}},
		"model": step{"unk_id": 3, "vocab": [][]any{
			{"<s>", 0}, {"<pad>", 0}, {"</s>", 0}, {"<unk>", 0},
			{"▁", -2}, {"a", -3}, {"b", -3}, {"▁a", -2}, {"▁ab", -9}, {"ba", -4}, {"bb", -5}, {"fi", -4}, {"é", -4},
			{"<", -5}, {"/", -5}, {"s", -5}, {">", -5}, {"▁प्रधानमंत्री", -8},
		}},
	}}
}

func tinyBytePairs() modelFolder {
	merges := [][]string{{"a", "a"}, {"Ġ", "b"}, {"aa", "a"}, {"'", "s"}, {"b", "a"}, {"Ġ", "Ġ"}, {"aa", "aa"}}
	vocabulary := map[string]int{"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3}
	for _, letter := range byteLetters {
		vocabulary[string(letter)] = len(vocabulary)
	}
	for _, merge := range merges {
		vocabulary[merge[0]+merge[1]] = len(vocabulary)
	}
	return modelFolder{pipelineFile: step{
		"pre_tokenizer":  step{"type": "ByteLevel", "add_prefix_space": false},
		"post_processor": step{"type": "RobertaProcessing", "cls": []any{"<s>", 0}, "sep": []any{"</s>", 2}},
		"model":          step{"vocab": vocabulary, "merges": merges},
	}}
}

// tinyFallbackPairs merges characters, not bytes, and has pieces for the bytes of é alone.
func tinyFallbackPairs() modelFolder {
	vocabulary := make(map[string]int)
	for id, piece := range strings.Fields("<s> <pad> </s> <unk> <0xC3> <0xA9> ▁ a b - ▁a ab ▁bb") {
		vocabulary[piece] = id
	}
	return modelFolder{pipelineFile: step{
		"pre_tokenizer": metaspaceStep(),
		"model": step{
			"type": "BPE", "vocab": vocabulary, "merges": []string{"a b", "▁ a"},
			"unk_token": "<unk>", "byte_fallback": true, "fuse_unk": true,
		},
	}}
}

var tinyFamilies = map[string]func() modelFolder{
	"cased WordPiece":   tinyCasedBERT,
	"uncased WordPiece": func() modelFolder { return tinyBERT(step{}) },
	"Unigram":           tinyUnigram,
	"BPE":               tinyBytePairs,
	"SentencePiece":     func() modelFolder { return tinySentencePiece("xlm-roberta", fairseqFile) },
	"BPE with fallback": tinyFallbackPairs,
}

// compileCharmap writes SentencePiece's double-array trie, wastefully: a block for each node.
func compileCharmap(replacements map[string]string) string {
	const offsetShift, leafBit, valueBit = 10, 1 << 8, 1 << 31
	units := make([]uint32, 2*trieBlock)
	units[0] = trieBlock << offsetShift
	var texts []byte
	for _, key := range slices.Sorted(maps.Keys(replacements)) {
		node, children := uint32(0), uint32(trieBlock)
		for _, label := range []byte(key) {
			node = children ^ uint32(label)
			if units[node] == 0 {
				units[node] = (node^uint32(len(units)))<<offsetShift | uint32(label)
				units = append(units, make([]uint32, trieBlock)...)
			}
			children = node ^ units[node]>>offsetShift
		}
		units[node] |= leafBit
		units[children] = valueBit | uint32(len(texts))
		texts = append(texts, replacements[key]+"\x00"...)
	}
	data := binary.LittleEndian.AppendUint32(nil, uint32(len(units)*trieUnitBytes))
	for _, unit := range units {
		data = binary.LittleEndian.AppendUint32(data, unit)
	}
	return base64.StdEncoding.EncodeToString(append(data, texts...))
}
