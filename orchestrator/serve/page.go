package serve

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
)

// mostPageWords keeps a page to a few megabytes.
const mostPageWords = 10_000

// isForm goes by the address, since curl sends JSON under a form's Content-Type.
func isForm(r *http.Request) bool { return r.URL.RawQuery == report.PastedField }

// answerForm returns a page even with an error, so that the user keeps the text.
func (h *handler) answerForm(ctx context.Context, body []byte) (report.Pasted, error) {
	fields, err := url.ParseQuery(string(body))
	page := report.Pasted{Task: h.model.Task(), Text: fields.Get(report.PastedField)}
	if err != nil || !fields.Has(report.PastedField) || !utf8.ValidString(page.Text) {
		return report.Pasted{}, refuse(http.StatusBadRequest, "the request is not this page's form, in UTF-8")
	}
	passage, err := corpus.SplitText("the text", page.Text, h.model.Splitting())
	if err != nil {
		return page, refuse(http.StatusBadRequest, "%v", err)
	}
	if len(slices.Concat(passage.Sentences()...)) > mostPageWords {
		return page, refuse(http.StatusRequestEntityTooLarge, "the text has more than %d words; paste a part of it, or use `polyview predict`", mostPageWords)
	}
	predictions, err := h.tag(ctx, passage)
	if err != nil {
		return page, err
	}
	page.Passage, page.Predictions = passage, predictions
	return page, nil
}
