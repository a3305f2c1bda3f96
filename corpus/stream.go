package corpus

import (
	"context"
	"iter"

	"github.com/polyview/polyview/corpus/internal/format"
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

// Close closes the file. Parts that were already yielded stay usable.
func (s *Stream) Close() error { return s.document.Close() }
