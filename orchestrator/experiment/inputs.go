package experiment

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
)

// study is a plan with the content of all that it names.
type study struct {
	*plan
	corpora map[*language]*corpora
	// encoders has each one's fingerprint, by name.
	encoders map[string]string
	models   map[*language]*source
}

// load reads a plan, its corpora and its models, and reports every problem that it finds.
// It fetches no model for a plan that has already failed.
func load(ctx context.Context, path string, options orchestrator.Options) (*study, error) {
	p, err := readPlan(path)
	if p == nil {
		return nil, err
	}
	s := &study{plan: p, corpora: map[*language]*corpora{}, encoders: map[string]string{}, models: map[*language]*source{}}
	if _, unknown := corpus.ParseTask(string(p.task)); unknown != nil {
		return nil, err
	}
	for _, l := range slices.Concat(p.learners(), p.sources) {
		if s.corpora[l] == nil && ctx.Err() == nil {
			s.corpora[l] = s.readCorpora(l)
		}
	}
	if ctx.Err() == nil && p.at.problems.err() == nil {
		s.checkSizes()
		s.checkHeldOut()
	}
	if ctx.Err() == nil {
		s.openModels(ctx, options)
	}
	return s, cmp.Or(ctx.Err(), p.at.problems.err())
}

func (s *study) readCorpora(l *language) *corpora {
	c := &corpora{drawn: map[split]*text{}}
	if train := s.readLabeled(l.train); train != nil {
		c.train, c.labels = train.Sentences, slices.Compact(slices.Sorted(slices.Values(slices.Concat(train.Tags()...))))
		if len(s.labels) > 0 && slices.Contains(s.learners(), l) {
			s.checkDeclared(l.train, train)
		}
	}
	if dev := s.readLabeled(l.dev); dev != nil {
		c.dev = newText(dev.Sentences)
	}
	if test := s.readLabeled(l.test); test != nil {
		c.test = newText(test.Sentences)
	}
	if raw := l.unlabeled; raw.Path != "" {
		raw.Splitting = corpus.LearnSplitting(c.train)
		if read, err := corpus.ReadWords(raw.File); raw.at.require(err == nil, "%v", err) {
			c.unlabeled = read.Sentences
		}
	}
	return c
}

func (s *study) readLabeled(f file) *corpus.Corpus {
	if f.Path == "" {
		return nil
	}
	read, err := corpus.ReadLabeled(f.File, s.task)
	if !f.at.require(err == nil, "%v", err) {
		return nil
	}
	return read
}

// checkDeclared looks at the whole corpus, since any of its sentences may be drawn.
func (s *study) checkDeclared(f file, train *corpus.Corpus) {
	allowed := s.labels
	switch s.task {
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
		wanted, has := s.trainingOf(l).sentences, len(s.corpora[l].train)
		l.at.require(has == 0 || int(*wanted) <= has, "%s has %d training sentences, and its source is to have %d; ask for fewer, or all", l.name, has, *wanted)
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
	l.at.require(left >= int(at.unlabeled) || !readsUnlabeled(at.method.name),
		"%s has %d sentences beside the %v labelled ones, too few for unlabeled: %v; ask for fewer or all, or give it an unlabeled file", l.name, left, at.labeled, at.unlabeled)
}

// checkHeldOut refuses to choose anything on a test set that is given as a development set.
func (s *study) checkHeldOut() {
	for _, l := range s.learners() {
		if dev := s.corpora[l].dev; dev != nil && (s.selectOnDev || s.tuning != nil && l == s.tuning.language) {
			for _, target := range s.targets {
				test := s.corpora[target].test
				l.dev.at.require(test == nil || test.digest != dev.digest, "this is the test set of %s, on which nothing may be chosen; give a development set", target.name)
			}
		}
	}
}

// openModels takes the fingerprints that tell a changed model from the one of an earlier run.
func (s *study) openModels(ctx context.Context, options orchestrator.Options) {
	open := func(at value, name string, fingerprint func(*checkpoint.Checkpoint) (string, error)) string {
		if name == "" || !exists(name) && s.at.problems.err() != nil {
			return ""
		}
		model, err := checkpoint.Open(ctx, name, func(file string, done, total int64) {
			if options.Progress != nil {
				options.Progress(orchestrator.Progress{Stage: "downloading " + name + "/" + file, Unit: "bytes", Done: done, Total: total})
			}
		})
		var found string
		if err == nil {
			found, err = fingerprint(model)
		}
		at.require(err == nil, "%v", err)
		return found
	}
	openEncoder := func(at value, job orchestrator.Transfer) {
		if _, found := s.encoders[job.Encoder]; !found {
			s.encoders[job.Encoder] = open(at, job.Encoder, encoderFingerprint)
		}
	}

	for _, l := range s.sources {
		var fingerprint string
		switch needed := s.anyMethod(orchestrator.Method.NeedsSources); {
		case needed && l.model != "":
			fingerprint = open(l.at, l.model, func(model *checkpoint.Checkpoint) (string, error) {
				l.at.require(model.Head == task.HeadFor(s.task), "%s is not a model for the task %s; use one that is", l.model, s.task)
				return taggerFingerprint(model)
			})
		case needed:
			openEncoder(l.at, s.sourceJob(l))
		}
		s.models[l] = s.newSource(l, fingerprint)
	}
	for _, m := range s.methods {
		if !m.name.Trains() {
			continue
		}
		for _, v := range s.variants {
			openEncoder(m.at, s.job(m, nil, v))
		}
		for _, stage := range s.stagesOf(m) {
			for _, candidate := range stage.candidates {
				openEncoder(s.tuning.at, s.job(m, candidate, variant{}))
			}
		}
	}
}

func encoderFingerprint(model *checkpoint.Checkpoint) (string, error) {
	if err := model.CheckEncoder(); err != nil {
		return "", err
	}
	return model.EncoderFingerprint()
}

// taggerFingerprint covers the labels' names too, which the weights don't tell.
func taggerFingerprint(model *checkpoint.Checkpoint) (string, error) {
	if err := model.CheckTagger(); err != nil {
		return "", err
	}
	weights, err := model.Fingerprint()
	return recipe{"weights": weights, "labels": model.Labels}.key(), err
}
