package corpus_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

// fusedAs is a sentence of one multiword token, whose words have those parts of speech.
func fusedAs(token, words, tags string) corpus.Sentence {
	s := corpus.Sentence{Words: strings.Fields(words), Tags: strings.Fields(tags)}
	s.Wording = &corpus.Wording{Text: token, Fused: []corpus.Fused{{End: len(s.Words), Text: token}}}
	return s
}

func TestCutsQuoteNoNameAndNoRareWord(t *testing.T) {
	cuts := corpus.LearnCuts([]corpus.Sentence{
		fusedAs("wakitab", "wa kitab", "CCONJ NOUN"), fusedAs("bikitabhu", "bi kitab hu", "ADP NOUN PRON"),
		fusedAs("Anakitab", "Ana kitab", "PROPN NOUN"), fusedAs("sirrkitab", "sirr kitab", "NOUN NOUN"), fusedAs("do", "de o", "ADP DET"),
	})
	if want := (corpus.Cuts{"_", "bi\t_\thu", "wa\t_"}); !slices.Equal(cuts, want) {
		t.Fatalf("the cuts are %q", cuts)
	}
	// A cut leaves a stem, and parts no letter from its accent.
	got, want := cuts.Fits([]string{"WAqalam", "bihu", "biqalamhu", "wa\u0301qt"}), "+-+ +-- ++- +--"
	if !slices.EqualFunc(got, strings.Split(strings.ReplaceAll(want, " ", ""), ""), func(fits bool, mark string) bool { return fits == (mark == "+") }) {
		t.Errorf("they fit as %v, not as %s", got, want)
	}
}

func TestAnyCutKeepsEveryCharacterInItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.StringMatching(`[abAİß\x{301}ב1]{1,6}`), 1, 6).Draw(t, "tokens"), " ")
		passage, err := corpus.SplitText("text", "a "+text, nil)
		if err != nil {
			t.Fatal(err)
		}
		err = corpus.Recut([]corpus.Passage{passage}, func(tokens [][]string) (said []corpus.Prediction, _ error) {
			for _, sentence := range tokens {
				cuts := rapid.SliceOfN(rapid.StringMatching(`([abב_]{0,2}\t){0,2}_?(\t[abß_]{0,2}){0,2}`), len(sentence), len(sentence))
				said = append(said, corpus.Prediction{Tags: cuts.Draw(t, "cuts")})
			}
			return said, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		characters, joined := []rune(passage.Text), ""
		for sentence, words := range passage.Sentences() {
			for i, place := range passage.Offsets(sentence) {
				if joined += words[i]; words[i] == "" || string(characters[place[0]:place[1]]) != words[i] {
					t.Fatalf("%q has the words %q at %v", passage.Text, words, passage.Offsets(sentence))
				}
			}
		}
		if joined != strings.ReplaceAll(passage.Text, " ", "") {
			t.Fatalf("%q has the words %q", passage.Text, passage.Sentences())
		}
	})
}
