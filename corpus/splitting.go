package corpus

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/split"
)

// SplitLearner finds how to split raw text. Sentences in its field Like stand in
// for the labelled ones, and the words in KeepWhole are never split.
type SplitLearner split.Learner

// LearnSplitting finds how labelled sentences were split.
func LearnSplitting(labeled []Sentence) *Splitting {
	learnt, _ := new(SplitLearner).Learn(labeled) // only a word to keep whole can fail
	return learnt
}

// Read takes the abbreviations and common words that lines of raw text show, in place of what any others did.
func (l *SplitLearner) Read(text []string) { (*split.Learner)(l).Read(text) }

// Learn returns the rules that follow from labelled sentences, if there are any, and from what has been read.
func (l *SplitLearner) Learn(labeled []Sentence) (*Splitting, error) {
	return (*split.Learner)(l).Learn(labeled)
}

// SampleText returns the first lines of raw text, up to about so many words, for a SplitLearner.
func (s *Stream) SampleText(ctx context.Context, words int) (lines []string, err error) {
	if !s.IsRawText() {
		return nil, nil
	}
	var line []string // its sentences
	number := 0
	err = s.eachRecord(ctx, func(record Record) bool {
		if (record.Start == 0 || record.Line != number) && len(line) > 0 {
			lines, line = append(lines, strings.Join(line, " ")), nil
		}
		line, number = append(line, strings.Clone(record.Text)), record.Line
		words -= len(record.Words)
		return words > 0
	})
	return append(lines, strings.Join(line, " ")), err
}

func (s *Stream) eachRecord(ctx context.Context, wantsMore func(Record) bool) error {
	for block, err := range s.survey.Blocks {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if slices.ContainsFunc(block.Records, func(record Record) bool { return !wantsMore(record) }) {
			break
		}
	}
	return nil
}

// KeepApostrophes goes over raw text to find the words whose first letter is an apostrophe, such as 'yan, and
// from then on keeps them whole. File().Splitting then has them. It must not be called while parts are being read.
func (s *Stream) KeepApostrophes(ctx context.Context) error {
	if !s.IsRawText() {
		return nil
	}
	var failure error
	words := split.LedByApostrophes(func(yield func(string, []string) bool) {
		failure = cmp.Or(failure, s.eachRecord(ctx, func(record Record) bool { return yield(record.Text, record.Words) }))
	})
	if failure != nil || len(words) == 0 {
		return failure
	}
	splitting, err := s.File().Splitting.Keeping(words...)
	if err != nil {
		return err
	}
	return s.Resplit(ctx, splitting)
}

// Resplit checks the file again under other rules, and from then on follows them. It must not be called while parts are being read.
func (s *Stream) Resplit(ctx context.Context, splitting *Splitting) error {
	if reflect.DeepEqual(splitting, s.File().Splitting) {
		return nil
	}
	defer func(lasting context.Context) { s.document.Context = lasting }(s.document.Context)
	s.document.File.Splitting, s.document.Context = splitting, ctx
	if err := s.settleLayout(); err != nil {
		return err
	}
	return s.check(func(format.Block) {})
}
