package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/settings"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectAll(t testing.TB, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestEveryCommittedPlanIsValid(t *testing.T) {
	for _, name := range []string{"POLYVIEW_DATA", "CONLL", "UD"} {
		t.Setenv(name, "/corpora")
	}
	paths, _ := filepath.Glob("plans/*/*.yaml")
	places := map[string]int{}
	for _, path := range paths {
		p, err := readPlan(path)
		check(t, err)
		name := strings.TrimSuffix(strings.TrimPrefix(path, "plans/"), ".yaml")
		for _, m := range p.methods {
			own := m.axes.or(p.axes)
			places[name] += len(p.targets) * len(p.points(m)) * len(own.samples) * len(own.seeds)
			if strings.HasPrefix(name, "paper/") {
				expectThePapersSettings(t, p, p.runSettings(m, nil, variant{}))
			}
		}
	}
	want := map[string]int{
		"paper/table1-ner": 4 * 18 * 5, "paper/table1-pos": 6 * 18 * 5, "paper/table2": 6 * 18 * 5, "paper/table3": 4 * 5 * 25,
		"paper/table4": 20 * 5, "paper/table5": 4 * 5, "paper/table6": 5, "paper/table7": 4 * 6 * 25, "paper/table8": 4 * 20 * 5, "paper/turkish": 4 * 5,
		"small/ner": 16 + 2*5, "small/ner-ablations": 5, "small/ner-sizes": 6, "small/ner-headline": 2 * 2 * 3, "small/pos": 5 + 2*5, "small/dep": 5 + 2*5,
		"claims/ner": 5 * 3, "claims/pos": 5 * 3, "claims/dep": 5 * 3, "claims/ner-departures": 2 * 3, "claims/pos-departures": 2 * 3, "claims/dep-departures": 2 * 3,
		"suite/ner": 3 * 2 * 3, "suite/pos": 2 * 3, "suite/dep": 2 * 2 * 3, "suite/sparse": 2 * 3, "suite/unlike": 2 * 3, "suite/small-student": 3,
	}
	if diff := cmp.Diff(want, places); diff != "" {
		t.Error(diff)
	}
}

func expectThePapersSettings(t *testing.T, p *plan, job settings.All) {
	const mBERT = "google-bert/bert-base-multilingual-cased"
	source := p.sourceSettings(p.sources[0])
	if job.Encoder != mBERT || source.Encoder != mBERT || job.Precision != graphs.FP32 || source.Precision != graphs.FP32 || job.Decode != task.Argmax || job.Start != settings.StartEncoder ||
		job.MultiView.AggregatorWarmup != 0 || job.MultiView.RefineSteps != 0 || len(p.labels) == 0 && !p.allLabels ||
		p.selectOnDev || p.tuning != nil && p.tuning.language.name != "en" {
		t.Errorf("%s departs from the paper: %+v", p.at.file, job)
	}
}

func TestAllOfAPlansMistakesAreReportedWithTheirLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.yaml")
	check(t, os.WriteFile(path, []byte(`task: ner
seed: 3
seeds: [1, 1, -2]
labeled: [2.5]
samples: 4
languages:
  a: {train: {path: a.txt, encodng: latin1}, test: $POLYVIEW_UNSET/a.txt}
  b: {model: m}
  b: {}
targets: [a, c]
settings: {mu: 3, epochs: 0, lr: fast, consensus: kld, head-lr: .nan}
source-training: {settings: {mu: 0.1}}
methods: [sub, sup, umm, sub]
tuning: {language: a, stages: [{grid: {}}]}
variants: {"a\tb": {}}
`), 0o644))
	_, err := readPlan(path)
	expectAll(t, err.Error(), `p.yaml:2: unknown key "seed" in a plan; use extends,`, "p.yaml:3: seeds lists 1 twice", "p.yaml:3: an item of seeds must be a whole number",
		"p.yaml:4: an item of labeled, unless it is all, must be a whole", "p.yaml:5: samples must be a list", `p.yaml:7: unknown key "encodng" in train`,
		"p.yaml:7: the environment variable POLYVIEW_UNSET", `p.yaml:9: "b" is given twice`, `p.yaml:10: "c" is not among the languages; use a, b`,
		"p.yaml:11: mu must be from 0 to 0.99", "p.yaml:11: epochs must be above 0", "p.yaml:11: lr must be a number", "p.yaml:11: consensus must be one of",
		"p.yaml:11: head-lr must be", `p.yaml:12: unknown key "mu"`, `not "sup"`, "p.yaml:13: sub is listed twice", "p.yaml:13: umm needs each source's sentences; give b a train file",
		"p.yaml:14: a stage needs a grid", "p.yaml:14: a needs a dev file", "p.yaml:15: a key must be one line")
}

func TestAPlanTakesEveryRowThatAffectsAResult(t *testing.T) {
	known := settingReaders[settings.All](func(value) {})
	for _, row := range settings.Of(&settings.All{}) {
		if row.Affects != "" && row.Name != "seed" && known[row.Name] == nil {
			t.Errorf("a plan can't set %s", row.Name)
		}
	}
}

func TestAFileThatIsNoPlan(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.yaml")
	for content, want := range map[string]string{
		"":                          "is empty",
		"- a":                       "p.yaml:1: a plan must be a mapping",
		"task: [":                   "is not valid YAML",
		"task: ner\n---\ntask: pos": "several YAML documents",
		"extends: p.yaml":           "in a circle",
		"extends: gone.yaml":        "p.yaml:1: can't read the plan",
		"methods: &m [*m]":          "an item of methods must be one of",
		"{task: pos, methods: [finetune], labeled: [0], languages: {a: {train: a, test: b}}}": "finetune, 0 labelled, all unlabelled can't run: the method needs labeled",
	} {
		check(t, os.WriteFile(path, []byte(content), 0o644))
		if _, err := readPlan(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestPathsAreRelativeToTheFileThatHasThem(t *testing.T) {
	dir := t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "base", "encoder"), 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "base", "b.yaml"), []byte(`{task: pos, methods: [sub], settings: {encoder: encoder, mu: 0.3, epochs: 2, start: encoder, shared-attention: yes},
  languages: {a: {train: {path: a.tsv, columns: [2, 3]}, test: /t.txt}, b: {model: owner/name}}}`), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "p.yaml"), []byte("settings: {epochs: 4}\nextends: base/b.yaml"), 0o644))
	p, err := readPlan(filepath.Join(dir, "p.yaml"))
	check(t, err)
	job, a := p.runSettings(p.methods[0], nil, variant{}), p.languages[0]
	got := []any{p.title, job.Start, job.SharedAttention, job.Encoder, job.MultiView.Mu, job.Settings.Epochs, a.train.Path, a.train.Columns, a.test.Path, p.languages[1].model}
	if diff := cmp.Diff([]any{"p", "encoder", true, dir + "/base/encoder", 0.3, 4, dir + "/base/a.tsv", "2,3", "/t.txt", "owner/name"}, got); diff != "" {
		t.Error(diff)
	}
}
