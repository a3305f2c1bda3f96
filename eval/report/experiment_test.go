package report_test

import (
	"net/url"
	"testing"

	"github.com/polyview/polyview/eval/report"
)

func TestResultTables(t *testing.T) {
	page := render(t, experimentOf(plainly))
	expect(t, rowsOf(page, "results")[:3], "method es nl", "dt-gold † 88.00 ‡ –", "finetune 60.00 ± 2.00 4 1 failed 5 failed")
	expect(t, captures(page, `class="mean significant" title[^>]*>([^<]*)`), "79.50")
	expect(t, captures(page, `class="mean highest" title[^>]*>([^<]*)`), "81.60")
}

func TestAblationBarsStartAtTheFullModel(t *testing.T) {
	bar := func(mean float64) report.Series {
		return report.Series{Name: "x", Target: []report.Cell{{Mean: mean, Runs: 1}}, Aggregated: []report.Cell{{}}}
	}
	page := render(t, report.Experiment{Ablations: []report.Ablation{{Variants: []report.Series{bar(80), bar(77), bar(81)}}}})
	expect(t, rowsOf(page, "ablation")[1:], "x target 80.00 ‡ +0.00", "x target 77.00 ‡ -3.00", "x target 81.00 ‡ +1.00")
	expect(t, captures(page, `<rect (.*?) y=`), `x="75%" width="0%"`, `x="0%" width="75%"`, `x="75%" width="25%"`)
}

func TestSizePlotsSkipWhatWasNotRun(t *testing.T) {
	row := report.Series{Target: []report.Cell{{Mean: 61, Deviation: 1, Runs: 2}, {Failed: 1}, {Mean: 70, Runs: 1}}}
	page := render(t, report.Experiment{Sizes: []report.SizePlot{{Sizes: []string{"10", "50", "all"}, Series: []report.Series{row}}}})
	expect(t, captures(page, `cy="(.*?)</title>`), `90%" r="3"><title>61.00 ± 1.00 over 2 runs`, `0%" r="3"><title>70.00 in a single run`)
}

func TestLinksNameFilesBesideTheReport(t *testing.T) {
	base := &url.URL{Scheme: "file", Path: "/out/report.html"}
	for _, path := range []string{"runs/a b#1?x=%41/report.html", "javascript:alert(1)", `\\host\x`, "שם/report.html"} {
		resolved, err := base.Parse(report.RunLink{Path: path}.Address())
		if err != nil || resolved.Scheme != "file" || resolved.Host != "" || resolved.Path != "/out/"+path {
			t.Errorf("%s leads to %v, %v", path, resolved, err)
		}
	}
	expect(t, captures(render(t, report.Experiment{Runs: []report.RunLink{{Path: "//host/x"}, {Path: "/x"}, {}, {Path: "a/b"}}}), `href="([^#"]*)"`), "./a/b")
}
