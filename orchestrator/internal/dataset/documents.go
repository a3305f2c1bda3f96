package dataset

import (
	"context"
	"errors"
	"iter"
	"os"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// Documents are files that have been checked, and can be read again any number of times.
type Documents struct {
	Sentences, Words int
	all              []document
}

// document stays open if it is the only one, or can't be opened again. A folder may have more files than a process may open.
type document struct {
	file corpus.File
	open *corpus.Stream
}

// Check reads each file through. Among several, it passes over those without words.
func Check(ctx context.Context, h host.Host, files []corpus.File) (d Documents, err error) {
	for _, file := range files {
		stream, err := corpus.OpenStreamContext(ctx, file)
		if errors.Is(err, corpus.ErrEmpty) && len(files) > 1 {
			h.Say("%s has no words", file.Name())
			continue
		}
		if err != nil {
			return Documents{}, errors.Join(err, d.Close())
		}
		d.Sentences, d.Words = d.Sentences+stream.Sentences(), d.Words+stream.WordCount()
		if info, err := os.Stat(file.Path); len(files) > 1 && file.Path != "-" && err == nil && info.Mode().IsRegular() {
			_ = stream.Close() // it was only read
			stream = nil
		}
		d.all = append(d.all, document{file, stream})
	}
	if len(d.all) == 0 {
		return Documents{}, errors.New("none of the files has any words")
	}
	return d, nil
}

// Streams yields each document, which is valid until the next.
func (d Documents) Streams(ctx context.Context) iter.Seq2[*corpus.Stream, error] {
	return func(yield func(*corpus.Stream, error) bool) {
		for _, document := range d.all {
			if !document.visit(ctx, yield) {
				return
			}
		}
	}
}

func (d document) visit(ctx context.Context, yield func(*corpus.Stream, error) bool) bool {
	if d.open != nil {
		return yield(d.open, nil)
	}
	stream, err := corpus.OpenStreamContext(ctx, d.file)
	if err != nil {
		yield(nil, err)
		return false
	}
	defer func() { _ = stream.Close() }() // it was only read
	return yield(stream, nil)
}

// Text returns that of all the documents.
func (d Documents) Text(ctx context.Context) Text {
	return func(yield func([]string, error) bool) {
		for stream, err := range d.Streams(ctx) {
			if err != nil {
				yield(nil, err)
				return
			}
			for words, err := range Streamed(stream) {
				if !yield(words, err) {
					return
				}
			}
		}
	}
}

// Close closes those that have stayed open.
func (d Documents) Close() (err error) {
	for _, document := range d.all {
		if document.open != nil {
			err = errors.Join(err, document.open.Close())
		}
	}
	return err
}
