package corpus

import (
	"context"
	"iter"
)

// streamSizes make a part large enough for batches of sentences of like length.
var streamSizes = sizes{partSentences: 1000, partBytes: 1 << 20, fragmentBytes: fragmentBytes}

// Stream is a file that has been checked, and is read a part at a time.
// It is safe for concurrent use.
type Stream struct {
	parser *parser
	counts counts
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
	doc, err := openDocument(ctx, file, sizes)
	if err != nil {
		return nil, err
	}
	s := &Stream{}
	if s.parser, err = newParser(doc, false); err == nil {
		s.counts, err = s.parser.survey(s.Parts())
	}
	if err != nil {
		err = doc.blame(err)
		_ = doc.close()
		return nil, err
	}
	doc.ctx = context.WithoutCancel(ctx)
	return s, nil
}

// File returns the file that was opened.
func (s *Stream) File() File { return s.parser.file }

// Format returns the format that the file is read in.
func (s *Stream) Format() string { return s.parser.format }

// IsRawText reports whether the words are split from raw text, as File.Splitting
// says: the text format, or a text key or column of JSON Lines or a spreadsheet.
func (s *Stream) IsRawText() bool { return s.parser.isRawText() }

// Sentences returns the number of sentences in all parts.
func (s *Stream) Sentences() int { return s.counts.sentences }

// WordCount returns the number of words in all parts.
func (s *Stream) WordCount() int { return s.counts.words }

// CheckWritable returns the error that any part's Write would give for the
// file's layout, so that a caller can learn of it before running a model.
func (s *Stream) CheckWritable(task Task) error {
	return s.parser.firstPart().CheckWritable(task)
}

// Parts yields the file from its start, in parts of at most 1,000 sentences or
// about a megabyte, or of one line of JSON that has more. Written one after the
// other, they give the bytes that the whole file would.
// A part may be only comments or blank lines, with no sentences.
//
// An error ends the parts. It comes before any text that has changed since OpenStream.
func (s *Stream) Parts() iter.Seq2[*Corpus, error] { return s.parser.parts() }

// Close closes the file. Parts that were already yielded stay usable.
func (s *Stream) Close() error { return s.parser.close() }
