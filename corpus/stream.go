package corpus

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/split"
)

// Stream is a file that has been checked, and is read a part at a time.
// It is safe for concurrent use.
type Stream struct {
	*reading
	sizes           sizes
	sentencesBefore int // in the pieces of a pipe that came earlier
}

// OpenStream is ReadWords for a file of any size. It reads the whole file
// before it returns, and refuses what ReadWords refuses. Standard input and
// pipes are copied to a temporary file, which lasts until Close.
func OpenStream(file File) (*Stream, error) {
	return OpenStreamContext(context.Background(), file)
}

// OpenStreamContext is OpenStream that stops with ctx's error when ctx ends.
// Once it has returned, ctx has no hold on the stream.
func OpenStreamContext(ctx context.Context, file File) (*Stream, error) {
	return openStream(ctx, file, streamSizes)
}

func openStream(ctx context.Context, file File, sizes sizes) (*Stream, error) {
	r, err := open(ctx, file, sizes, format.Purpose{}, func(format.Block) {})
	if err != nil {
		return nil, err
	}
	r.document.Context = context.WithoutCancel(ctx)
	return &Stream{reading: r, sizes: sizes}, nil
}

// File returns the file that was opened.
func (s *Stream) File() File { return s.document.File }

// Sentences returns the number of sentences in all parts.
func (s *Stream) Sentences() int { return s.survey.Sentences }

// WordCount returns the number of words in all parts.
func (s *Stream) WordCount() int { return s.survey.Words }

// Parts yields the file from its start, in parts of at most 1,000 sentences or
// about a megabyte, or of one line of JSON that has more. Written one after the
// other, they give the bytes that the whole file would.
// A part may be only comments or blank lines, with no sentences.
//
// An error ends the parts. It comes before any text that has changed since OpenStream.
func (s *Stream) Parts() iter.Seq2[*Corpus, error] {
	return func(yield func(*Corpus, error) bool) {
		part := &Corpus{File: s.File(), reading: s.reading, isFirst: true, sentencesBefore: s.sentencesBefore}
		sentences, size := 0, 0
		for block, err := range s.survey.Blocks {
			if err != nil {
				yield(nil, err)
				return
			}
			if sentences >= s.sizes.partSentences || size >= s.sizes.partBytes {
				if !yield(part.gather(), nil) {
					return
				}
				part = &Corpus{File: s.File(), reading: s.reading, sentencesBefore: part.sentencesBefore + sentences}
				sentences, size = 0, 0
			}
			part.blocks = append(part.blocks, block)
			sentences, size = sentences+len(block.Records), size+block.Size
		}
		yield(part.gather(), nil)
	}
}

// KeepApostrophes goes over raw text to find the words whose first letter is an apostrophe, such as 'yan, and
// from then on keeps them whole. File().Splitting then has them. It must not be called while parts are being read.
func (s *Stream) KeepApostrophes(ctx context.Context) error {
	if !s.IsRawText() {
		return nil
	}
	var failure error
	words := split.LedByApostrophes(func(yield func(string, []string) bool) {
		for block, err := range s.survey.Blocks {
			failure = cmp.Or(failure, err, ctx.Err())
			if failure != nil || slices.ContainsFunc(block.Records, func(record Record) bool { return !yield(record.Text, record.Words) }) {
				return
			}
		}
	})
	if failure != nil || len(words) == 0 {
		return failure
	}
	splitting, err := s.File().Splitting.Keeping(words...)
	if err != nil {
		return err
	}
	s.document.File.Splitting = splitting
	if err := s.settleLayout(); err != nil {
		return err
	}
	return s.check(func(format.Block) {})
}

// Close closes the file. Parts that were already yielded stay usable.
func (s *Stream) Close() error { return s.document.Close() }
