package ud_test

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

// certain turns each word's label into probabilities.
func certain(labels []int, width int) []float32 {
	probabilities := make([]float32, len(labels)*width)
	for word, label := range labels {
		probabilities[word*width+label] = 1
	}
	return probabilities
}

func TestDecodingTheLabelsOfASentenceGivesItsColumnsBack(t *testing.T) {
	word := rapid.StringMatching(`[abñש]{1,8}`)
	rapid.Check(t, func(t *rapid.T) {
		var sentence corpus.Sentence
		for range rapid.IntRange(1, 6).Draw(t, "words") {
			form := word.Draw(t, "form")
			if rapid.Bool().Draw(t, "capital") {
				form = "Ñ" + form
			}
			sentence.Words = append(sentence.Words, form)
			sentence.Morphology = append(sentence.Morphology, corpus.Morphology{
				Lemma: word.Draw(t, "lemma"), UPOS: rapid.SampledFrom([]string{"NOUN", "VERB"}).Draw(t, "upos"), XPOS: word.Draw(t, "xpos"),
				Features: rapid.SampledFrom([]string{"Case=Nom", "Number=Sing|Number[psor]=Plur|NumType=Card", "Case=Acc,Dat|Number=Plur"}).Draw(t, "features"),
			})
		}
		sentence = corpus.ForTask(corpus.Dep, sentence)
		scheme := ud.Learn(corpus.Dep, slices.Repeat([]corpus.Sentence{sentence}, 3), false)
		var probabilities [][]float32
		for c, labels := range scheme.Encode(sentence) {
			column := scheme.Columns[c]
			probabilities = append(probabilities, certain(labels, len(column.Labels)))
			for at, fits := range column.Fits(sentence.Words) {
				if probabilities[c][at] == 1 && !fits {
					t.Fatalf("the gold edit %q is barred", column.Labels[at%len(column.Labels)])
				}
			}
		}
		if got := scheme.Decode(sentence.Words, probabilities); !slices.Equal(got, sentence.Morphology) {
			t.Fatalf("%v became %v", sentence.Morphology, got)
		}
	})
}

func lemmatized(pairs ...string) (s corpus.Sentence) {
	for pair := range slices.Chunk(pairs, 2) {
		s.Words, s.Morphology = append(s.Words, pair[0]), append(s.Morphology, corpus.Morphology{Lemma: pair[1]})
	}
	return s
}

func TestEditsCarryOverToNewWordsAndSpellNoNameOrRareWord(t *testing.T) {
	sentences := slices.Concat(
		slices.Repeat([]corpus.Sentence{lemmatized("went", "go", "Billy", "William")}, 3),
		[]corpus.Sentence{lemmatized("cities", "city", "mice", "mouse", "ate", "eat", "ill", "syphilis", "am", "be")},
	)
	scheme := ud.Learn(corpus.POS, sentences, false)
	stored, _ := json.Marshal(scheme)
	for _, secret := range []string{"iam", "syph", "be"} {
		if strings.Contains(strings.ReplaceAll(string(stored), "labels", ""), secret) {
			t.Errorf("%s gives %q away", stored, secret)
		}
	}
	unseen := lemmatized("Ponies", "pony", "went", "go", "Oslo", "Oslo", "am", "be")
	labels := scheme.Encode(unseen)[0]
	if slices.Contains(labels[:3], -1) || labels[3] != -1 {
		t.Errorf("the labels are %v among %q", labels, scheme.Columns[0].Labels)
	}
}

func TestASentenceWithoutAnyFeatureIsOpenThere(t *testing.T) {
	done := corpus.Sentence{Words: []string{"a", "b", "c"}, Morphology: []corpus.Morphology{{Features: "Case=Nom"}, {Features: "_"}, {Features: "?"}}}
	unfinished := corpus.Sentence{Words: []string{"a"}, Morphology: []corpus.Morphology{{Features: "_"}}}
	scheme := ud.Learn(corpus.POS, []corpus.Sentence{done, unfinished}, false)
	if a, b := scheme.Encode(done)[0], scheme.Encode(unfinished)[0]; !slices.Equal(a, []int{0, 1, -1}) || b[0] != -1 {
		t.Errorf("%v and %v, among %v", a, b, scheme.Columns)
	}
}

func tagged(tags ...string) (words []corpus.Morphology) {
	for _, tag := range tags {
		words = append(words, corpus.Morphology{UPOS: tag})
	}
	return words
}

func TestARuleHoldsOnlyIfTheLabelledSentencesObeyIt(t *testing.T) {
	labels := []string{"root", "nsubj", "obj", "det"}
	// Two nouns look like subjects, and the second most like a determiner.
	words, heads := tagged("NOUN", "NOUN", "VERB"), []int{3, 3, 0}
	probabilities := []float32{0, 0.9, 0.1, 0, 0, 0.3, 0.2, 0.5, 1, 0, 0, 0}
	for want, gold := range map[string][]string{"obj": {"nsubj", "obj", "root"}, "nsubj": {"nsubj", "nsubj", "root"}, "det": {"nsubj", "det", "root"}} {
		rules := ud.Learn(corpus.Dep, []corpus.Sentence{{Words: make([]string, 3), Tags: gold, Heads: heads, Morphology: words}}, false).Rules
		second := rules.For(words).Relations(heads, labels, probabilities)[4:8]
		if got := labels[slices.Index(second, slices.Max(second))]; got != want {
			t.Errorf("after %v, with the rules %q, the second noun is %s", gold, rules, got)
		}
	}
}

func TestPunctuationHangsWhereItCrossesNothingUnlessItIsSettled(t *testing.T) {
	// The comma lies under the arc from the third word to the first, and would rather hang from the fourth.
	grammar := ud.Learn(corpus.Dep, nil, true).Rules.For(tagged("ADJ", "PUNCT", "NOUN", "VERB"))
	likeliest := func(probabilities []float32) (heads []int) {
		for row := range slices.Chunk(probabilities, 5) {
			heads = append(heads, slices.Index(row, slices.Max(row)))
		}
		return heads
	}
	for want, comma := range map[int][]float32{1: {0, 0.3, 0, 0.1, 0.6}, 4: {0, 0, 0, 0, 1}} {
		probabilities := slices.Concat([]float32{0, 0, 0.6, 0.4, 0}, comma, certain([]int{4, 0}, 5))
		if got := grammar.Heads(probabilities, likeliest); !slices.Equal(got, []int{3, want, 4, 0}) {
			t.Errorf("with %v for the comma, the heads are %v", comma, got)
		}
	}
}

// The validator passes the first tree and refuses the others.
func TestACrossingThatIsNotTheMarksFaultBreaksNoRule(t *testing.T) {
	for i, heads := range [][]int{{4, 4, 4, 0, 2}, {4, 5, 4, 5, 0}, {3, 0, 2, 2, 2}} {
		sentence := corpus.Sentence{Words: make([]string, 5), Tags: []string{"punct", "dep", "dep", "dep", "dep"}, Heads: heads, Morphology: tagged("PUNCT", "X", "X", "X", "X")}
		if rules := ud.Learn(corpus.Dep, []corpus.Sentence{sentence}, false).Rules; slices.Contains(rules, "punctuation is projective") != (i == 0) {
			t.Errorf("the heads %v obey %q", heads, rules)
		}
	}
}
