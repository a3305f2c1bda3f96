package experiment

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// point is a row of the tables: a place in the grid but for its target, sample and seed.
type point struct {
	method             planned
	variant            variant
	labeled, unlabeled size
}

func (p point) condition() Condition {
	return Condition{Method: p.method.name, Variant: p.variant.name, Labeled: p.labeled.String(), Unlabeled: p.unlabeled.String()}
}

func (p *plan) points(m planned) (points []point) {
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

func (p *plan) changesFor(m planned, tuned changes, v variant) changes {
	return slices.Concat(p.settings, m.settings, tuned, v.settings)
}

func (p *plan) runSettings(m planned, tuned changes, v variant) settings.All {
	return p.changesFor(m, tuned, v).applyTo(settings.Defaults())
}

// run is one job of an experiment. Several places in the grid may have the same key.
type run struct {
	Condition
	target       *language
	sample, seed uint64
	// tuning is set for a run of the search, which is scored on a development set.
	tuning bool

	changes                         changes
	given                           settings.All
	labels                          []string
	sources                         []*source
	labeled, unlabeled, dev, scored text
	identity                        identity
	key                             string
}

func (r *run) String() string {
	name := fmt.Sprintf("%s: %s, sample %d, seed %d", r.target.name, r.describe(true, true), r.sample, r.seed)
	if r.tuning {
		return "tuning on " + name
	}
	return name
}

// grid lists the runs behind the tables.
func (s *study) grid(tuned map[recipe.Name]changes) (runs []*run) {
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
func (s *study) repeat(target *language, at point, tuned changes, over axes, tuning bool) (runs []*run) {
	for _, sample := range over.samples {
		for _, seed := range over.seeds {
			r := &run{Condition: at.condition(), target: target, sample: sample, seed: seed, tuning: tuning}
			r.changes = s.changesFor(at.method, tuned, at.variant)
			r.given = r.changes.applyTo(settings.Defaults())
			r.given.Settings.Seed = seed
			s.giveData(r, at)
			r.identity = s.identify(r)
			r.key = r.identity.key()
			runs = append(runs, r)
		}
	}
	return runs
}

// giveData gives a run no more than its method reads, so that runs which differ in nothing else are one.
func (s *study) giveData(r *run, at point) {
	c := s.corpora[r.target]
	r.labels, r.scored = s.labels, c.test
	if s.allLabels {
		r.labels = c.labels
	}
	if r.Method.Trains() || len(r.labels) == 0 {
		r.labeled = c.labeledSample(at.labeled, r.sample)
	}
	if r.Method.Method().ReadsUnlabeled(r.given.MultiView) {
		r.unlabeled = c.unlabeledSample(r.mostUnlabeled(at.unlabeled), at.labeled, r.sample)
	}
	if r.tuning || s.scoreOn == "dev" {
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

// mostUnlabeled obeys a plan's own max-unlabeled, since a job samples no sentences that it gets in memory.
func (r *run) mostUnlabeled(wanted size) size {
	most := size(r.given.MaxUnlabeled)
	if len(r.changes.named("max-unlabeled")) > 0 && most > 0 && (wanted == all || wanted > most) {
		return most
	}
	return wanted
}

func unique(runs []*run) []*run { return firstOfEach(runs, func(r *run) string { return r.key }) }

// share deals the runs out in turn, so that each shard gets its part of the slow methods.
func share(runs []*run, shard orchestrator.Shard) (own []*run) {
	for i, r := range unique(runs) {
		if shard.Count == 0 || (i+1)%shard.Count == shard.Index%shard.Count {
			own = append(own, r)
		}
	}
	return own
}
