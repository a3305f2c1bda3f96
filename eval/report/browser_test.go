//go:build browser

package report_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report/browsertest"
)

func TestBrowser(t *testing.T) {
	c := browsertest.Start(t)
	for _, check := range []struct {
		name string
		run  func(*browsertest.Chromium)
	}{{"inert", checkInert}, {"direction", checkDirection}, {"overflow", checkOverflow}, {"errors", checkErrorList}} {
		t.Run(check.name, func(t *testing.T) {
			c.T = t
			check.run(c)
		})
	}
}

// checkInert tries the escaping and the policy each without the other, and then neither, to show that it would notice.
func checkInert(c *browsertest.Chromium) {
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer server.Close()
	// They are short enough not to be clipped.
	script, image := `"></title><script>ran=1</script>`, fmt.Sprintf(`"><img src=%s>`, server.URL)
	policy := regexp.MustCompile(`<meta http-equiv[^>]*>`)
	ran := func() bool { return c.Ask(`[typeof ran]`)[0] != "undefined" }
	for _, text := range []string{script, image, `"><svg onload=ran=1>`} {
		for i, content := range []writer{runOf(corpus.NER, text), runOf(corpus.Dep, text), experimentOf(func(string) string { return text })} {
			c.Open(policy.ReplaceAllString(render(c, content), ""))
			if ran() || len(c.Requests) != 1 || !slices.Contains(c.Ask(`all("bdi").map(e => e.textContent)`), text) {
				c.Errorf("%s is more than text in page %d, which asked for %v", text, i, c.Requests)
			}
		}
	}
	unescaped := strings.Replace(render(c, runOf(corpus.NER, "a")), "<main>", "<main>"+script+image, 1)
	if c.Open(unescaped); ran() || hits.Load() > 0 {
		c.Error("the policy lets a script run or a request leave")
	}
	if c.Open(policy.ReplaceAllString(unescaped, "")); !ran() || hits.Load() == 0 || len(c.Requests) < 2 {
		c.Error("this check can't see a script run or a request leave")
	}
}

func checkDirection(c *browsertest.Chromium) {
	const wordsFromTheLeft = `all(".word .text").sort((a, b) => box(a).x - box(b).x).map(e => e.textContent)`
	// Each arc as the words at its tail and at its arrowhead.
	const arcs = `const wordAt = x => all(".word").find(w => box(w).left <= x && x <= box(w).right).querySelector(".text").textContent;
		all(".arc:not(.stem)").map(arc => {
			const ends = [wordAt(box(arc).left), wordAt(box(arc).right)], pointsLeft = parseFloat(getComputedStyle(arc, "::after").left) < 0;
			return arc.textContent + " " + (pointsLeft ? ends.reverse() : ends).join(" ");
		}).sort()`
	c.Resize(1200)
	for _, words := range [][]string{{"زار", "أحمد", "مدينة"}, {"ביקר", "דן", "בעיר"}, {"visitó", "Ana", "hoy"}} {
		verb, subject, noun := words[0], words[1], words[2]
		want := []string{".", "New", "York", noun, subject, verb}
		if subject == "Ana" {
			want = []string{verb, subject, noun, "New", "York", "."}
		}
		for _, task := range []corpus.Task{corpus.POS, corpus.Dep} {
			c.Open(render(c, tagged(task, fmt.Sprintf("%s/root/root/0/0 %s/nsubj/obl/1/3 %s/obj/obj/1/1 New/name/name/3/3 York/flat/flat/4/4 ./punct/punct/1/1", verb, subject, noun))))
			expect(c.T, c.Ask(wordsFromTheLeft), want...)
		}
		expect(c.T, c.Ask(arcs), "flat New York", "name "+noun+" New", "nsubj "+verb+" "+subject, "obj "+verb+" "+noun, "obl "+noun+" "+subject, "punct "+verb+" .")
	}
}

// checkOverflow allows what is wider than its card only inside a box that scrolls, and no ordinary table needs to on a wide screen.
func checkOverflow(c *browsertest.Chromium) {
	const overflowing = `[document.documentElement, ...all(".card, .tiles li, .word, .arc bdi")].filter(e => e.scrollWidth > e.clientWidth + 1)
		.concat(all("text").filter(e => box(e).left < box(e.closest(".card")).left || box(e).right > box(e.closest(".card")).right))
		.map(e => e.outerHTML.slice(0, 80))`
	const scrolling = `all(".scroll:has(table)").filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.parentNode.outerHTML.slice(0, 80))`
	latin, arabic := strings.Fields("a cidade de Lugo recibiu onte os premios , Rosalía"), strings.Fields("زار الوزير مدينة القاهرة في يوم الأحد ، 2020 UNESCO")
	entities, relations := strings.Fields("O O O O O B-PER I-PER B-LOC B-ORG"), strings.Fields("nsubj obj det case amod nmod:poss punct advcl")
	sources, lengths := []string{"owner/english-model", "spanish", "dutch"}, []int{9, 14, 7, 12, 20, 11, 8}
	for name, content := range map[string]writer{
		"ner":        invention{corpus.NER, latin, entities, sources, lengths, 600}.run(),
		"pos":        invention{corpus.POS, latin, corpus.UniversalTags, numbered("source %d", 5), lengths, 600}.run(),
		"dep":        invention{corpus.Dep, latin, relations, sources, lengths, 600}.run(),
		"rtl-ner":    invention{corpus.NER, arabic, entities, sources, lengths, 0}.run(),
		"rtl-dep":    invention{corpus.Dep, arabic, relations, nil, lengths, 60}.run(),
		"eval-rtl":   evaluated(invention{corpus.Dep, arabic, relations, sources, lengths, 0}.run()),
		"huge-eval":  runOf(corpus.NER, strings.Repeat("W", 600)),
		"experiment": experimentOf(plainly),
		"huge-ner":   hugeRun(corpus.NER),
		"huge-dep":   hugeRun(corpus.Dep),
		"huge-names": experimentOf(func(text string) string { return text + strings.Repeat("W", 600) }),
	} {
		c.Open(render(c, content))
		for _, width := range []int{380, 800, 1200} {
			c.Resize(width)
			found := c.Ask(overflowing)
			if width == 1200 && !strings.HasPrefix(name, "huge") {
				found = append(found, c.Ask(scrolling)...)
			}
			if len(found) > 0 {
				c.Errorf("%s at %d pixels: %d overflow, such as %s", name, width, len(found), found[0])
			}
		}
		c.Photograph(name)
	}
}

// checkErrorList clicks through the filters of 5,000 errors: 1,000 sentences that each have the same five.
func checkErrorList(c *browsertest.Chromium) {
	const sentence = "Ana/B-PER/B-PER Paz/I-PER/O deixou/O/O Vigo/B-LOC/B-ORG por/O/O Lugo/B-LOC/O e/O/O Tui/B-LOC/O onte/O/B-ORG ,/O/O dixo/O/O Xoán/B-PER/B-PER"
	c.Open(render(c, evaluated(tagged(corpus.NER, slices.Repeat([]string{sentence}, 1000)...))))
	c.Resize(1200)
	for _, step := range []struct{ button, label, visible string }{
		{"kind", "all", "5000"}, {"kind", "missed", "2000"}, {"label", "PER", "0"}, {"kind", "all", "1000"}, {"label", "ORG", "2000"}, {"kind", "wrong type", "1000"},
	} {
		click := fmt.Sprintf(`all("#errors input[name=%s] + label").find(e => e.textContent.startsWith(%q)).click();`, step.button, step.label)
		expect(c.T, c.Ask(click+`[String(all("#errors tbody tr").filter(e => e.checkVisibility()).length)]`), step.visible)
	}
	expect(c.T, c.Ask(`[...new Set(all("#errors mark").filter(e => e.checkVisibility()).map(e => e.textContent))]`), "Vigo")
	if len(c.Requests) != 1 {
		c.Errorf("the page asked for %v", c.Requests)
	}
	c.Photograph("errors")
}
