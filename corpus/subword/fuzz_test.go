package subword

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// checkEncoding requires what the encoders rely on: ids in range, windows that fit, and a state for every word.
func checkEncoding(t *testing.T, tokenizer *Tokenizer, words []string, positions int) {
	t.Helper()
	states := 0
	for _, window := range tokenizer.Encode(words, positions) {
		states += len(window.Firsts)
		if len(window.Pieces) > positions || slices.Min(window.Pieces) < 0 || int(slices.Max(window.Pieces)) >= tokenizer.Size() ||
			slices.Min(window.Firsts) < 1 || int(slices.Max(window.Firsts)) > len(window.Pieces)-2 {
			t.Fatalf("%+q gives the window %v", words, window)
		}
	}
	if states != len(words) {
		t.Fatalf("%+q gives %d states", words, states)
	}
}

// checkRefusedOrUsable lets the files be refused. If they load, they must encode, save and load again.
func checkRefusedOrUsable(t *testing.T, folder modelFolder) {
	t.Helper()
	tokenizer, err := load(folder.files())
	if err != nil {
		return
	}
	checkEncoding(t, tokenizer, []string{"abab", "", " É-1 ", "ﬁＢe\u0301\x01", "</s>", "中\xff"}, 16)
	tokenizer.Fingerprint()
	if _, err := load(savedFolder(tokenizer).files()); err != nil {
		t.Fatalf("once saved: %v", err)
	}
}

func FuzzTokenizerJSON(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(tinyFamilies)) {
		files := tinyFamilies[name]().load(f).Files()
		f.Add(string(files[pipelineFile]), string(files[settingsFile]))
	}
	f.Fuzz(func(t *testing.T, pipeline, settings string) {
		checkRefusedOrUsable(t, modelFolder{pipelineFile: pipeline, settingsFile: settings})
	})
}

func FuzzSentencePiece(f *testing.F) {
	classes := [][2]string{{"xlm-roberta", fairseqFile}, {"camembert", fairseqFile}, {"deberta-v2", "spm.model"}, {"albert", "spiece.model"}}
	for i := range classes {
		f.Add(sentencePieceFile(1, -1, nil), uint8(i))
	}
	f.Add(tinySentencePiece("", fairseqFile)[fairseqFile].(string), uint8(0))
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		class := classes[int(choice)%len(classes)]
		checkRefusedOrUsable(t, modelFolder{settingsFile: step{"tokenizer_class": class[0], unknownRole: "<unk>"}, class[1]: content})
	})
}

func FuzzEncode(f *testing.F) {
	var tokenizers []*Tokenizer
	for _, name := range slices.Sorted(maps.Keys(tinyFamilies)) {
		tokenizers = append(tokenizers, tinyFamilies[name]().load(f))
	}
	f.Add("abab|İ\u200e||[SEP]</s>|b's  26|ﬁ中\xff", uint8(5))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		for _, tokenizer := range tokenizers {
			checkEncoding(t, tokenizer, strings.Split(text, "|"), 3+int(room))
		}
	})
}
