package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// study is a plan with the content of all that it names, on one machine.
type study struct {
	*plan
	host    host.Host
	corpora map[*language]*corpora
	origins map[originNames]origin
	models  map[*language]*source
}

// load reads a plan, its corpora and its models, and reports every problem that it finds.
func load(ctx context.Context, path string, h host.Host) (*study, error) {
	p, err := readPlan(path)
	s := &study{plan: p, host: h, corpora: map[*language]*corpora{}, origins: map[originNames]origin{}, models: map[*language]*source{}}
	if p == nil || !slices.Contains(tasks, p.task) {
		return s, err
	}
	for _, l := range slices.Concat(p.learners(), p.sources) {
		if ctx.Err() != nil {
			return s, ctx.Err()
		}
		if s.corpora[l] == nil {
			s.corpora[l] = s.readCorpora(l)
		}
	}
	if p.at.problems.err() == nil {
		s.checkSizes()
		s.checkHeldOut()
	}
	s.openModels(ctx)
	return s, cmp.Or(ctx.Err(), p.at.problems.err())
}

func (s *study) readCorpora(l *language) *corpora {
	train, dev := s.readLabeled(l.train), s.readLabeled(l.dev).Sentences
	if len(s.labels) > 0 && slices.Contains(s.learners(), l) {
		s.checkDeclared(l.train, train)
	}
	c := &corpora{train: train.Sentences, labels: dataset.Tags(train.Sentences), drawn: map[split]text{}}
	const tooFew = "%s has %d sentences in its %s file, too few for dev-sentences: %d; ask for fewer"
	switch wanted := l.devSentences; {
	case wanted == 0:
	case l.dev.at.given():
		l.at.require(len(dev) == 0 || wanted <= len(dev), tooFew, l.name, len(dev), "dev", wanted)
		dev = dev[:min(wanted, len(dev))]
	default:
		l.at.require(len(c.train) == 0 || wanted < len(c.train), tooFew, l.name, len(c.train), "train", wanted)
		kept := max(len(c.train)-wanted, 0)
		c.train, dev = c.train[:kept], c.train[kept:]
	}
	c.dev, c.test = newText(dev), newText(s.readLabeled(l.test).Sentences)

	if raw := l.unlabeled; raw.Path != "" {
		raw.Splitting = corpus.LearnSplitting(c.train)
		read, err := corpus.ReadWords(raw.File)
		if raw.at.require(err == nil, "%v", err) {
			c.unlabeled = read.Sentences
		}
	}
	return c
}

// readLabeled returns an empty corpus for a file that is not named, or can't be read.
func (s *study) readLabeled(f file) *corpus.Corpus {
	if f.Path == "" {
		return &corpus.Corpus{}
	}
	read, err := corpus.ReadLabeled(f.File, s.task)
	if !f.at.require(err == nil, "%v", err) {
		return &corpus.Corpus{}
	}
	f.at.require(s.task != corpus.UD || read.Sentences[0].Heads != nil, "%s has no trees, which a plan for ud compares by; use the task pos", f.Name())
	return read
}

// checkDeclared looks at the whole corpus, since any of its sentences may be drawn.
func (s *study) checkDeclared(f file, train *corpus.Corpus) {
	allowed := s.labels
	switch mainTask(s.task) {
	case corpus.NER:
		allowed = labels.Target(s.task, s.labels)
	case corpus.Dep:
		allowed = labels.WithRoot(s.labels)
	default:
	}
	for index, sentence := range train.Sentences {
		if word := slices.IndexFunc(sentence.Tags, func(tag string) bool { return !slices.Contains(allowed, tag) }); word >= 0 {
			f.at.require(false, "%s: the tag %s is not in the plan's labels; add it there, or write \"labels: all\"", train.Place(index, word), sentence.Tags[word])
			return
		}
	}
}

func (s *study) checkSizes() {
	for _, m := range s.methods {
		if !m.name.Trains() {
			continue
		}
		for _, point := range s.points(m) {
			for _, target := range s.targets {
				s.checkSize(target, point)
			}
		}
		if s.tuning != nil {
			s.checkSize(s.tuning.language, s.tuningPoint(m))
		}
	}
	for _, l := range s.sources {
		wanted, has := s.sourceSize(l), len(s.corpora[l].train)
		l.at.require(has == 0 || int(wanted) <= has, "%s has %d training sentences, and its source is to have %d; ask for fewer, or all", l.name, has, wanted)
	}
}

func (s *study) checkSize(l *language, at point) {
	c := s.corpora[l]
	if !l.at.require(len(c.train) >= int(at.labeled) && (at.labeled == 0 || len(c.train) > 0),
		"%s has %d training sentences, too few for labeled: %v; give it a larger train file, or ask for fewer", l.name, len(c.train), at.labeled) {
		return
	}
	left := len(c.unlabeled)
	if left == 0 && at.labeled != all {
		left = len(c.train) - int(at.labeled)
	}
	read := at.method.name.Method().ReadsUnlabeled(s.runSettings(at.method, nil, at.variant).MultiView)
	l.at.require(left >= int(at.unlabeled) || !read,
		"%s has %d sentences beside the %v labelled ones, too few for unlabeled: %v; ask for fewer or all, or give it an unlabeled file", l.name, left, at.labeled, at.unlabeled)
}

// checkHeldOut refuses to choose anything on a test set that is given as a development set.
func (s *study) checkHeldOut() {
	for _, l := range s.learners() {
		if !s.selectOnDev && (s.tuning == nil || l != s.tuning.language) {
			continue
		}
		dev := s.corpora[l].dev
		for _, target := range s.targets {
			test := s.corpora[target].test.sentences
			start := newText(test[:min(len(dev.sentences), len(test))])
			l.at.require(dev.digest == "" || start.digest != dev.digest,
				"the development set of %s is the test set of %s, on which nothing may be chosen; give another", l.name, target.name)
		}
	}
}
