package report_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
)

func TestAPastedTextIsShownWholeAndInOrder(t *testing.T) {
	pieces := []string{"Ada", "e\u0301", "أحمد", "😀", "<b>", "&amp;", `"`, ". ", " ", " ", "\t", "\r\n", "\n", strings.Repeat("w", 50)}
	answer := regexp.MustCompile(`(?s)<section.*</section>`)
	notText := regexp.MustCompile(`(?s)<(h2|bdi|figcaption|p class="note").*?</(h2|bdi|figcaption|p)>|<[^>]*>|\s`)
	property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		passage, err := corpus.SplitText("text", text, nil)
		if err != nil {
			t.Fatal(err)
		}
		page := report.Pasted{Task: rapid.SampledFrom([]corpus.Task{corpus.NER, corpus.POS, corpus.Dep}).Draw(t, "task"), Text: text, Passage: passage}
		for _, words := range passage.Sentences() {
			n := len(words)
			page.Predictions = append(page.Predictions, corpus.Prediction{
				Tags:  rapid.SliceOfN(rapid.SampledFrom([]string{"O", "B-PER", "I-PER", "I-<i>"}), n, n).Draw(t, "tags"),
				Heads: rapid.SliceOfN(rapid.IntRange(0, n), n, n).Draw(t, "heads"), Confidences: make([]float32, n),
			})
		}
		var out strings.Builder
		if err := page.Write(&out); err != nil {
			t.Fatal(err)
		}
		shown := html.UnescapeString(notText.ReplaceAllString(answer.FindString(out.String()), ""))
		if want := strings.Join(strings.Fields(text), ""); shown != want {
			t.Errorf("the page shows %q, want %q", shown, want)
		}
	})
}
