package subword

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func appendMessage(data []byte, field protowire.Number, message []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(data, field, protowire.BytesType), message)
}

func appendNumber(data []byte, field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(data, field, protowire.VarintType), value)
}

// sentencePieceFile holds <unk> <s> </s> [CLS] [SEP] ▁ a b ▁a A " -, in that order.
// The numbers are spelt out as sentencepiece_model.proto gives them.
func sentencePieceFile(algorithm uint64, score float32, charmap []byte) string {
	var data []byte
	for id, text := range strings.Fields(`<unk> <s> </s> [CLS] [SEP] ▁ a b ▁a A " -`) {
		piece := protowire.AppendTag(appendMessage(nil, 1, []byte(text)), 2, protowire.Fixed32Type)
		piece = protowire.AppendFixed32(piece, math.Float32bits(score))
		if id < 5 {
			piece = appendNumber(piece, 3, uint64(min(2+id, 3)))
		}
		data = appendMessage(data, 1, piece)
	}
	data = appendMessage(data, 2, appendNumber(nil, 3, algorithm))
	return string(appendMessage(data, 3, appendMessage(nil, 2, charmap)))
}

func tinySentencePiece(modelType, file string) modelFolder {
	charmap, _ := base64.StdEncoding.DecodeString(compileCharmap(map[string]string{"Ｂ": "b"}))
	return modelFolder{"config.json": step{"model_type": modelType}, file: sentencePieceFile(1, -1, charmap)}
}

func tinyMerges(modelType string) modelFolder {
	return modelFolder{
		"config.json": step{"model_type": modelType},
		pairsFile:     `{"<s>": 0, "</s>": 1, "<unk>": 2, "[CLS]": 3, "[SEP]": 4, "[UNK]": 5, "Ġ": 6, "a": 7, "#": 8, "Ġa": 9, "##": 10}`,
		mergesFile:    "#version: 0.2\r\nĠ a\r\n# #\r\n",
	}
}

func TestLayoutsGiveTheIDsOfTheirClass(t *testing.T) {
	deberta := func(options step) modelFolder {
		options[unknownRole] = "<unk>"
		return tinySentencePiece("deberta-v2", "spm.model").with(settingsFile, options)
	}
	albert := func(options step) modelFolder {
		return tinySentencePiece("albert", "spiece.model").with(settingsFile, options)
	}
	miniLM := tinySentencePiece("bert", fairseqFile).with(settingsFile, step{"tokenizer_class": "XLMRobertaTokenizer"})
	mpnet := modelFolder{"config.json": step{"model_type": "mpnet"}, vocabularyFile: "<s>\n</s>\n[UNK]\n[CLS]\n[SEP]\na\n"}
	for name, test := range map[string]struct {
		folder modelFolder
		word   string
		want   []int32 // with the start and end tokens
		size   int
	}{
		"XLM-R":          {tinySentencePiece("xlm-roberta", fairseqFile), "aＢx", []int32{0, 9, 8, 3, 2}, 14},
		"MiniLM":         {miniLM, "aＢx", []int32{0, 9, 8, 3, 2}, 14},
		"CamemBERT":      {tinySentencePiece("camembert", fairseqFile), "aＢx", []int32{5, 12, 11, 3, 6}, 17},
		"DeBERTa-v2":     {deberta(step{}), "A-Ｂ", []int32{3, 5, 9, 11, 7, 4}, 12},
		"its options":    {deberta(step{"do_lower_case": true, "split_by_punct": true}), "A-", []int32{3, 8, 5, 11, 4}, 12},
		"ALBERT":         {albert(step{}), "Á''", []int32{3, 8, 10, 4}, 12},
		"ALBERT, cased":  {albert(step{"do_lower_case": false, "keep_accents": true}), "Aá", []int32{3, 5, 9, 0, 4}, 12},
		"control pieces": {albert(step{}), "<s>", []int32{3, 5, 0, 4}, 12},
		"RoBERTa":        {tinyMerges("roberta"), "a##", []int32{0, 9, 10, 1}, 11},
		"DeBERTa":        {tinyMerges("deberta"), "a##", []int32{3, 9, 10, 4}, 11},
		"MPNet":          {mpnet, "A", []int32{0, 5, 1}, 6},
	} {
		original := test.folder.load(t)
		for _, tokenizer := range []*Tokenizer{original, savedFolder(original).load(t)} {
			got := tokenizer.Encode([]string{test.word}, 512)[0].Pieces
			if !slices.Equal(got, test.want) || tokenizer.Size() != test.size || tokenizer.Fingerprint() != original.Fingerprint() {
				t.Errorf("%s: %v of %d pieces, want %v of %d and the same fingerprint", name, got, tokenizer.Size(), test.want, test.size)
			}
		}
	}
}

func TestDamagedLayoutsAreRefused(t *testing.T) {
	xlmr := func(content string) modelFolder {
		return tinySentencePiece("xlm-roberta", fairseqFile).with(fairseqFile, content)
	}
	for want, folder := range map[string]modelFolder{
		"not a SentencePiece model": xlmr("<html>"),
		"other than Unigram":        xlmr(sentencePieceFile(2, -1, nil)),
		"no valid text and score":   xlmr(sentencePieceFile(1, float32(math.NaN()), nil)),
		"charsmap is damaged":       xlmr(sentencePieceFile(1, -1, []byte("\xff\xff\xff\x7f"))),
		"the right tokenizer_class": tinySentencePiece("bert", fairseqFile),
		`spiece.model of a "t5"`:    tinySentencePiece("t5", "spiece.model"),
		`lacks the piece "[UNK]"`:   tinySentencePiece("deberta-v2", "spm.model"),
		"but not merges.txt":        {"config.json": step{"model_type": "roberta"}, pairsFile: "{}"},
		"line 2 of the merges":      tinyMerges("roberta").with(mergesFile, "Ġ a\na a\n"),
		"no merges":                 tinyMerges("roberta").with(mergesFile, ""),
		"download or copy it again": tinyMerges("roberta").with(pairsFile, `{"a": 1`),
	} {
		if _, err := load(folder.files()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
	whole := sentencePieceFile(1, -1, nil)
	for length := range len(whole) {
		if _, err := parseSentencePiece([]byte(whole[:length])); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", length, len(whole))
		}
	}
}
