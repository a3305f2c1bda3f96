package report_test

import (
	"flag"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
)

var (
	tasks      = []corpus.Task{corpus.NER, corpus.POS, corpus.Dep}
	anyTag     = regexp.MustCompile(`<[^>]*>`)
	anyValue   = regexp.MustCompile(`"[^"]*"`)
	brokenPart = regexp.MustCompile(`ZgotmplZ|NaN|Inf\b|%!|&lt;nil`)
)

func render(t rapid.TB, content writer) string {
	t.Helper()
	var page strings.Builder
	if err := content.Write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// captures returns the first group of each match.
func captures(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// rowsOf returns the text of each table row in the sections whose start tag ends in marker.
func rowsOf(page, marker string) (rows []string) {
	for _, row := range captures(strings.Join(captures(page, marker+`">(.*?)</section>`), ""), `<tr[^>]*>(.*?)</tr>`) {
		rows = append(rows, strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(row, " "))), " "))
	}
	return rows
}

func expect[T any](t *testing.T, got []T, want ...T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// markupOf returns the tags and their attributes' names.
func markupOf(page string) string {
	return anyValue.ReplaceAllString(strings.Join(anyTag.FindAllString(page, -1), ""), "")
}

// property runs on the same cases every time, unless -rapid.seed picks others.
func property(t *testing.T, holds func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		if err := flag.Set(seed.Name, "7"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, holds)
}

func TestTextNeverBecomesMarkup(t *testing.T) {
	pagesOf := func(text string) []writer {
		return []writer{runOf(corpus.NER, text), runOf(corpus.Dep, text), experimentOf(func(string) string { return text })}
	}
	plain := pagesOf("harmless")
	for _, text := range []string{`<script>alert(1)</script>`, `"><img src=x onerror=alert(1)>`, `</title></style></svg><!--`, `' onclick='x`, `=1+1`, `{{.}}&amp;%s`} {
		for i, content := range pagesOf(text) {
			page := render(t, content)
			if markupOf(page) != markupOf(render(t, plain[i])) {
				t.Errorf("%s changes the markup of page %d", text, i)
			}
			if !strings.Contains(html.UnescapeString(page), "<bdi>"+text+"</bdi>") {
				t.Errorf("page %d doesn't show %s", i, text)
			}
		}
	}
}

func TestPagesAreSelfContained(t *testing.T) {
	for _, content := range []writer{runOf(corpus.Dep, "a"), experimentOf(plainly)} {
		page := render(t, content)
		expect(t, captures(page, `(<script|<link|<img|\ssrc=|url\(|@import|://)`))
		expect(t, captures(page, `"Content-Security-Policy" content="([^;]*)`), "default-src 'none'")
	}
}

func TestAHugeRunGivesASmallPage(t *testing.T) {
	for _, task := range tasks {
		page := render(t, hugeRun(task))
		if words := strings.Count(page, `class="text"`); len(page) > 800_000 || words != 12*40 {
			t.Errorf("%s: %d bytes, %d words", task, len(page), words)
		}
	}
}

func TestAnyRunGivesTheSameSoundPageTwice(t *testing.T) {
	texts := func(least int) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.OneOf(rapid.StringN(1, 6, -1), rapid.SampledFrom([]string{"O", "B-X", "a:b", "שם", "12", "\xff", "\u202e<"})), least, 4)
	}
	property(t, func(t *rapid.T) {
		run := invention{
			rapid.SampledFrom(tasks).Draw(t, "task"), texts(1).Draw(t, "words"), texts(1).Draw(t, "labels"), texts(0).Draw(t, "sources"),
			rapid.SliceOfN(rapid.IntRange(1, 45), 0, 3).Draw(t, "lengths"), rapid.IntRange(0, 70).Draw(t, "steps"),
		}.run()
		odd := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), 0, 1e14}))
		for _, points := range [][]report.Point{run.Loss.Labeled, run.Dev.Target, run.Dev.Aggregated} {
			for i := range points {
				points[i].Value = odd.Draw(t, "value")
			}
		}
		switch rapid.IntRange(0, 4).Draw(t, "kind of page") {
		case 1:
			run.Target = nil
		case 2:
			run.Aggregated, run.Trust = nil, nil
		case 3:
			run.HeldOut = nil
		case 4:
			run = evaluated(run)
		}
		page := render(t, run)
		if broken := brokenPart.FindString(page); broken != "" || !utf8.ValidString(page) || strings.ContainsRune(page, '\u202e') {
			t.Fatalf("the page is not sound: %q", broken)
		}
		if page != render(t, run) {
			t.Fatal("the pages differ")
		}
		for _, name := range []string{"div", "span", "section", "table", "tr", "figure", "svg"} {
			if opened := strings.Count(page, "<"+name+">") + strings.Count(page, "<"+name+" "); opened != strings.Count(page, "</"+name+">") {
				t.Fatalf("a %s is not closed", name)
			}
		}
	})
}

func TestEmptyDataGivesAPage(t *testing.T) {
	sparse := report.Experiment{
		Tables: []report.Table{{}, {Rows: []report.Row{{Cells: make([]report.Cell, 2)}}}}, Sizes: []report.SizePlot{{Series: []report.Series{{Target: []report.Cell{{Runs: 1}}}}}},
		Ablations: []report.Ablation{{}, {Variants: []report.Series{{Target: []report.Cell{{Failed: 1}}, Aggregated: []report.Cell{{}}}}}}, Curves: []report.Curves{{}}, Weights: []report.Weights{{}},
	}
	if slices.ContainsFunc([]writer{report.Run{}, report.Experiment{}, sparse}, func(content writer) bool { return brokenPart.MatchString(render(t, content)) }) {
		t.Error("a page has a broken part")
	}
}
