package experiment

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// runsOf lists a plan's runs without running any.
func (l *lab) runsOf(plan string) []*run {
	l.Helper()
	r, err := l.job(plan).start(l.Context())
	check(l, err)
	return r.grid(nil)
}

func TestARunOfAnotherRecipeOrPrecisionIsNotAveragedIn(t *testing.T) {
	l := newLab(t)
	const plan = "task: pos\ntargets: [a]\nmethods: [finetune]\n"
	l.run(plan, 0, 1)
	path := l.glob("out/records/*")[0]
	content, err := os.ReadFile(path)
	check(t, err)
	for _, edit := range [][2]string{{`"recipe": "\w+"`, `"recipe": "retuned"`}, {`"trained_in": "fp32"`, `"trained_in": "int8"`}} {
		check(t, os.RemoveAll(path))
		l.write("out/records/elsewhere.json", regexp.MustCompile(edit[0]).ReplaceAllString(string(content), edit[1]))
		l.run(plan, 0, 1)
	}
	check(t, os.RemoveAll(path))
	l.write("out/records/elsewhere.json", string(content))
	l.run(plan, 0, 0)
}

func TestAutoIsKeyedByWhatItComesToOnTheMachine(t *testing.T) {
	l := newSerialLab(t)
	check(t, checkpointtest.Model{Hidden: 256, Words: labWords}.Write(l.path("wide")))
	const plan = "task: pos\ntargets: [a]\nmethods: [finetune]\nsettings: {encoder: wide}"
	fast, hasKernels := l.runsOf(plan)[0], runtime.Options{}.Target().Kernels
	t.Setenv(runtime.KernelsVariable, "off")
	plain := l.runsOf(plan)[0]
	if plain.identity.TrainedIn != graphs.FP32 || (fast.key != plain.key) != hasKernels {
		t.Errorf("with kernels %v: %+v, and without: %+v", hasKernels, fast.identity, plain.identity)
	}
}

func TestKeysFollowWhatAMethodReads(t *testing.T) {
	l := newLab(t)
	runs := l.runsOf(`task: pos
targets: [a]
methods: [dt-mean, finetune, hard-mean, sub]
variants: {plain: {}, mu: {mu: 0.5}, engine: {engine: ort-training}, cut: {max-unlabeled: 5}, uncut: {max-unlabeled: 25}}`)
	got := map[string][]string{}
	for _, r := range unique(runs) {
		got[string(r.Method)] = append(got[string(r.Method)], r.Variant)
	}
	want := map[string][]string{
		"dt-mean": {"plain"}, "finetune": {"plain", "engine"}, "hard-mean": {"plain", "engine", "cut"}, "sub": {"plain", "mu", "engine", "cut"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func filesIn(t *testing.T, dir string) map[string]string {
	files, root := map[string]string{}, os.DirFS(dir)
	check(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	}))
	return files
}

func TestAReleasedExperimentOpensWhole(t *testing.T) {
	l := newLab(t)
	check(t, os.CopyFS(l.path("first"), os.DirFS("../testdata/c6b2345")))
	check(t, os.Rename(l.path("first/experiment"), l.path("out")))
	l.write("base.yaml", "extends: first/plan.yaml")
	before := filesIn(t, l.path("out"))

	results := l.run("title: plan\nsettings: {start: encoder, first-pieces: true, freeze-layers: 0, ending: last, max-unlabeled: 0}", 0, 1)
	expectRows(t, before["results.txt"], results.Text(), "finetune")
	l.run("settings: {start: encoder, first-pieces: true}", 0, 0)
	l.run("title: by default, sub starts from the sources\nsettings: {first-pieces: true}", 0, 1)
	if said := l.said.String(); strings.Count(said, "all soft labels are in the store") < 2 {
		t.Errorf("the store was not reused:%s", said)
	}

	expectKept(t, before, filesIn(t, l.path("out")), "results-v1.")
}

// expectRows compares two tables, but for the row of the method whose recipe has changed.
func expectRows(t *testing.T, want, got, changed string) {
	row := regexp.MustCompile(`(?m)^` + changed + ` .*$`)
	if row.ReplaceAllString(got, "") != row.ReplaceAllString(want, "") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func expectKept(t *testing.T, before, after map[string]string, renamed string) {
	delete(before, markerFile)
	for path, content := range before {
		// The store notes where it last saw a source.
		if kept := strings.Replace(path, "results.", renamed, 1); after[kept] != content && filepath.Base(path) != "source.json" {
			t.Errorf("%s was lost", path)
		}
	}
}

func TestAReleasedRunCountsOnlyIfItsPrecisionIsCertain(t *testing.T) {
	hidden := map[string]int{"narrow": 255, "wide": 256}
	for _, c := range []struct {
		method, encoder, asked string
		want                   graphs.Precision
	}{
		{"sub", "narrow", "auto", graphs.FP32}, {"sub", "wide", "fp32", graphs.FP32}, {"sub", "wide", "fp16", graphs.FP32},
		{"sub", "wide", "auto", unknownPrecision}, {"sub", "narrow", "int8", unknownPrecision}, {"dt-mean", "", "int8", ""},
	} {
		content, err := json.Marshal(map[string]any{"method": c.method, "encoder": c.encoder, "precision": c.asked, "settings": map[string]any{"lr": 1e-9}})
		check(t, err)
		stored, err := record{versioned: versioned{1}, Recipe: content}.storedRecipe(hidden)
		if check(t, err); stored.TrainedIn != c.want || stored.Values["lr"] != "1e-9" || stored.Method.Trains() && stored.Values["start"] != settings.StartEncoder {
			t.Errorf("%v: got %+v", c, stored)
		}
	}
}

func TestTheSourceRowDoesNotDependOnTheOrderOfThePlan(t *testing.T) {
	l := newLab(t)
	// Most sentences lack link, so a small sample leaves the source without that label.
	const sentence = "1\tw0\t_\tX\t_\t_\t0\troot\t_\t_\n2\tw1\t_\tX\t_\t_\t1\t%s\t_\t_\n\n"
	l.write("a-train", strings.Repeat(fmt.Sprintf(sentence, "amod"), 39)+fmt.Sprintf(sentence, "link"))
	for _, name := range []string{"a-test", "c-train"} {
		l.write(name, strings.Repeat(fmt.Sprintf(sentence, "link"), 40))
	}
	const plan = "task: dep\ntargets: [a]\nsources: [c]\nmethods: [dt-mean]\n"
	rising, falling := l.run(plan+"labeled: [1, all]", 1, 2).Cells, l.run(plan+"labeled: [all, 1]", 0, 0).Cells
	if *rising[0].Mean == *rising[1].Mean || *rising[2].Mean != *rising[1].Mean || *falling[2].Mean != *rising[1].Mean {
		t.Errorf("with few and all labels: %g and %g; the source: %g and %g", *rising[0].Mean, *rising[1].Mean, *rising[2].Mean, *falling[2].Mean)
	}
}

func TestDevSentencesAreHeldOut(t *testing.T) {
	l := newLab(t)
	const plan = "task: pos\nmethods: [sub]\nscore-on: dev\nlabeled: [all]\nunlabeled: [0]\nsource-training: {sentences: all}\n"
	whole := l.runsOf(plan + "languages: {a: {train: a-train, dev: a-dev}, b: {train: b-train, dev: b-train}}")
	cut := l.runsOf(plan + "languages: {a: {train: a-train, dev: a-dev, dev-sentences: 7}, b: {train: b-train, dev-sentences: 9}}")
	bTrain := whole[1].scored.sentences
	if !cmp.Equal(cut[0].scored.sentences, whole[0].scored.sentences[:7]) || cut[0].labeled.digest != whole[0].labeled.digest ||
		!cmp.Equal(cut[1].scored.sentences, bTrain[31:]) {
		t.Errorf("the development sets are %s and %s", cut[0].scored.digest, cut[1].scored.digest)
	}
	for _, drawn := range []text{cut[1].labeled, cut[0].sources[0].text} {
		if len(drawn.sentences) != 31 || slices.ContainsFunc(drawn.sentences, func(s corpus.Sentence) bool { return s.Line >= bTrain[31].Line }) {
			t.Errorf("%s were drawn, or some held-out ones", drawn.digest)
		}
	}
	_, err := l.job(plan + "languages: {a: {train: a-train, dev: a-dev, dev-sentences: 41}, b: {train: b-train, dev-sentences: 40}}").Run(t.Context())
	expectAll(t, fmt.Sprint(err), "a has 40 sentences in its dev file, too few for dev-sentences: 41", "b has 40 sentences in its train file, too few")
}

func TestASourceHasItsOwnEncoderAndLabelMap(t *testing.T) {
	l := newLab(t)
	check(t, checkpointtest.Model{Hidden: 8, Words: labWords}.Write(l.path("small")))
	l.run(`task: pos
methods: [sub, umm]
languages:
  a: {train: a-train, test: a-test}
  b: {train: b-train}
  c: {train: c-train, label-map: {NOUN: VERB}, source-training: {settings: {encoder: small}}}`, 2, 2)
	for name, want := range map[string]int{"b": 16, "c": 8} {
		model, err := checkpoint.Open(t.Context(), l.glob("out/sources/" + name + "-*")[0], nil)
		if check(t, err); model.Config.Hidden != want {
			t.Errorf("%s is %d wide", name, model.Config.Hidden)
		}
	}
	if said := l.said.String(); strings.Count(said, "NOUN → VERB") != 2 {
		t.Errorf("the source and its corpus were not both renamed:%s", said)
	}
}

func TestTheSecondReleasesExperimentOpensWhole(t *testing.T) {
	l := newLab(t)
	check(t, os.CopyFS(l.path("first"), os.DirFS("../testdata/c6b2345")))
	check(t, os.CopyFS(l.path("first/second"), os.DirFS("../testdata/aa8ba1d")))
	check(t, os.Rename(l.path("first/second/experiment"), l.path("out")))
	l.write("base.yaml", "extends: first/second/plan.yaml")
	before := filesIn(t, l.path("out"))
	expectRows(t, before["results.txt"], l.run("title: plan", 0, 1).Text(), "sub")
	expectKept(t, before, filesIn(t, l.path("out")), "results-v2.")
}
