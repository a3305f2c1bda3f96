package subword

import (
	"encoding/base64"
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// checkSeeded tests a property on the same cases in every run, unless -rapid.seed picks others.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func TestAnyWordGivesOrdinaryPieces(t *testing.T) {
	part := rapid.OneOf(
		rapid.String(),
		rapid.SampledFrom([]string{"[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>", " ", "\r\n", "\xff", "İ", "▁", "a"}),
	)
	for name, family := range tinyFamilies {
		t.Run(name, func(t *testing.T) {
			tokenizer := family().load(t)
			pad := int32(tokenizer.definition.ids[tokenizer.definition.roles["pad_token"]])
			checkSeeded(t, func(t *rapid.T) {
				word := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
				for _, id := range tokenizer.Pieces(word) {
					if id < 0 || int(id) >= tokenizer.Size() || id == tokenizer.Start() || id == tokenizer.End() || id == pad {
						t.Fatalf("%+q gives the id %d", word, id)
					}
				}
			})
		})
	}
}

func TestUnigramScoresAsWellAsBruteForce(t *testing.T) {
	model := tinyUnigram().load(t).model.(unigram)
	var bestScore func(text string) float64
	bestScore = func(text string) float64 {
		if text == "" {
			return 0
		}
		best := math.Inf(-1)
		for _, piece := range model.pieces {
			if rest, ok := strings.CutPrefix(text, piece.Text); ok {
				best = max(best, piece.Score+bestScore(rest))
			}
		}
		return best
	}
	checkSeeded(t, func(t *rapid.T) {
		fragment := rapid.StringMatching(`▁[abé]{0,10}`).Draw(t, "fragment")
		spelled, score := "", 0.0
		for _, id := range model.appendPieces(nil, fragment) {
			spelled, score = spelled+model.pieces[id].Text, score+model.pieces[id].Score
		}
		if want := bestScore(fragment); spelled != fragment || score != want {
			t.Fatalf("the pieces spell %q and score %v, want %v", spelled, score, want)
		}
	})
}

func TestBytePairsMergeAsTheDefinitionSays(t *testing.T) {
	tokenizer := tinyBytePairs().load(t)
	mergeOnce := func(pieces []string) []string {
		for _, merge := range tokenizer.definition.model.merges {
			for i := range len(pieces) - 1 {
				if pieces[i]+" "+pieces[i+1] == merge {
					return slices.Replace(pieces, i, i+2, pieces[i]+pieces[i+1])
				}
			}
		}
		return nil
	}
	checkSeeded(t, func(t *rapid.T) {
		word := rapid.StringMatching(`(a{1,9}|b){1,6}`).Draw(t, "word")
		want := strings.Split("Ġ"+word, "")
		for merged := mergeOnce(want); merged != nil; merged = mergeOnce(want) {
			want = merged
		}
		if got := spelling(tokenizer, word); got != strings.Join(want, " ") {
			t.Fatalf("pieces = %q, want %q", got, want)
		}
	})
}

func TestByteLevelSplittingLosesNothing(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		text := " " + rapid.String().Draw(t, "text")
		joined := strings.Join(splitBytes(text), "")
		if joined != spellBytes(text) || utf8.RuneCountInString(joined) != len(text) {
			t.Fatalf("the fragments join to %q", joined)
		}
	})
}

func TestDamagedCharmapIsRefusedOrHarmless(t *testing.T) {
	intact, err := base64.StdEncoding.DecodeString(compileCharmap(map[string]string{"a": "b"}))
	if err != nil {
		t.Fatal(err)
	}
	// The header, the root, the node of "a" and its value.
	places := []int{0, 1, 1 + trieBlock + 'a', 1 + 2*trieBlock}
	checkSeeded(t, func(t *rapid.T) {
		data := slices.Clone(intact)
		at := rapid.SampledFrom(places).Draw(t, "unit")*trieUnitBytes + rapid.IntRange(0, 3).Draw(t, "byte")
		data[at] = rapid.Byte().Draw(t, "value")
		normalize, err := charmapNormalizer(base64.StdEncoding.EncodeToString(data))
		if err == nil && !strings.HasSuffix(normalize("aéx"), "x") {
			t.Fatalf("normalized to %q", normalize("aéx"))
		}
	})
}
