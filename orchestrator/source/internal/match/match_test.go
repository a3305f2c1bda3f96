package match_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/source/internal/match"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

// file takes sentences of word/tag pairs.
func file(heads [][]int, sentences ...string) *match.Labeled {
	words, predictions := make([][]string, len(sentences)), make([]corpus.Prediction, len(sentences))
	for i, sentence := range sentences {
		for pair := range strings.FieldsSeq(sentence) {
			word, tag, _ := strings.Cut(pair, "/")
			words[i], predictions[i].Tags = append(words[i], word), append(predictions[i].Tags, tag)
		}
		if heads != nil {
			predictions[i].Heads = heads[i]
		}
	}
	return match.NewLabeled(words, predictions)
}

func TestTagsFollowTheCharacters(t *testing.T) {
	entities := file(nil, "Ada/B-PER Byron/I-PER vive/O en/O Saint-Denis/B-LOC ./O", "Pepe/B-PER Lugo/B-PER ,/O Mari\u0301a/B-PER y/O otros/O")
	for words, want := range map[string]string{
		"Ada Byron vive en Saint - Denis .":                             "B-PER I-PER O O B-LOC I-LOC I-LOC O",
		"AdaByron vive en Saint-Denis.":                                 "B-PER O O B-LOC",
		"Pepe Lugo , María y otros":                                     "B-PER B-PER O B-PER O O",
		"Ada Byron vive en Saint-Denis . Pepe Lugo , María y otros":     "B-PER I-PER O O B-LOC O B-PER B-PER O B-PER O O",
		"Byron vive en Saint-Denis . Pepe":                              "B-PER O O B-LOC O B-PER",
		"vive en":                                                       "? ?",
		"Ada Byron vive en Saint-Denis desde hace ya muchos más años .": "? ? ? ? ? ? ? ? ? ? ? ?",
	} {
		if got := entities.Project(corpus.NER, strings.Fields(words)).Tags; strings.Join(got, " ") != want {
			t.Errorf("%s: %v", words, got)
		}
	}
}

func TestArcsFollowTheCharactersAcrossAnExpandedContraction(t *testing.T) {
	trees := file([][]int{{2, 0}, {2, 3, 0, 6, 6, 3, 6}}, "Ella/nsubj canta/ROOT", "L'/det home/nsubj torna/ROOT a/case el/det poble/obl d'Osona/nmod")
	trees2 := file([][]int{{2, 3, 0, 6, 6, 3}}, "Nuestros/det compañeros/nsubj regresaron/ROOT a/case el/det pueblo/obl")
	got := trees.Project(corpus.Dep, strings.Fields("L'home torna a el poble d' Osona"))
	if difference := cmp.Diff([]any{strings.Fields("nsubj ROOT case det obl ? nmod"), []int{2, 0, 5, 5, 2, -1, 5}}, []any{got.Tags, got.Heads}); difference != "" {
		t.Error(difference)
	}
	got = trees2.Project(corpus.Dep, strings.Fields("Nuestros compañeros regresaron al pueblo"))
	if difference := cmp.Diff([]any{strings.Fields("det nsubj ROOT case obl"), []int{2, 3, 0, 5, 3}}, []any{got.Tags, got.Heads}); difference != "" {
		t.Error(difference)
	}
}

func TestAWordIsFoundWhereverTheFileEndsItsSentences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-zñ]{1,6}`), 8, 40).Draw(t, "words")
		for i := range words {
			words[i] += fmt.Sprintf("%03d", i) // so that no stretch occurs twice
		}
		index := match.NewIndex(slices.Collect(slices.Chunk(words, rapid.IntRange(1, 12).Draw(t, "length"))))
		from := rapid.IntRange(0, len(words)-8).Draw(t, "from")
		found := index.Find(words[from : from+8])
		for i := range 8 {
			if want := []match.Overlap{{Word: from + i, Bytes: len(words[from+i])}}; found == nil || !slices.Equal(found[i], want) {
				t.Fatalf("%v", found)
			}
		}
	})
}
