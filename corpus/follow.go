package corpus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/input"
)

// ErrEmpty is wrapped by the error for a file without words.
var ErrEmpty = input.ErrEmpty

// followBytes is the most that is taken from a pipe at a time.
const followBytes = 1 << 20

// CanFollow reports whether the file is a pipe or a terminal, in a named format whose lines each stand alone.
func CanFollow(file File) bool {
	info, err := os.Stat(file.Path)
	if file.Path == "-" {
		info, err = os.Stdin.Stat()
	}
	hasLines := slices.Contains([]string{FormatText, FormatSentences, FormatTokens, FormatJSONL}, file.Format)
	isUnicode := file.Encoding == "" || strings.EqualFold(file.Encoding, "utf-8")
	return err == nil && !info.Mode().IsRegular() && hasLines && isUnicode
}

// Follow yields the lines of such a file as they arrive. Each Stream is valid until the next.
// From where it finds no lines to cut at, as in gzipped data, it waits for the rest.
func Follow(ctx context.Context, file File) iter.Seq2[*Stream, error] {
	return func(yield func(*Stream, error) bool) {
		pipe := os.Stdin
		if file.Path != "-" {
			opened, err := os.Open(file.Path)
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = opened.Close() }() // it was only read
			pipe = opened
		}
		follow(ctx, file, pipe)(yield)
	}
}

func follow(ctx context.Context, file File, pipe io.Reader) iter.Seq2[*Stream, error] {
	return func(yield func(*Stream, error) bool) {
		f := follower{file: file, pipe: pipe, buffer: make([]byte, followBytes)}
		for sentences := 0; !f.ended; {
			stream, err := f.next(ctx)
			if errors.Is(err, ErrEmpty) {
				continue
			}
			if err != nil {
				yield(nil, err)
				return
			}
			stream.sentencesBefore = sentences
			sentences += stream.Sentences()
			more := yield(stream, nil)
			_ = stream.Close() // it was only read
			if !more {
				return
			}
		}
	}
}

type follower struct {
	file            File // whose LinesBefore have been yielded
	pipe            io.Reader
	buffer, pending []byte
	ended           bool
}

// next waits for a whole line, and opens all that have come.
func (f *follower) next(ctx context.Context) (*Stream, error) {
	length := 0
	for length == 0 && !f.ended {
		if err := f.read(ctx); err != nil {
			return nil, err
		}
		length = bytes.LastIndexByte(f.pending, '\n') + 1
		if f.ended {
			length = len(f.pending)
		}
		if length == 0 && len(f.pending) >= followBytes || f.file.LinesBefore == 0 && !f.startsAsLines() {
			rest := f.file
			rest.Reader, f.ended = io.MultiReader(bytes.NewReader(f.pending), f.pipe), true
			return OpenStreamContext(ctx, rest)
		}
	}
	if length == 0 {
		return nil, ErrEmpty
	}
	piece := f.file
	piece.Content, piece.IsPiece = string(f.pending[:length]), true
	f.file.LinesBefore += strings.Count(piece.Content, "\n")
	f.pending = slices.Delete(f.pending, 0, length)
	return OpenStreamContext(ctx, piece)
}

// startsAsLines is false for gzip, UTF-16 and, where JSON is expected, an array.
func (f *follower) startsAsLines() bool {
	if f.file.Format == FormatJSONL && bytes.HasPrefix(bytes.TrimLeft(f.pending, "\ufeff \t\r\n"), []byte("[")) {
		return false
	}
	return len(f.pending) == 0 || !slices.Contains([]byte{0x1f, 0xfe, 0xff}, f.pending[0])
}

// read leaves its call behind if ctx ends, since one on standard input can't be interrupted.
func (f *follower) read(ctx context.Context) error {
	var count int
	done := make(chan error, 1)
	go func() {
		var err error
		count, err = f.pipe.Read(f.buffer)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		f.pending, f.ended = append(f.pending, f.buffer[:count]...), errors.Is(err, io.EOF)
		if f.ended {
			return nil
		}
		return err
	}
}
