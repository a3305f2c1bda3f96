package experiment

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// lab is a folder with a tiny encoder and the treebanks a, b and c, in which a word always has the same tag.
type lab struct {
	*testing.T
	dir    string
	random *rand.Rand
	said   strings.Builder // by the last job
}

const labLanguages = `
languages:
  a: {train: a-train, dev: a-dev, test: a-test}
  b: {train: b-train, test: b-test}
  c: {train: c-train}
source-training: {sentences: 40, settings: {epochs: 4, lr: 1e-2, head-lr: 1e-2}}
settings: {encoder: encoder, epochs: 1, refine-steps: 2, lr: 1e-2, head-lr: 1e-2, rounds: 1}
labeled: [10]
unlabeled: [20]
`

var labWords = strings.Fields("w0 w1 w2 w3 w4 w5 w6 w7")

func newLab(t *testing.T) *lab {
	t.Parallel()
	return newSerialLab(t)
}

func newSerialLab(t *testing.T) *lab {
	l := &lab{T: t, dir: t.TempDir(), random: rand.New(rand.NewPCG(1, 1))}
	check(t, checkpointtest.Model{Hidden: 16, Words: labWords}.Write(l.path("encoder")))
	for _, name := range strings.Fields("a-train a-dev a-test b-train b-test c-train") {
		l.writeTreebank(name)
	}
	l.write("base.yaml", labLanguages)
	return l
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) write(name, content string) {
	check(l, os.WriteFile(l.path(name), []byte(content), 0o644))
}

func (l *lab) writeTreebank(name string) {
	var text strings.Builder
	for range 40 {
		for i := range 3 + l.random.IntN(4) {
			word := l.random.IntN(len(labWords))
			fmt.Fprintf(&text, "%d\t%s\t_\t%s\t_\t_\t%d\t%s\t_\t_\n", i+1, labWords[word], []string{"NOUN", "VERB"}[word%2], i, []string{"root", "obj"}[min(i, 1)])
		}
		text.WriteString("\n")
	}
	l.write(name, text.String())
}

func (l *lab) job(plan string) Job {
	l.write("plan.yaml", "extends: base.yaml\n"+plan)
	l.said.Reset()
	notify := func(message string) { l.said.WriteString("\n" + message) }
	return Job{Plan: l.path("plan.yaml"), Out: l.path("out"), Options: orchestrator.Options{Threads: 1, Notify: notify}}
}

// run expects the plan to train that many sources and to make that many runs.
func (l *lab) run(plan string, sources, runs int) *Results {
	l.Helper()
	results, err := l.job(plan).Run(l.Context())
	check(l, err)
	l.expectWork(sources, runs)
	return results
}

func (l *lab) expectWork(sources, runs int) {
	l.Helper()
	if said := l.said.String(); strings.Count(said, "\ntraining the source") != sources || strings.Count(said, "\nrun ") != runs {
		l.Fatalf("want %d sources and %d runs in:%s", sources, runs, said)
	}
}

func (l *lab) glob(pattern string) []string {
	found, _ := filepath.Glob(l.path(pattern))
	return found
}

func TestOnlyWhatHasChangedIsRunAgain(t *testing.T) {
	l := newLab(t)
	const plan = "task: pos\nmethods: [dt-mean, finetune, sub]\n"
	first := l.run(plan, 3, 6)
	if extractions := strings.Count(l.said.String(), "all soft labels are in the store"); extractions != 4*2 {
		t.Errorf("only %d times did a run find a source's labels ready:%s", extractions, &l.said)
	}
	if slices.ContainsFunc(first.Cells, func(c Cell) bool { return c.Source == c.Target }) {
		t.Errorf("a target was its own source:\n%s", first.Text())
	}
	if again := l.run(plan, 0, 0); again.CSV() != first.CSV() {
		t.Errorf("first:\n%s\nagain:\n%s", first.Text(), again.Text())
	}
	l.run(plan+"seeds: [1, 2]", 0, 4)
	l.run(plan+"targets: [a]\nsettings: {mu: 0.5}", 0, 1)
	l.run(plan+"targets: [a]\nvariants: {renamed: {mu: 0.2}}", 0, 0)
	l.writeTreebank("b-test")
	l.run(plan, 0, 3)
	l.writeTreebank("c-train")
	l.run(plan+"targets: [a]", 1, 2)
	check(t, os.RemoveAll(l.path("out/sources")))
	l.run(plan+"targets: [a]", 0, 0)
	check(t, checkpointtest.Model{Hidden: 16, Words: labWords, Seed: 9}.Write(l.path("encoder")))
	l.run(plan+"targets: [a]", 2, 3)
	if left := l.glob("out/runs/*/*.safetensors"); len(left) > 0 {
		t.Errorf("the runs left %v", left)
	}
}

func TestScoresAreThoseOfTheSourceOnTheFileItself(t *testing.T) {
	l := newLab(t)
	results := l.run("task: dep\nmethods: [dt-mean]\ntargets: [a]\nsources: [c]\nseeds: [1, 2]\nsource-training: {settings: {epochs: 1, head-lr: 1e-3}}", 1, 1)
	job := orchestrator.NewTransfer(corpus.Dep)
	job.Method, job.Sources, job.Test, job.Out, job.Store = orchestrator.DirectMean, l.glob("out/sources/c-*"), corpus.File{Path: l.path("a-test")}, l.path("direct"), l.path("store")
	direct, err := job.Run(t.Context())
	check(t, err)
	for i, want := range []float64{direct.Aggregated.LAS, direct.Aggregated.LAS, direct.Aggregated.UAS, direct.Aggregated.UAS} {
		if got := results.Cells[i].Scores; !slices.Equal(got, []float64{want}) {
			t.Errorf("cell %d has %v, want %g:\n%s", i, got, want, results.Text())
		}
	}
}

func TestAPlanForWholeTreebanksScoresTheColumnsThatTheyHave(t *testing.T) {
	l := newLab(t)
	results := l.run("task: ud\nmethods: [sub]\ntargets: [a]\nsources: [c]\nsource-training: {settings: {head-lr: 1e-3}}", 1, 1)
	var measures []string
	for _, cell := range results.Cells {
		if cell.Source == "" && cell.View == targetView && cell.Mean != nil {
			measures = append(measures, cell.Measure)
		}
	}
	if !slices.Equal(measures, []string{"LAS", "UAS", "UPOS"}) {
		t.Errorf("the measures are %v:\n%s", measures, results.Text())
	}
}

func TestEveryMethodIsPreviewedAndRun(t *testing.T) {
	l := newLab(t)
	plan := fmt.Sprintf("task: pos\ntargets: [a]\nlabels: all\nselect-on-dev: true\nmethods: %s", strings.ReplaceAll(fmt.Sprint(orchestrator.Methods()), " ", ", "))
	preview, err := l.job(plan).DryRun(t.Context())
	check(t, err)
	if len(preview.Work) != 2+1+18 || slices.ContainsFunc(preview.Work, func(w Work) bool { return w.Time <= 0 }) || host.Exists(l.path("out")) {
		t.Errorf("got\n%v", preview)
	}
	results := l.run(plan, 2, 18)
	if page := results.Report(); len(page.Runs) != 18 || len(page.Curves) != 1 || len(page.Weights[0].Rows) < 5 {
		t.Errorf("got %+v", page)
	}
	preview, err = l.job(plan).DryRun(t.Context())
	check(t, err)
	expectAll(t, preview.String(), "nothing is left to run")
}

func TestTuningChoosesOnTheDevelopmentSetAlone(t *testing.T) {
	l := newLab(t)
	const plan = `task: pos
targets: [b]
methods: [finetune]
settings: {epochs: 10}
tuning:
  language: a
  stages: [grid: {lr: [1e-9], head-lr: [0, 0.1, 1e-9]}, grid: {mu: [0.1, 0.3]}, grid: {batch-size: [16, 4]}]
`
	l.write("a-test", "1\tw0\t_\tX\t_\t_\t0\troot\t_\t_\n") // on which nothing could be told apart
	results := l.run(plan, 0, 3+0+1+1)
	choice := results.Choices[0]
	if choice.Settings["head-lr"] != "0.1" || choice.Settings["mu"] != "" || choice.Score < 90 || *results.Cells[0].Mean < 90 {
		t.Errorf("got\n%s", results.Text())
	}

	test, err := os.ReadFile(l.path("b-test"))
	check(t, err)
	l.write("a-dev", string(test))
	_, err = l.job(plan).Run(t.Context())
	expectAll(t, fmt.Sprint(err), "base.yaml:3: the development set of a is the test set of b")
}

func TestAFailureStopsOnlyWhatDependsOnIt(t *testing.T) {
	l := newLab(t)
	const plan = "task: pos\ntargets: [a]\nmethods: [sub, dt-mean, finetune]\nsource-training: {settings: {freeze-layers: 9}}"
	_, err := l.job(plan).DryRun(t.Context())
	expectAll(t, fmt.Sprint(err), "source b, 40 sentences: --freeze-layers is 9")
	for _, runs := range []int{3, 2} {
		results, err := l.job(plan).Run(t.Context())
		l.expectWork(2, runs)
		expectAll(t, fmt.Sprint(err), "2 of 3 runs failed", "(and 1 more): the source b could not be trained: --freeze-layers is 9")
		if cells := results.Cells; cells[0].Failed != 1 || cells[1].Failed != 1 || cells[2].Mean == nil {
			t.Errorf("got\n%s", results.Text())
		}
	}
}

func TestShardsThatRunOneAfterTheOther(t *testing.T) {
	l := newLab(t)
	l.write("a-train", "1\tw0\t_\tNOUN\t_\t_\t0\troot\t_\t_\n") // too few for a source, which the only target never is
	for index, sources := range []int{2, 0} {
		job := l.job("task: pos\ntargets: [a]\nmethods: [dt-mean, dt-max]")
		job.Shard = orchestrator.Shard{Index: index, Count: 2}
		results, err := job.Run(t.Context())
		check(t, err)
		l.expectWork(sources, 1)
		if last := index == 1; (results != nil) != last || host.Exists(l.path("out/results.md")) != last {
			t.Errorf("shard %d gave %v", index, results)
		}
	}
}
