package subword

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestHugeWordIsQuickAndDoesNotInflateItsBatch(t *testing.T) {
	folders := maps.Clone(tinyFamilies)
	folders["WordPiece without a limit"] = func() modelFolder {
		return tinyBytePairs().withSection("pre_tokenizer", nil).withModelOption("type", "WordPiece").
			withModelOption("max_input_chars_per_word", 1<<30)
	}
	for name, folder := range folders {
		tokenizer := folder().load(t)
		start := time.Now()
		for _, unit := range []string{"a", "ab", "x", "-", "中", "e\u0301"} {
			// Five times the longest word of a corpus, so that quadratic work shows.
			sentence := tokenizer.Encode([]string{"a", strings.Repeat(unit, 50_000), "b"}, 512)
			if batch := NewBatch([]Sentence{sentence}); len(batch.IDs) > 110 || len(batch.Firsts) != 3 {
				t.Errorf("%s: a run of %q gives %d pieces for %d words", name, unit, len(batch.IDs), len(batch.Firsts))
			}
		}
		// Generous, for a busy machine: quadratic work would take minutes.
		if elapsed := time.Since(start); elapsed > 20*time.Second {
			t.Errorf("%s took %v", name, elapsed)
		}
	}
}

func TestNormalizersCannotMultiplyAWord(t *testing.T) {
	tenfold := slices.Repeat([]step{replaceStep("String", "a", strings.Repeat("a", 10))}, 20)
	tokenizer := tinyUnigram().withSection("normalizer", sequence("normalizers", tenfold)).load(t)
	if got := len(tokenizer.Pieces("a")); got > 1000 {
		t.Errorf("one letter gives %d pieces", got)
	}
}

func TestCharmapNeverGivesHalfACharacter(t *testing.T) {
	table, err := base64.StdEncoding.DecodeString(compileCharmap(map[string]string{"a": "é"}))
	if err != nil {
		t.Fatal(err)
	}
	table[len(table)-len("é\x00")] = 'x'
	normalize, err := charmapNormalizer(base64.StdEncoding.EncodeToString(table))
	if err != nil {
		t.Fatal(err)
	}
	if got := normalize("a"); !utf8.ValidString(got) {
		t.Errorf("normalized to %+q", got)
	}
}
