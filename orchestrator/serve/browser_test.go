//go:build browser

package serve

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report/browsertest"
)

// lexicon has each word's entity tag, part of speech, relation, and the distance to its head, or 0 for the root.
var lexicon = map[string]string{
	"Rosalía": "B-PER PROPN nsubj 3", "de": "I-PER ADP case 1", "Castro": "I-PER PROPN flat -2", "naceu": "O VERB root 0",
	"en": "O ADP case 1", "Santiago": "B-LOC PROPN obl -2",
	"زار": "O VERB root 0", "أحمد": "B-PER PROPN nsubj -1", "مدينة": "O NOUN obj -2", "New": "B-LOC PROPN nmod -1", "York": "I-LOC PROPN flat -1",
	"img": "B-ORG X <b>dep</b> -1",
}

// byLexicon hangs any other word on the one before.
type byLexicon struct{ *capitals }

func (l byLexicon) Tag(_ context.Context, sentences [][]string) (all []corpus.Prediction, _ error) {
	for _, words := range sentences {
		var p corpus.Prediction
		for i, word := range words {
			entry := strings.Fields(lexicon[word] + " O X dep -1")
			head, _ := strconv.Atoi(entry[3])
			if head != 0 {
				head += i + 1
			}
			tag := entry[slices.Index([]corpus.Task{corpus.NER, corpus.POS, corpus.Dep}, l.task)]
			p.Tags, p.Heads, p.Confidences = append(p.Tags, tag), append(p.Heads, head), append(p.Confidences, 0.9)
		}
		all = append(all, p)
	}
	return all, nil
}

// visitor has a server's page open.
type visitor struct {
	*browsertest.Chromium
	task    corpus.Task
	address string
}

func (v visitor) expect(expression string, want ...string) {
	v.Helper()
	if got := v.Ask(expression); !slices.Equal(got, want) {
		v.Errorf("%s\n got %q\nwant %q", expression, got, want)
	}
}

const galician, arabic = "Rosalía de Castro naceu en Santiago.", "زار أحمد مدينة New York."

func TestBrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for _, task := range []corpus.Task{corpus.NER, corpus.POS, corpus.Dep} {
		t.Run(string(task), func(t *testing.T) {
			browser.T = t
			s := newSiteOf(t, byLexicon{newCapitals(task)}, limitsFor(1))
			v := visitor{browser, task, "http://" + s.address + "/"}
			v.Visit(v.address)
			v.Resize(1000)
			v.Photograph("serve-" + string(task) + "-empty")
			v.checkLabels()
			v.checkRightToLeft()
			v.checkMarkup()
			v.checkWidths()
			v.checkPolicy()
			v.Visit("about:blank")
		})
	}
}

func (v visitor) checkLabels() {
	v.Submit(galician)
	switch v.task {
	case corpus.NER:
		v.expect(`all("mark > *").map(e => e.textContent)`, "Rosalía de Castro", "PER", "Santiago", "LOC")
	case corpus.POS:
		v.expect(`all(".tag").map(e => e.textContent)`, "PROPN", "ADP", "PROPN", "VERB", "ADP", "PROPN", "X")
	default:
		v.expect(`const wordAt = x => all(".word").find(w => box(w).left <= x && x <= box(w).right).textContent;
			all(".arc:not(.stem)").map(e => [e.textContent, wordAt(box(e).left), wordAt(box(e).right)].join(" ")).sort()`,
			"case de Castro", "case en Santiago", "dep Santiago .", "flat Rosalía Castro", "nsubj Rosalía naceu", "obl naceu Santiago")
	}
}

func (v visitor) checkRightToLeft() {
	v.Submit(arabic)
	v.expect(`const left = word => {
			const texts = document.createTreeWalker(all("#answer :is(.marked, .words, .tree)")[0], NodeFilter.SHOW_TEXT), range = new Range();
			while (texts.nextNode() && !texts.currentNode.data.includes(word));
			const at = texts.currentNode.data.indexOf(word);
			range.setStart(texts.currentNode, at), range.setEnd(texts.currentNode, at + word.length);
			return box(range).left;
		};
		"زار أحمد مدينة New York .".split(" ").sort((a, b) => left(a) - left(b))`, ".", "New", "York", "مدينة", "أحمد", "زار")
	v.expect(`[getComputedStyle(all("textarea")[0]).direction]`, "rtl")
}

// checkMarkup finds all of the text again as text, in the form and in the answer.
func (v visitor) checkMarkup() {
	markup := `</textarea><script>ran=1</script> "><img src=x onerror=ran=1> &amp; ` + strings.Repeat("w", 200)
	v.Submit("\n" + markup)
	v.expect(`[all("textarea")[0].value, typeof ran, String(all("script, img, main b").length)]`, "\n"+markup, "undefined", "0")
	v.expect(`all("#answer :is(bdi, h2, .note, figcaption)").forEach(e => e.remove()); [all("#answer")[0].textContent.replace(/\s/g, "")]`,
		strings.ReplaceAll(markup, " ", ""))
	if !slices.Equal(v.Requests, []string{v.address + "?text"}) {
		v.Errorf("the page asked for %q", v.Requests)
	}
}

func (v visitor) checkWidths() {
	for _, page := range []struct{ name, text string }{
		{"", galician + "\n" + arabic + "\n<img src=x> & <b>bold</b>"},
		{"-long", strings.Repeat("w", 200) + strings.Repeat(" word", 100)},
		{"-refused", strings.Repeat("a,", 2600)},
	} {
		v.Submit(page.text)
		v.expect(`all("#answer, [role=alert]").map(e => String(e.role == "alert"))`, strconv.FormatBool(page.name == "-refused"))
		for _, width := range []int{380, 1000} {
			v.Resize(width)
			v.expect(`[document.documentElement, ...all(".card")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML.slice(0, 80))`)
			v.Photograph("serve-" + string(v.task) + page.name + "-" + strconv.Itoa(width))
		}
	}
}

// checkPolicy puts into the page what the escaping keeps out.
func (v visitor) checkPolicy() {
	var hits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer other.Close()
	v.expect(`document.body.append(Object.assign(document.createElement("script"), {text: "ran=1"})); [typeof ran]`, "undefined")
	v.expect(`new Promise(done => document.body.append(Object.assign(new Image(), {onerror: () => done(["failed"]), src: "`+other.URL+`"})))`, "failed")
	if hits.Load() > 0 {
		v.Error("the policy lets a request leave")
	}
}
