package dataset

import (
	"cmp"
	"context"
	"errors"

	"github.com/polyview/polyview/corpus"
)

// Splitter is what a user says about how raw text is split.
type Splitter struct {
	// SplitLike, if its Path is set, has words that show how to split. Otherwise the labelled sentences do.
	SplitLike corpus.File
	// KeepWhole has words that must never be split, such as 'n or m.a.w.
	KeepWhole []string
}

// Rules returns those that follow from the user's words and from what is known already, which may be nil.
func (s Splitter) Rules(known *corpus.Splitting) (*corpus.Splitting, error) {
	if s.SplitLike.Path != "" {
		example, err := corpus.ReadWords(s.SplitLike)
		if err != nil {
			return nil, err
		}
		known = corpus.LearnSplitting(example.Sentences)
	}
	if len(s.KeepWhole) == 0 {
		return known, nil
	}
	return known.Keeping(s.KeepWhole...)
}

// OpenText checks a file of any size, whose raw text the rules split. It may add the apostrophes that the text shows to be letters.
func OpenText(ctx context.Context, file corpus.File, rules *corpus.Splitting, keepApostrophes bool) (*corpus.Stream, error) {
	file.Splitting = cmp.Or(file.Splitting, rules)
	stream, err := corpus.OpenStreamContext(ctx, file)
	if err != nil || !keepApostrophes {
		return stream, err
	}
	if err := stream.KeepApostrophes(ctx); err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	return stream, nil
}
