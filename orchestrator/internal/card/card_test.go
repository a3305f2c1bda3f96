package card

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
)

func TestTheCardSaysWhoseLicencesPassOn(t *testing.T) {
	scores := &eval.Scores{Task: corpus.NER, Sentences: 3, Words: 20, F1: 200. / 3, Precision: 50, Recall: 100, Types: map[string]eval.TypeScores{"PER": {Gold: 2}}}
	english := Model{Name: "owner/english", Revision: "abc", Licence: "mit", Weight: new(0.25), Scores: scores}
	local := Model{Name: "local source 2"}
	content, err := Card{
		Task: corpus.NER, Language: "pt-BR", Method: "sub", Labels: []string{"O", "B-PER"}, Facts: []report.Fact{{Name: "steps", Value: "9"}},
		Start: []Model{english, local}, Sources: []Model{english, local}, ScoredOn: "test", Target: scores,
	}.Markdown()
	if err != nil {
		t.Fatal(err)
	}
	t.Log(string(content))
	var got metadata
	parts := strings.SplitN(string(content), "---\n", 3)
	if err := yaml.Unmarshal([]byte(parts[1]), &got); err != nil {
		t.Fatal(err)
	}
	want := []any{"pt", []string{"pt-BR"}, []string{"owner/english"}, metric{"f1", 66.67}}
	if difference := cmp.Diff(want, []any{got.Language, got.LanguageTag, got.BaseModels, got.Index[0].Results[0].Metrics[0]}); difference != "" {
		t.Error(difference)
	}
	for _, said := range []string{
		"so their licences pass on to this one:\n\n- `owner/english` at `abc`, licence `mit`\n- local source 2, licence unknown\n",
		"1. `owner/english` at `abc`, licence `mit`, mean weight 0.25\n", "| Source 1 alone | 66.67 |\n", "- `PER`: F1 0.00", "- steps: `9`\n",
	} {
		if !strings.Contains(parts[2], said) {
			t.Errorf("the card lacks %q", said)
		}
	}
}

func TestTheLibraryIsOneThatLoadsTheFolder(t *testing.T) {
	start := []Model{{Name: "an encoder"}}
	for _, c := range []struct {
		Card
		want string
	}{
		{Card{Task: corpus.NER, Start: start}, "transformers"}, {Card{Task: corpus.POS, Start: start}, "transformers"},
		{Card{Task: corpus.Dep, Start: start}, "polyview"}, {Card{Task: corpus.NER, Sources: start}, "polyview"},
	} {
		content, err := c.Markdown()
		if err != nil {
			t.Fatal(err)
		}
		for want, card := range map[string][]byte{c.want: content, "onnx": Exported(content, "int8")} {
			var got map[string]any
			if err := yaml.Unmarshal([]byte(strings.Split(string(card), "---\n")[1]), &got); err != nil || got["library_name"] != want {
				t.Errorf("want %s, got %v in:\n%s", want, err, card)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"<img src=x>": "`<img src=x>`", "``": "``` `` ```", "a`[b](c)": "`` a`[b](c) ``", "mit\n\n# Title": "`mit # Title`",
	} {
		if got := code(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestOnlyACodeIsALanguage(t *testing.T) {
	for tag, valid := range map[string]bool{"": true, "gl": true, "yor": true, "sr-Latn": true, "Galician": false, "gl: x": false, "../gl": false} {
		if err := CheckLanguage(tag); (err == nil) != valid {
			t.Errorf("%q: %v", tag, err)
		}
	}
}
