package experiment

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

const (
	// deepestExtends stops plans that extend each other.
	deepestExtends = 8
	// mostCandidates stops a grid that could never be run before it fills the memory.
	mostCandidates = 10_000
)

// readPlan opens no corpus and no model. It returns a plan, with what it could understand, unless the file can't be read.
func readPlan(path string) (*plan, error) {
	root, err := readYAML(path, &problems{})
	if err != nil {
		return nil, err
	}
	p := &plan{
		at: root, scoreOn: "test", variants: []variant{{}}, sourceTraining: sourceTraining{sentences: new(all), seed: new(uint64(1))},
		axes: axes{seeds: []uint64{1}, samples: []uint64{1}, labeled: []size{50}, unlabeled: []size{all}},
	}
	p.read(root, 0)
	p.check()
	return p, root.problems.err()
}

func (p *plan) read(root value, depth int) {
	root.entries(func(_, v value) { // the base comes first, wherever the file names it
		if v.key == "extends" && v.require(depth < deepestExtends, "the plans extend each other in a circle; remove one extends") {
			base, err := readYAML(v.path(), v.problems)
			if v.require(err == nil, "%v", err) {
				p.read(base, depth+1)
			}
		}
	})
	p.title = strings.TrimSuffix(filepath.Base(root.file), filepath.Ext(root.file))
	root.fields(p.axes.with(readers{
		"extends":         func(value) {},
		"title":           func(v value) { p.title = v.text() },
		"task":            func(v value) { p.task = choose(v, tasks...) },
		"labels":          p.readLabels,
		"score-on":        func(v value) { p.scoreOn = choose(v, "test", "dev") },
		"select-on-dev":   func(v value) { p.selectOnDev = v.truth() },
		"languages":       p.readLanguages,
		"targets":         func(v value) { p.targetNames = v.items() },
		"sources":         func(v value) { p.sourceNames = v.items() },
		"source-training": p.sourceTraining.read,
		"settings":        func(v value) { p.settings = append(p.settings, readChanges[settings.All](v)...) },
		"methods":         p.readMethods,
		"variants":        p.readVariants,
		"tuning":          p.readTuning,
	}))
}

func choose[S ~string](v value, allowed ...S) S {
	err := settings.OneOf(S(v.node.Value), allowed...)
	v.require(err == nil, "%s %v", v.key, err)
	return S(v.node.Value)
}

func readMethodName(v value) recipe.Name { return choose(v, recipe.All()...) }

func readSize(v value) size {
	if v.is("all") {
		return all
	}
	v.key += ", unless it is all,"
	return size(whole[int](v))
}

// with adds the keys of the axes to others.
func (a *axes) with(others readers) readers {
	others["seeds"] = func(v value) { a.seeds = distinct(v, whole[uint64]) }
	others["samples"] = func(v value) { a.samples = distinct(v, whole[uint64]) }
	others["labeled"] = func(v value) { a.labeled = distinct(v, readSize) }
	others["unlabeled"] = func(v value) { a.unlabeled = distinct(v, readSize) }
	return others
}

func (p *plan) readLabels(v value) {
	p.labels, p.allLabels = nil, v.is("all")
	if !p.allLabels {
		p.labels = distinct(v, value.text)
	}
}

func (p *plan) readLanguages(languages value) {
	p.languages = nil
	languages.entries(func(key, entry value) {
		l := &language{at: key, name: key.text()}
		key.require(l.name != MeanOfTargets, "%q names the tables' last column; call the language something else", l.name)
		entry.fields(readers{
			"train": l.train.read, "dev": l.dev.read, "test": l.test.read, "unlabeled": l.unlabeled.read,
			"model":           func(v value) { l.model = v.model() },
			"source-training": l.training.read,
			"dev-sentences": func(v value) {
				l.devSentences = whole[int](v)
				v.require(!v.is("0"), "dev-sentences must be above 0; leave it out for the whole dev file")
			},
			"label-map": func(v value) {
				l.labelMap = map[string]string{}
				v.entries(func(label, name value) { l.labelMap[label.text()] = name.text() })
			},
		})
		key.require(l.devSentences == 0 || l.dev.at.given() || l.train.at.given(), "%s needs a dev or train file for its dev-sentences", l.name)
		p.languages = append(p.languages, l)
	})
}

func (f *file) read(v value) {
	f.at = v
	if !v.isMapping() {
		f.Path = v.path()
		return
	}
	hasPath := false
	v.fields(readers{
		"path":      func(v value) { f.Path, hasPath = v.path(), true },
		"encoding":  func(v value) { f.Encoding = v.text() },
		"format":    func(v value) { f.Format = v.text() },
		"columns":   func(v value) { f.Columns = commaList(v) },
		"tag-names": func(v value) { f.TagNames = commaList(v) },
	})
	v.require(hasPath, "%s needs a path", v.key)
}

// commaList takes a list, or a text as the command line has it.
func commaList(v value) string {
	if len(v.node.Content) == 0 {
		return v.text()
	}
	return strings.Join(distinct(v, value.text), ",")
}

func (s *sourceTraining) read(v value) {
	v.fields(readers{
		"sentences": func(v value) {
			s.sentences = new(readSize(v))
			v.require(!v.is("0"), "a source needs sentences to train on; give a number above 0, or all")
		},
		"seed":     func(v value) { s.seed = new(whole[uint64](v)) },
		"settings": func(v value) { s.settings = append(s.settings, readChanges[settings.Learning](v)...) },
	})
}

func (p *plan) readMethods(methods value) {
	p.methods = nil
	for _, item := range methods.items() {
		m := planned{at: item}
		if item.isMapping() {
			item.fields(m.axes.with(readers{
				"name":     func(v value) { m.name = readMethodName(v) },
				"settings": func(v value) { m.settings = readChanges[settings.All](v) },
			}))
			item.require(m.name != "", "a method needs a name")
		} else {
			m.name = readMethodName(item)
		}
		item.require(!p.anyMethod(func(name recipe.Name) bool { return name == m.name }), "%s is listed twice; use variants to run it with other settings", m.name)
		p.methods = append(p.methods, m)
	}
}

func (p *plan) readVariants(variants value) {
	p.variants = nil
	variants.entries(func(key, entry value) {
		p.variants = append(p.variants, variant{key.text(), readChanges[settings.All](entry)})
	})
	variants.require(len(p.variants) > 0 || !variants.isMapping(), "variants is empty; name one, as in \"full model: {}\", or remove the key")
}

func (p *plan) readTuning(v value) {
	p.tuning = nil
	if v.is("none") {
		return
	}
	t := &tuning{}
	v.fields(t.axes.with(readers{
		"language": func(v value) { t.languageName = v },
		"stages": func(v value) {
			for _, item := range v.items() {
				t.stages = append(t.stages, readStage(item))
			}
		},
	}))
	v.require(len(t.axes.labeled) <= 1 && len(t.axes.unlabeled) <= 1, "tuning takes one labeled size and one unlabeled size")
	if v.require(t.languageName.given() && len(t.stages) > 0, "tuning needs a language and stages") {
		p.tuning = t
	}
}

func readStage(item value) stage {
	s, varied := stage{candidates: []changes{nil}}, false
	item.fields(readers{
		"methods": func(v value) { s.methods = distinct(v, readMethodName) },
		"grid": func(grid value) {
			varied = len(grid.node.Content) > 0
			grid.fields(settingReaders[settings.All](func(v value) {
				var options changes
				for _, option := range v.items() {
					options = append(options, readChange(v.child(v.key, option.node)))
				}
				if v.require(len(s.candidates)*len(options) <= mostCandidates, "the grid has over %d combinations; divide it into stages", mostCandidates) {
					s.candidates = combine(s.candidates, options)
				}
			}))
		},
	})
	item.require(varied, "a stage needs a grid, as in \"grid: {mu: [0.1, 0.5]}\"")
	return s
}

func combine(candidates []changes, options changes) (combined []changes) {
	for _, candidate := range candidates {
		for _, option := range options {
			combined = append(combined, append(slices.Clone(candidate), option))
		}
	}
	return combined
}
