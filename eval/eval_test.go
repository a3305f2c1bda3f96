package eval_test

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// TestMain fixes the seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func readScored(t *testing.T, content string) (gold, predicted *corpus.Corpus) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	gold, predicted, err := corpus.ReadScored(corpus.File{Path: path}, corpus.NER)
	if err != nil {
		t.Fatal(err)
	}
	return gold, predicted
}

func TestStrictSeesTheTagsAsWritten(t *testing.T) {
	gold, predicted := readScored(t, "a B-PER I-PER\nb O O\nc B-LOC B-LOC\n")
	for strict, want := range map[bool]float64{false: 100, true: 50} {
		scores, err := eval.Compare(corpus.NER, gold, predicted, strict)
		if err != nil || scores.Recall != want || scores.Precision != 100 {
			t.Errorf("strict %v: got %v, %v; want recall %v", strict, scores, err, want)
		}
	}
}

func TestCompareRefuses(t *testing.T) {
	gold, bioes := readScored(t, "a O O\nb B-PER S-PER\n")
	other, _ := readScored(t, "a O O\nc O O\n")
	unlabeled := &corpus.Corpus{Sentences: []corpus.Sentence{{Words: []string{"a", "b"}}}}
	for want, predicted := range map[string]*corpus.Corpus{
		`in:2: "S-PER" is not an IOB2 tag`: bioes,
		`in:2 has "c"`:                     other,
		"0 tags for 2 words":               unlabeled,
	} {
		if _, err := eval.Compare(corpus.NER, gold, predicted, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestJSONHasTheKeysOfTheTask(t *testing.T) {
	for _, test := range []struct {
		task                  corpus.Task
		gold, predicted, want string
		headline              float64
	}{
		{corpus.POS, "X X", "X ADJ", `{"sentences":1,"words":2,"accuracy":50}`, 50},
		{corpus.POS, "X", "ADJ", `{"sentences":1,"words":1,"accuracy":0}`, 0},
		{corpus.NER, "O", "O", `{"sentences":1,"words":1,"precision":0,"recall":0,"f1":0,"types":{}}`, 0},
		{corpus.NER, "B-A O O O", "B-A B-A B-A B-A", `{"sentences":1,"words":4,"precision":25,"recall":100,"f1":40,` +
			`"types":{"A":{"precision":25,"recall":100,"f1":40,"gold":1,"predicted":4,"correct":1}}}`, 40},
	} {
		scores := eval.Score(test.task, [][]string{strings.Fields(test.gold)}, [][]string{strings.Fields(test.predicted)})
		data, err := json.Marshal(scores)
		if err != nil || string(data) != test.want {
			t.Errorf("got %s, %v; want %s", data, err, test.want)
		}
		var again eval.Scores
		if err := json.Unmarshal(data, &again); err != nil {
			t.Fatal(err)
		}
		if !cmp.Equal(again, scores) || again.Headline() != test.headline {
			t.Errorf("%s reads back as %#v", data, again)
		}
	}
}

// isEntity decides by definition whether tags[start:end] is a whole entity of the type.
func isEntity(tags []string, start, end int, name string, strict bool) bool {
	inside := "I-" + name
	for _, tag := range tags[start+1 : end] {
		if tag != inside {
			return false
		}
	}
	continues := start > 0 && strings.HasSuffix(tags[start-1], "-"+name)
	opens := tags[start] == "B-"+name || !strict && tags[start] == inside && !continues
	return opens && (end == len(tags) || tags[end] != inside)
}

func TestCountsAgreeWithBruteForce(t *testing.T) {
	tag := rapid.SampledFrom([]string{"O", "B-A", "I-A", "B-B", "I-B"})
	rapid.Check(t, func(t *rapid.T) {
		gold := rapid.SliceOfN(tag, 1, 12).Draw(t, "gold")
		predicted := rapid.SliceOfN(tag, len(gold), len(gold)).Draw(t, "predicted")
		for strict, scores := range map[bool]eval.Scores{
			false: eval.Score(corpus.NER, [][]string{gold}, [][]string{predicted}),
			true:  eval.Test{Task: corpus.NER, Gold: []corpus.Sentence{{Tags: gold}}, Strict: true}.Score([]corpus.Prediction{{Tags: predicted}}),
		} {
			var want [3]int
			for start := range gold {
				for end := start + 1; end <= len(gold); end++ {
					inGold, inPredicted := isEntity(gold, start, end, "A", strict), isEntity(predicted, start, end, "A", strict)
					for i, counts := range []bool{inGold, inPredicted, inGold && inPredicted} {
						if counts {
							want[i]++
						}
					}
				}
			}
			if got := scores.Types["A"]; [3]int{got.Gold, got.Predicted, got.Correct} != want {
				t.Errorf("strict %v: got %+v, want gold, predicted and correct %v", strict, got, want)
			}
		}
	})
}
