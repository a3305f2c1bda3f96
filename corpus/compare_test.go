package corpus_test

import (
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func TestSameWords(t *testing.T) {
	gold := readWords(t, clean, corpus.File{})
	check(t, corpus.SameWords(gold, readWords(t, "Ana Ruíz vino\nSí\n", corpus.File{Format: corpus.FormatTokens})))
	for content, want := range map[string][]string{
		"\n" + strings.Replace(clean, "vino", "va", 1): {`in:3 has "vino"`, `in:4 has "va"`},
		strings.Replace(clean, "\n\n", "\n", 1):        {"in:3 ends the sentence", `in:4 has "Sí"`},
		strings.Replace(clean, "Sí O", "", 1):          {`in:5 has "Sí"`, "in:3 ends the file"},
		strings.Replace(clean, "í", "i\u0301", 1):      {"in:2", "normal form"},
	} {
		wantError(t, corpus.SameWords(gold, readWords(t, content, corpus.File{})), want...)
	}
}

func TestOverlapCountsEachSentenceOfTheSecond(t *testing.T) {
	equal(t, corpus.Overlap(sentences("a b", "c"), sentences("a b", "a b", "ab", "C")), 2)
}

func TestDecomposedWordsAreKeptButCountAsComposed(t *testing.T) {
	decomposed := strings.ReplaceAll(clean, "í", "i\u0301")
	c, composed := readWords(t, decomposed, corpus.File{}), readWords(t, clean, corpus.File{})
	equal(t, c.Sentences[0].Key(), "Ana\nRuíz\nvino")
	equal(t, corpus.Composed(c.Sentences[0].Words), composed.Sentences[0].Words)
	equal(t, write(t, c, corpus.NER, [][]string{{"B-PER", "I-PER", "O"}, {"O"}}), decomposed)
}
