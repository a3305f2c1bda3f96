package dataset

import (
	"cmp"
	"context"
	"errors"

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
	if s.SplitLike.Path != "" {
		examples, err := s.examples(nil)
		if err != nil {
			return nil, err
		}
		known = corpus.LearnSplitting(examples)
	}
	if len(s.KeepWhole) == 0 {
		return known, nil
	}
	return known.Keeping(s.KeepWhole...)
}

func (s Splitter) examples(labeled []corpus.Sentence) ([]corpus.Sentence, error) {
	if s.SplitLike.Path == "" {
		return labeled, nil
	}
	read, err := corpus.ReadWords(s.SplitLike)
	if err != nil {
		return nil, err
	}
	return read.Sentences, nil
}

// splitText is files that have been checked, with the rules that split their raw text and what those were learnt from.
type splitText struct {
	streams  []*corpus.Stream
	rules    *corpus.Splitting
	examples []corpus.Sentence
	sample   []string
}

// OpenText checks a file of any size. Its raw text is split as the text itself and the user's words show.
func OpenText(ctx context.Context, file corpus.File, splitter Splitter) (*corpus.Stream, error) {
	text, err := splitter.open(ctx, []corpus.File{file}, nil, true)
	if err != nil {
		return nil, errors.Join(err, text.close())
	}
	return text.streams[0], nil
}

// open reports every file that is wrong. The caller closes the result, even beside an error.
func (s Splitter) open(ctx context.Context, files []corpus.File, labeled []corpus.Sentence, keepApostrophes bool) (t splitText, problems error) {
	var err error
	if t.examples, err = s.examples(labeled); err != nil {
		return t, err
	}
	if t.rules, err = corpus.LearnSplitting(t.examples).Keeping(s.KeepWhole...); err != nil {
		return t, err
	}
	var raw []*corpus.Stream // that have no rules of their own
	for _, file := range files {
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
	err = t.learnFrom(ctx, raw, s.KeepWhole, keepApostrophes)
	return t, err
}

// learnFrom lets raw text add to the rules, and splits it again.
func (t *splitText) learnFrom(ctx context.Context, raw []*corpus.Stream, keepWhole []string, keepApostrophes bool) (err error) {
	for _, stream := range raw {
		lines, err := stream.SampleText(ctx, sampleWords/len(raw))
		if err != nil {
			return err
		}
		t.sample = append(t.sample, lines...)
	}
	if t.rules, err = corpus.LearnSplitting(t.examples, t.sample...).Keeping(keepWhole...); err != nil {
		return err
	}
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
	return nil
}

func (t splitText) close() (err error) {
	for _, stream := range t.streams {
		err = errors.Join(err, stream.Close())
	}
	return err
}
