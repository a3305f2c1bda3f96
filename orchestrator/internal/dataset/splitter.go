package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// sampleWords is how much raw text the rules learn from, which bounds the time and memory of that.
const sampleWords = 300_000

// Splitter is what a user says about how raw text is split.
type Splitter struct {
	// SplitLike, if its Path is set, has words that show how to split. Otherwise the labelled sentences do.
	SplitLike corpus.File
	// KeepWhole has words that must never be split, such as 'n or m.a.w.
	KeepWhole []string
}

// Rules returns those that follow from the user's words and from what is known already, which may be nil.
// No raw text has a say in them.
func (s Splitter) Rules(known *corpus.Splitting) (*corpus.Splitting, error) {
	switch {
	case s.SplitLike.Path != "":
		learner, err := s.learner()
		if err != nil {
			return nil, err
		}
		return learner.Learn(nil)
	case len(s.KeepWhole) > 0:
		return known.Keeping(s.KeepWhole...)
	}
	return known, nil
}

func (s Splitter) learner() (*corpus.SplitLearner, error) {
	learner := &corpus.SplitLearner{KeepWhole: slices.Clone(s.KeepWhole)}
	if s.SplitLike.Path == "" {
		return learner, nil
	}
	like, err := corpus.ReadWords(s.SplitLike)
	if err != nil {
		return nil, err
	}
	learner.Like = like.Sentences
	return learner, nil
}

// splitText is files that have been checked, with the rules that split their raw text.
type splitText struct {
	streams []*corpus.Stream
	learner *corpus.SplitLearner
	rules   *corpus.Splitting
}

// OpenText checks a file of any size. Its raw text is split as the text itself and the user's words show.
func OpenText(ctx context.Context, file corpus.File, splitter Splitter) (*corpus.Stream, error) {
	text, err := Reader{Unlabeled: []corpus.File{file}, Splitter: splitter, KeepApostrophes: true}.open(ctx, nil)
	if err != nil {
		return nil, errors.Join(err, text.close())
	}
	return text.streams[0], nil
}

// open reports every file that is wrong. The caller closes the result, even beside an error.
func (r Reader) open(ctx context.Context, labeled []corpus.Sentence) (t splitText, problems error) {
	var err error
	if t.learner, err = r.Splitter.learner(); err != nil {
		return t, err
	}
	t.learner.AsReleased = r.SplitsAsReleased
	if t.rules, err = t.learner.Learn(labeled); err != nil {
		return t, err
	}
	var raw []*corpus.Stream // that have no rules of their own
	for _, file := range r.Unlabeled {
		hasOwn := file.Splitting != nil
		file.Splitting = cmp.Or(file.Splitting, t.rules)
		stream, err := corpus.OpenStreamContext(ctx, file)
		if err != nil {
			problems = errors.Join(problems, err)
			continue
		}
		t.streams = append(t.streams, stream)
		if stream.IsRawText() && !hasOwn {
			raw = append(raw, stream)
		}
	}
	if problems != nil || len(raw) == 0 {
		return t, problems
	}
	err = t.learnFrom(ctx, raw, labeled, r.KeepApostrophes)
	return t, err
}

// learnFrom lets raw text add to the rules, and splits it again.
func (t *splitText) learnFrom(ctx context.Context, raw []*corpus.Stream, labeled []corpus.Sentence, keepApostrophes bool) error {
	var sample []string
	for _, stream := range raw {
		lines, err := stream.SampleText(ctx, sampleWords/len(raw))
		if err != nil {
			return err
		}
		sample = append(sample, lines...)
	}
	t.learner.Read(sample)
	learnt, err := t.learner.Learn(labeled)
	if err != nil {
		return err
	}
	t.rules = learnt
	for _, stream := range raw {
		err := stream.Resplit(ctx, t.rules)
		if err == nil && keepApostrophes {
			err = stream.KeepApostrophes(ctx)
		}
		if err != nil {
			return err
		}
		t.rules = stream.File().Splitting
	}
	// The check must know the apostrophes too.
	isLearnt := func(word string) bool {
		return slices.Contains(learnt.Whole, word) && !slices.Contains(learnt.Private, word)
	}
	t.learner.KeepWhole = append(t.learner.KeepWhole, slices.DeleteFunc(t.rules.Shared().Whole, isLearnt)...)
	return nil
}

func (t splitText) close() (err error) {
	for _, stream := range t.streams {
		err = errors.Join(err, stream.Close())
	}
	return err
}
