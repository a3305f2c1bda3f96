package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

const deskPlan = `
task: ner
languages:
  a: {train: unlabeled.txt, dev: dev.txt, test: test.txt}
  b: {train: labeled.txt}
  c: {train: dev.txt}
  d: {model: first}
source-training: {settings: {epochs: 6}}
settings: {encoder: encoder, epochs: 2, refine-steps: 5, lr: 3e-3}
unlabeled: [160]
methods: [dt-mean, {name: sub, seeds: [1, 2, 3]}, soft-avg]
tuning: {language: a, stages: [{grid: {mu: [0.1, 0.5]}, methods: [sub]}]}
`

func TestAKilledExperimentAndTwoShardsGiveTheTablesOfAnUnbrokenOne(t *testing.T) {
	d := newDesk(t)
	d.write("plan.yaml", deskPlan)
	d.writeCorpus("test.txt", 100)
	experiment := func(out string, more ...string) *process {
		return d.start("", slices.Concat([]string{"experiment", "plan.yaml", "--threads", "1", "--out", out}, more)...)
	}
	experiment("unbroken").expect(0, "run 5 of 5")

	// Once in the second source's training, once as soft labels are made, and once in a run.
	for _, moment := range []string{"training the source c", "soft labels of the source c", "run 3 of 5"} {
		p := experiment("killed")
		reached := func() bool {
			_, since, found := strings.Cut(p.said(), moment)
			return found && (strings.Contains(since, "training in") || strings.Contains(since, "input "))
		}
		if !p.await(reached) {
			t.Fatalf("it never came to %q:\n%s", moment, p.said())
		}
		d.check(p.Process.Kill())
		<-p.ended
	}
	last := experiment("killed")
	if last.expect(0, "the tables"); strings.Contains(last.said(), "training the source") || strings.Contains(last.said(), "of 5") {
		t.Errorf("finished work was repeated:\n%s", last.said())
	}

	one, two := experiment("shards", "--shard", "1/2"), experiment("shards", "--shard", "2/2")
	one.expect(0, "")
	two.expect(0, "")
	if said := "\n" + one.said() + "\n" + two.said(); strings.Count(said, "\ntraining the source") != 2 || strings.Count(said, "\nrun ") != 2+5 {
		t.Errorf("work was repeated:%s", said)
	}

	for _, out := range []string{"killed", "shards"} {
		for _, file := range []string{"results.txt", "results.md", "results.tex", "results.csv", "results.json", "report.html"} {
			if got, want := d.read(out+"/"+file), d.read("unbroken/"+file); len(want) == 0 || !bytes.Equal(got, want) {
				t.Errorf("%s/%s is\n%s\nand unbroken\n%s", out, file, got, want)
			}
		}
	}
}
