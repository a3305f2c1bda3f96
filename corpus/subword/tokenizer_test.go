package subword

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

func TestCasedWordPiece(t *testing.T) {
	checkSpellings(t, tinyCasedBERT().load(t), map[string]string{
		"abab":        "ab ##a ##b",
		"A":           "A",
		"é":           "é",
		"a-b$":        "a - b $",
		"a中b":         "a 中 b",
		"aɗ":          "[UNK]",
		"26 000":      "26 000",
		"26\u00a0000": "26 000",
		"\u200bab":    "ab",
		"a\u200eb":    "ab",
		"a\r\nb":      "a b",
		"a\xffb":      "ab",
		"\u200e":      "",
		"":            "",
		"[SEP]":       "[ SEP ]",

		"a" + strings.Repeat("a", bertLongestWord): "[UNK]",
	})
}

func TestCasingOptions(t *testing.T) {
	checkSpellings(t, tinyBERT(step{}).load(t), map[string]string{"AB": "ab", "É": "e", "İ": "i", "ΣΣ": "σ ##σ"})
	checkSpellings(t, tinyBERT(step{"strip_accents": false}).load(t), map[string]string{"É": "é", "İ": "[UNK]"})
	checkSpellings(t, tinyBERT(step{"do_lower_case": false, "strip_accents": true}).load(t), map[string]string{"Á": "A"})
	checkSpellings(t, tinyBERT(step{"tokenize_chinese_chars": false}).load(t), map[string]string{"a中": "[UNK]"})
}

func TestCharactersAreClassedAsInUnicode8(t *testing.T) {
	checkSpellings(t, tinyBERT(step{}).load(t), map[string]string{
		"a\u2e49b": "[UNK]",     // punctuation only since Unicode 10
		"a\u166db": "a [UNK] b", // punctuation then, a symbol now
		"a\u1734b": "ab",        // an accent then, a spacing mark now
	})
}

func TestUnigram(t *testing.T) {
	checkSpellings(t, tinyUnigram().load(t), map[string]string{
		"ab":           "▁a b", // not the longest piece, ▁ab
		"aba":          "▁a ba",
		"axyzb":        "▁a <unk> b",
		"x y":          "▁ <unk> ▁ <unk>",
		"ﬁaﬁ":          "▁ fi a fi",
		"e\u0301":      "▁ é",
		"a\x01b":       "▁a b",
		"a\u200ea":     "▁a ▁a",
		"a▁a":          "▁a ▁a",
		"a\r\n":        "▁a",
		"\u200e":       "",
		"</s>":         "▁ < / s >",
		"प्रधानमंत्री": "▁प्रधानमंत्री",
	})
}

func TestBytePairs(t *testing.T) {
	checkSpellings(t, tinyBytePairs().load(t), map[string]string{
		"ba":    "Ġb a",
		" ba":   "Ġb a",
		"aaaaa": "Ġ aa aaa",
		"b's":   "Ġb 's",
		"b   b": "Ġb ĠĠ Ġb",
		"b  ":   "Ġb ĠĠ",
		"é":     "Ġ Ã ©",
		"</s>":  "Ġ < / s >",
		"":      "",
	})
}

func TestBytePairsOfCharacters(t *testing.T) {
	checkSpellings(t, tinyFallbackPairs().load(t), map[string]string{
		"aab": "▁a ab", "aéb": "▁a <0xC3> <0xA9> b", "axyb": "▁a <unk> b", "è": "▁ <unk>", "bb": "▁ b b",
	})
	checkSpellings(t, tinyFallbackPairs().withModelOption("fuse_unk", false).withModelOption("byte_fallback", false).load(t),
		map[string]string{"xé": "▁ <unk> <unk>"})
	checkSpellings(t, tinyFallbackPairs().withModelOption("ignore_merges", true).load(t), map[string]string{"bb": "▁bb"})
	checkSpellings(t, tinyFallbackPairs().withModelOption("end_of_word_suffix", "b").load(t), map[string]string{"ba": "▁ b ab"})
}

func TestUnigramFallsBackOnBytes(t *testing.T) {
	folder := tinyUnigram().withModelOption("byte_fallback", true).withModelOption("vocab", [][]any{
		{"<s>", 0}, {"<pad>", 0}, {"</s>", 0}, {"<unk>", 0}, {"<0xC3>", 0}, {"<0xA9>", 0}, {"<0x78>", 0}, {"▁", -1}, {"a", -1},
	})
	checkSpellings(t, folder.load(t), map[string]string{"aéxa": "▁ a <0xC3> <0xA9> <0x78> a", "aéya": "▁ a <unk> a"})
}

func TestOtherSplitters(t *testing.T) {
	for _, test := range []struct {
		step       step
		text, want string
	}{
		{step{"type": "Whitespace"}, "a_1?! b", "a_1|?!|b"},
		{step{"type": "Punctuation", "behavior": "Isolated"}, "a b?!c", "a b|?|!|c"},
		{step{"type": "Digits"}, "a12b", "a|12|b"},
		{step{"type": "Digits", "individual_digits": true}, "ab1½", "ab|1|½"},
		{step{"type": "Metaspace", "replacement": "▁", "split": false}, "a b", "▁a▁b"},
	} {
		split, err := splitterOf(test.step)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(split(test.text), "|"); got != test.want {
			t.Errorf("%v on %q = %q, want %q", test.step, test.text, got, test.want)
		}
	}
	unmarked := tinyUnigram().withSection("pre_tokenizer", step{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"})
	checkSpellings(t, unmarked.load(t), map[string]string{"a": "▁a"})
}

func TestOtherNormalizers(t *testing.T) {
	for _, test := range []struct {
		step       step
		text, want string
	}{
		{step{"type": "NFC"}, "e\u0301ﬁ", "éﬁ"},
		{step{"type": "NFD"}, "éﬁ", "e\u0301ﬁ"},
		{step{"type": "NFKC"}, "e\u0301ﬁ", "éfi"},
		{step{"type": "NFKD"}, "éﬁ", "e\u0301fi"},
		{step{"type": "NFKD"}, "\u32ffﬁ", "\u32fffi"}, // assigned after Unicode 9
		{step{"type": "StripAccents"}, "a\u1df6", "a\u1df6"},
		{step{"type": "Nmt"}, "a\x01\u200db", "a b"},
		{step{"type": "Prepend", "prepend": "▁"}, "a", "▁a"},
		{replaceStep("Regex", runOfWhiteSpace, "_"), "a\u00a0 b\tc d", "a_b_c d"},
		{step{"type": "Lowercase"}, "İΣ", "i\u0307σ"},
		{step{"type": "StripAccents"}, "e\u0301é", "eé"},
		{step{"type": "Strip", "strip_left": false}, " a ", " a"},
		{step{"type": "Strip", "strip_right": false}, " a ", "a "},
		{step{"type": "Replace", "pattern": map[string]any{"String": "``"}, "content": `"`}, "``a", `"a`},
		{step{"type": "Replace", "pattern": map[string]any{"Regex": " {2,}"}, "content": "▁"}, "a b   c", "a b▁c"},
	} {
		normalize, err := normalizerOf(test.step)
		if err != nil {
			t.Fatal(err)
		}
		if got := normalize(test.text); got != test.want {
			t.Errorf("%v on %+q = %+q, want %+q", test.step, test.text, got, test.want)
		}
	}
}

func TestAddedTokens(t *testing.T) {
	next := len(tinyBERTPieces)
	tokenizer := tinyBERT(step{"added_tokens_decoder": map[string]addedToken{
		strconv.Itoa(next):     {Content: "Covid", Normalized: true},
		strconv.Itoa(next + 1): {Content: "Covid19", Normalized: true},
		strconv.Itoa(next + 2): {Content: "XY"},
		strconv.Itoa(next + 3): {Content: "qq", SingleWord: true},
		strconv.Itoa(next + 4): {Content: "zz", Special: true},
	}}).load(t)
	checkSpellings(t, tokenizer, map[string]string{
		"aCOVIDb": "a Covid b",
		"covid19": "Covid19",
		"aXY":     "a XY",
		"xy":      "[UNK]",
		"a-qq":    "a - qq",
		"aqq":     "[UNK]",
		"zz":      "[UNK]",
	})
	if got := tokenizer.Size(); got != next+5 {
		t.Errorf("Size = %d, want %d", got, next+5)
	}

	checkSpellings(t, tinyCasedBERT().with("added_tokens.json", step{"new": next}).load(t), map[string]string{"anew": "a new"})
	stripping := []addedToken{{ID: 300, Content: "zz", StripLeft: true, StripRight: true}}
	checkSpellings(t, tinyBytePairs().withSection("added_tokens", stripping).load(t), map[string]string{"b  zz  b": "Ġb zz Ġb"})
}

func TestSpecialTokenWithoutPunctuationIsText(t *testing.T) {
	folder := tinyCasedBERT().with("special_tokens_map.json", step{"mask_token": step{"content": "ab"}})
	checkSpellings(t, folder.load(t), map[string]string{"ab": "a ##b"})
	checkSpellings(t, tinyBytePairs().with(settingsFile, step{"additional_special_tokens": []string{"aa"}}).load(t),
		map[string]string{"aa": "Ġ a a"})
}

func TestConcurrentCallersOwnTheirResults(t *testing.T) {
	tokenizer := tinyUnigram().load(t)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for i := range 200 {
				word := strings.Repeat("ab", i%20+1)
				got := tokenizer.Pieces(word)
				if want := tokenizer.encode(word); !slices.Equal(got, want) {
					t.Errorf("pieces of %q = %v, want %v", word, got, want)
				}
				clear(got)
			}
		})
	}
	callers.Wait()
}

func TestWordCacheIsBounded(t *testing.T) {
	var cache wordCache
	for i := range cachedWords + 10 {
		cache.put(strconv.Itoa(i), nil)
	}
	if len(cache.pieces) > cachedWords {
		t.Errorf("the cache holds %d words", len(cache.pieces))
	}
	long := strings.Repeat("a", longestCachedWord+1)
	cache.put(long, nil)
	if _, ok := cache.get(long); ok {
		t.Error("the cache keeps a long word")
	}
	cache.put("\ufdfa", make([]int32, longestCachedWord+1))
	if _, ok := cache.get("\ufdfa"); ok {
		t.Error("the cache keeps a word of many pieces")
	}
}
