package experiment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
)

// recipe is all that decides a result, by content and not by name. Work is found again by its key.
// What is added later must be left out while it has its default, or finished runs would be repeated.
type recipe map[string]any

func (r recipe) key() string {
	content, _ := json.Marshal(r) // its numbers have been checked to be finite
	return fmt.Sprintf("%.10x", sha256.Sum256(content))
}

// point is a row of the tables: a place in the grid but for its target, sample and seed.
type point struct {
	method             method
	variant            variant
	labeled, unlabeled size
}

func (p point) condition() Condition {
	return Condition{Method: p.method.name, Variant: p.variant.name, Labeled: p.labeled.String(), Unlabeled: p.unlabeled.String()}
}

func (p *plan) points(m method) (points []point) {
	own := m.axes.or(p.axes)
	for _, labeled := range own.labeled {
		for _, unlabeled := range own.unlabeled {
			for _, v := range p.variants {
				points = append(points, point{m, v, labeled, unlabeled})
			}
		}
	}
	return points
}

// job has a run's settings, and none of its files.
func (p *plan) job(m method, tuned settings, v variant) orchestrator.Transfer {
	job := orchestrator.NewTransfer(p.task)
	job.Method, job.MaxUnlabeled, job.Oracles, job.ScoresOnly = m.name, 0, m.name.IsOracle(), true
	job.Precision, job.Decode = graphs.AutoPrecision, task.Viterbi
	slices.Concat(p.settings, m.settings, tuned, v.settings).apply(&job)
	return job
}

// run is one job of an experiment. Several places in the grid may have the same key.
type run struct {
	Condition
	target       *language
	sample, seed uint64
	// tuning is set for a run of the search, which is scored on a development set.
	tuning bool

	job                             orchestrator.Transfer
	sources                         []*source
	labeled, unlabeled, dev, scored *text
	recipe                          recipe
	key                             string
}

func (r *run) String() string {
	name := fmt.Sprintf("%s: %s, sample %d, seed %d", r.target.name, r.describe(true, true), r.sample, r.seed)
	if r.tuning {
		return "tuning on " + name
	}
	return name
}

func readsUnlabeled(m orchestrator.Method) bool {
	return m.Trains() && m != orchestrator.FinetuneOnly && m != orchestrator.Unified
}

// grid lists the runs behind the tables.
func (s *study) grid(tuned map[orchestrator.Method]settings) (runs []*run) {
	for _, target := range s.targets {
		for _, m := range s.methods {
			for _, at := range s.points(m) {
				runs = append(runs, s.repeat(target, at, tuned[m.name], m.axes.or(s.axes), false)...)
			}
		}
	}
	return runs
}

// repeat returns a run for each sample and seed.
func (s *study) repeat(target *language, at point, tuned settings, over axes, tuning bool) (runs []*run) {
	for _, sample := range over.samples {
		for _, seed := range over.seeds {
			r := &run{Condition: at.condition(), target: target, sample: sample, seed: seed, tuning: tuning, job: s.job(at.method, tuned, at.variant)}
			r.job.Settings.Seed = seed
			s.giveData(r, at)
			r.recipe = s.recipeOf(r)
			r.key = r.recipe.key()
			runs = append(runs, r)
		}
	}
	return runs
}

// giveData gives a run no more than its method reads, so that runs which differ in nothing else are one.
func (s *study) giveData(r *run, at point) {
	c := s.corpora[r.target]
	if r.job.Labels = s.labels; s.allLabels {
		r.job.Labels = c.labels
	}
	if r.Method.Trains() || len(r.job.Labels) == 0 {
		r.labeled = c.labeledSample(at.labeled, r.sample)
	}
	if readsUnlabeled(r.Method) {
		r.unlabeled = c.unlabeledSample(at.unlabeled, at.labeled, r.sample)
	}
	if r.scored = c.test; r.tuning || s.scoreOn == "dev" {
		r.scored = c.dev
	} else if s.selectOnDev && r.Method.Trains() {
		r.dev = c.dev
	}
	if r.Method.NeedsSources() || r.Method.NeedsSourceData() {
		for _, l := range s.sourcesFor(r.target) {
			r.sources = append(r.sources, s.models[l])
		}
	}
}

func (s *study) recipeOf(r *run) recipe {
	job := r.job
	made := recipe{
		"task": job.Task, "method": job.Method, "labels": job.Labels, "decode": job.Decode, "precision": job.Precision,
		"labeled": r.labeled, "unlabeled": r.unlabeled, "dev": r.dev, "scored": r.scored,
	}
	if job.Method.Trains() {
		made["encoder"], made["settings"] = s.encoders[job.Encoder], job.Settings
	}
	if job.Method.Trains() && job.Method != orchestrator.FinetuneOnly {
		made["multi_view"], made["shared_attention"] = job.MultiView, job.SharedAttention
	}
	if job.Method == orchestrator.SelfTraining || job.Method == orchestrator.TriTraining {
		made["rounds"] = job.Rounds
	}
	var sources []recipe
	for _, source := range r.sources {
		used := recipe{"label_map": source.labelMap}
		if job.Method.NeedsSources() {
			used["model"] = source.key
		}
		if job.Method.NeedsSourceData() {
			used["sentences"] = source.sentences
		}
		sources = append(sources, used)
	}
	made["sources"] = sources
	return made
}

// unique keeps the first run with each key.
func unique(runs []*run) []*run {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool {
		repeated := seen[r.key]
		seen[r.key] = true
		return repeated
	})
}

// share deals the runs out in turn, so that each shard gets its part of the slow methods.
func share(runs []*run, shard orchestrator.Shard) (own []*run) {
	for i, r := range unique(runs) {
		if shard.Count == 0 || (i+1)%shard.Count == shard.Index%shard.Count {
			own = append(own, r)
		}
	}
	return own
}
