package dataset

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// Documents are files that have been checked, and can be read again any number of times.
type Documents struct {
	Sentences, Words int
	HasRawText       bool
	// Unread has the error of each file that is left out.
	Unread []error
	all    []document
}

// document stays open if it is the only one, or can't be opened again. A folder may have more files than a process may open.
type document struct {
	file corpus.File
	open *corpus.Stream
}

// Check reads each file through. Among several, it passes over those without words, and those that it can't read.
func Check(ctx context.Context, h host.Host, files []corpus.File) (d Documents, err error) {
	for _, file := range files {
		stream, err := corpus.OpenStreamContext(ctx, file)
		switch {
		case err != nil && (len(files) == 1 || ctx.Err() != nil):
			return Documents{}, errors.Join(explain(file, err), d.Close())
		case errors.Is(err, corpus.ErrEmpty):
			h.Say("%s has no words", file.Name())
			continue
		case err != nil:
			d.Unread = append(d.Unread, explain(file, err))
			continue
		}
		d.Sentences, d.Words = d.Sentences+stream.Sentences(), d.Words+stream.WordCount()
		d.HasRawText = d.HasRawText || stream.IsRawText()
		if info, err := os.Stat(file.Path); len(files) > 1 && file.Path != "-" && err == nil && info.Mode().IsRegular() {
			_ = stream.Close() // it was only read
			stream = nil
		}
		d.all = append(d.all, document{file, stream})
	}
	if len(d.all) == 0 {
		return Documents{}, cmp.Or(errors.Join(d.Unread...), errors.New("none of the files has any words"))
	}
	return d, nil
}

// explain tells a broken link, which is there to be seen, from a file that is absent.
func explain(file corpus.File, err error) error {
	if target, notLink := os.Readlink(file.Path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
		return file.Errorf("this is a link to %s, which does not exist; mend the link or remove it", target)
	}
	return err
}

// Streams yields each document, which is valid until the next, or the error of one that can no longer be opened.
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
		return yield(nil, err)
	}
	defer func() { _ = stream.Close() }() // it was only read
	return yield(stream, nil)
}

// Text returns that of all the documents that can still be opened.
func (d Documents) Text(ctx context.Context) Text {
	return func(yield func([]string, error) bool) {
		for stream, err := range d.Streams(ctx) {
			if ctx.Err() != nil {
				yield(nil, ctx.Err())
				return
			}
			if err != nil { // tagging will name it
				continue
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
