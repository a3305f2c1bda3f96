package experiment

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/orchestrator/recipe"
)

// check finds the targets and sources, and what the plan's parts ask of each other in vain.
func (p *plan) check() {
	if !p.at.isMapping() {
		return
	}
	p.at.require(p.task != "", "the plan needs a task: ner, pos, dep or ud")
	p.at.require(len(p.methods) > 0, "the plan needs methods, as in \"methods: [sub, soft-avg]\"")
	p.at.require(p.scoreOn != "dev" || !p.selectOnDev, "select-on-dev would choose on the very sentences that score-on: dev scores; remove one")
	if !p.at.require(len(p.languages) > 0, "the plan needs languages, each with its files or its model") {
		return
	}
	p.targets = p.named(p.targetNames, p.canScore)
	p.sources = p.named(p.sourceNames, (*language).canBeSource)
	p.at.require(len(p.targets)+len(p.targetNames) > 0, "no language has a %s file, so there is no target; give one", p.scoreOn)
	for _, target := range p.targets {
		target.at.require(p.canScore(target), "the target %s needs a %s file", target.name, p.scoreOn)
		target.at.require(target.hasDev() || !p.selectOnDev, "the target %s needs a dev file or dev-sentences for select-on-dev", target.name)
	}
	p.checkTuning()
	if learners := p.learners(); len(learners) == 1 { // which is then nobody's source
		p.sources = p.sourcesFor(learners[0])
	}
	p.checkSources()
	if p.at.problems.err() == nil {
		p.checkCombinations()
	}
}

func (l *language) canBeSource() bool { return l.model != "" || l.train.at.given() }

// named returns the languages of those names, or without any, all that are fit.
func (p *plan) named(names []value, fit func(*language) bool) (found []*language) {
	if len(names) == 0 {
		return where(p.languages, fit)
	}
	known := keysOf(p.languages, func(l *language) string { return l.name })
	for _, name := range names {
		at := slices.Index(known, name.text())
		if name.require(at >= 0, "%q is not among the languages; use %s", name.node.Value, strings.Join(known, ", ")) &&
			name.require(!slices.Contains(found, p.languages[at]), "%s is listed twice; keep one", known[at]) {
			found = append(found, p.languages[at])
		}
	}
	return found
}

func (p *plan) checkTuning() {
	t := p.tuning
	if t == nil {
		return
	}
	for _, l := range p.named([]value{t.languageName}, nil) {
		t.language = l
		t.languageName.require(l.hasDev(), "%s needs a dev file or dev-sentences to tune on; a test set is never used for that", l.name)
	}
}

func (p *plan) checkSources() {
	for _, source := range p.sources {
		source.at.require(source.canBeSource(), "the source %s needs a train file or a model", source.name)
		source.at.require(source.model == "" || len(source.training.settings) == 0, "%s has a model, so its source-training settings would do nothing; remove one", source.name)
	}
	for _, m := range p.methods {
		if !m.name.NeedsSources() && !m.name.NeedsSourceData() {
			continue
		}
		for _, target := range p.learners() {
			sources := p.sourcesFor(target)
			target.at.require(len(sources) > 0, "%s has no source; add another language with a train file or a model", target.name)
			for _, source := range sources {
				m.at.require(source.train.at.given() || !m.name.NeedsSourceData(), "%s needs each source's sentences; give %s a train file", m.name, source.name)
			}
		}
	}
}

// checkCombinations finds settings that are each right, and wrong for a method or a size.
func (p *plan) checkCombinations() {
	for _, m := range p.methods {
		for _, point := range p.points(m) {
			// checkSources has looked at the sources and their corpora.
			inputs := recipe.Inputs{Sources: 1, SourceData: 1, Labeled: point.labeled != 0, Unlabeled: point.unlabeled != 0}
			lacking := m.name.Method().Lacks(inputs, p.runSettings(m, nil, point.variant).MultiView, func(name string) string { return name })
			m.at.require(len(lacking) == 0, "%s can't run: the method needs %s; give it other sizes or settings",
				point.condition().describe(true, true), strings.Join(lacking, " and "))
		}
	}
}
