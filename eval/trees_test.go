package eval_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

func parsed(relations string, heads ...int) *corpus.Corpus {
	return &corpus.Corpus{Sentences: []corpus.Sentence{{Words: strings.Fields("my dog ran ."), Tags: strings.Fields(relations), Heads: heads}}}
}

func TestTreeScoresCountPunctuationAndIgnoreSubtypes(t *testing.T) {
	gold := parsed("nmod:poss nsubj root punct", 2, 3, 0, 3)
	scores, err := eval.Compare(corpus.Dep, gold, parsed("nmod obj root punct", 2, 3, 0, 2), false)
	if err != nil {
		t.Fatal(err)
	}
	if got := scores.String(); got != "1 sentence, 4 words\nUAS 75.00\nLAS 50.00" || scores.Headline() != 50 {
		t.Errorf("headline %v of %q", scores.Headline(), got)
	}
	if _, err := eval.Compare(corpus.Dep, gold, parsed("DET NOUN VERB PUNCT"), false); err == nil {
		t.Error("a sentence without heads was scored")
	}
}

func TestTreeScoresKeepAZeroInJSON(t *testing.T) {
	scores := eval.Scores{Task: corpus.Dep, Sentences: 1, Words: 4, UAS: 25}
	data, err := json.Marshal(scores)
	if err != nil || string(data) != `{"sentences":1,"words":4,"uas":25,"las":0}` {
		t.Fatalf("got %s, %v", data, err)
	}
	var again eval.Scores
	if err := json.Unmarshal(data, &again); err != nil || !cmp.Equal(again, scores) {
		t.Errorf("read back %#v, %v", again, err)
	}
}
