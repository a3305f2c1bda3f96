package experiment

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator"
)

// row is a condition's scores by target and then by seed. A negative one is a failed run.
type row struct {
	method  orchestrator.Method
	variant string
	scores  [][]float64
}

func summarize(t *testing.T, title string, targets []string, rows ...row) *Results {
	r := &runner{study: &study{plan: &plan{title: title, task: corpus.POS, scoreOn: "test"}}, out: &ledger{folder: folder(t.TempDir()), records: records{}}}
	var grid []*run
	for i, target := range targets {
		for _, row := range rows {
			for seed, score := range row.scores[i] {
				run := &run{Condition: Condition{Method: row.method, Variant: row.variant, Labeled: "50", Unlabeled: "all"}, target: &language{name: target}, seed: uint64(seed)}
				run.key, grid = run.String(), append(grid, run)
				r.out.records[run.key] = record{Target: &eval.Scores{Task: corpus.POS, Accuracy: score}}
				if score < 0 {
					r.out.records[run.key] = record{Error: "it broke"}
				}
			}
		}
	}
	return r.summarize(search{}, grid)
}

func TestATableWorkedByHand(t *testing.T) {
	results := summarize(t, "Worked", []string{"a", "b"},
		row{"dt-gold", "", [][]float64{{99}, {97}}},
		row{"lang", "", [][]float64{{70, -1, 72}, {-1, -1, -1}}},
		row{"soft-avg", "", [][]float64{{61, 62, 63, 64, 65}, {50, 60, 70, 80, 90}}},
		row{"sub", "", [][]float64{{81, 82, 83, 84, 85}, {69, 70, 71, 72, 73}}},
	)
	// 1 to 5 have a deviation of √2.5. The means over a and b rise by 5.5 a seed for soft-avg, and by 1 for sub.
	want := `accuracy of the target view on the test sets
method      a                         b               mean
dt-gold †   99.00 ‡                   97.00 ‡         98.00 ‡
lang        71.00 ± 1.41 (1 failed)   failed          failed
soft-avg    63.00↓ ± 1.58             70.00 ± 15.81   66.50↓ ± 8.70
sub         83.00* ± 1.58             71.00+ ± 1.58   77.00* ± 1.58
`
	expectAll(t, results.Text(), want, "Failed: 4 of 28 runs", "† An oracle", "‡ A single run")
	expectAll(t, results.Markdown(), "|---|--:|--:|--:|\n", "| sub | **83.00** ± 1.58 | *71.00* ± 1.58 |")
	expectAll(t, results.LaTeX(), `\begin{tabular}{lrrr}`, `sub & \textbf{83.00} $\pm$ 1.58 & \underline{71.00} $\pm$ 1.58 &`, `dt-gold$^\dagger$ & 99.00$^\ddagger$`)
	expectAll(t, results.CSV(), "\ndt-gold,,50,all,,mean,accuracy,target,98,,1,0,true,,\n", ",5,0,false,beaten,0\n", "\nlang,,50,all,,b,accuracy,target,,,0,3,false,,\n")
}

func TestCopiesOfOneResultAreASingleRunAndWinNothing(t *testing.T) {
	results := summarize(t, "Copies", []string{"a"},
		row{"dt-mean", "", [][]float64{{70, 70, 70, 70, 70}}},
		row{"dt-max", "", [][]float64{{69, 69, 69, 69, 74}}},
		row{"sub", "", [][]float64{{61, 62, 63, 64, 65}}},
	)
	expectAll(t, results.Text(), "dt-mean   70.00 ‡\n", "dt-max    70.00 ± 2.24\n", "sub       63.00 ± 1.58\n")
}

func TestNamesStayTextInEveryFormat(t *testing.T) {
	names := []string{"<script>", "=1+1", "a|b", "50%_x", `\input{x}`, `"q",`}
	var rows []row
	for _, name := range names {
		rows = append(rows, row{"sub", name, [][]float64{{1}, {2}}})
	}
	results := summarize(t, "<script>", []string{"@a|b", "50%_x"}, rows...)
	expectAll(t, results.Text(), names...)
	expectAll(t, results.Markdown(), "# &lt;script&gt;\n", `| @a\|b | 50%\_x |`, "| &lt;script&gt; |", "| =1+1 |", `| a\|b |`, `| \\input{x} |`)
	expectAll(t, results.LaTeX(), `\caption{\textless{}script\textgreater{}.`, `& @a\textbar{}b & 50\%\_x &`, `& 50\%\_x & 1.00`, `& \textbackslash{}input\{x\} &`)

	lines, err := csv.NewReader(strings.NewReader(results.CSV())).ReadAll()
	check(t, err)
	if got := []string{lines[1][5], lines[4][1], lines[16][1]}; !cmp.Equal(got, []string{"'@a|b", "'=1+1", `"q",`}) {
		t.Errorf("the CSV has %q", got)
	}

	content, err := json.Marshal(results)
	check(t, err)
	var read Results
	if check(t, json.Unmarshal(content, &read)); !cmp.Equal(results, &read) {
		t.Error(cmp.Diff(results, &read))
	}
	var page strings.Builder
	check(t, results.Report().Write(&page))
	if strings.Contains(page.String()+results.Markdown()+results.LaTeX()+string(content), "<script>") {
		t.Error("a name became a tag")
	}
}

func TestTheReportPlotsSizesInOrderAndVariantsSideBySide(t *testing.T) {
	results := &Results{Task: corpus.NER}
	for i, labeled := range []string{"200", "all", "50"} {
		for j, variant := range []string{"full", "ablated"} {
			score := float64(10*i + j)
			results.Cells = append(results.Cells, Cell{
				Condition: Condition{Method: "sub", Variant: variant, Labeled: labeled, Unlabeled: "all"},
				Column:    Column{"es", "F1", targetView}, Scores: []float64{score}, Mean: &score,
			})
		}
	}
	page := results.Report()
	plot, ablation := page.Sizes[0], page.Ablations[2]
	got := []any{len(page.Sizes), plot.Sizes, plot.Series[1].Name, plot.Series[1].Target[0].Mean, ablation.Title, ablation.Variants[1].Name, ablation.Variants[1].Target[0].Mean}
	if diff := cmp.Diff([]any{1, []string{"50", "200", "all"}, "sub, ablated", 21.0, "es: sub, 50 labelled", "ablated", 21.0}, got); diff != "" {
		t.Error(diff)
	}
}
