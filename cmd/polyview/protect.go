package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/polyview/polyview/corpus"
)

// stampAttribute is the extended attribute in which an output has the checksum of its maker and its content.
// A copy loses it, and an edit makes it wrong. Either way the file may then be a person's work.
const stampAttribute = "user.polyview.made"

// maker is the command that writes an output. Where a person's labels pass through
// it, it includes their file, since the output may be all that is left of them.
type maker string

const (
	bySelect  maker = "select"
	byPredict maker = "predict"
	byConvert maker = "convert"
	byEval    maker = "eval"
)

func (m maker) from(paths ...string) maker { return maker(fmt.Sprintf("%s %q", m, paths)) }

func (m maker) newChecksum() hash.Hash {
	checksum := sha256.New()
	checksum.Write([]byte(m + "\n"))
	return checksum
}

// stamping writes to a file, and stamps it if its file system can.
func (m maker) stamping(file *os.File, write func(io.Writer) error) error {
	checksum := m.newChecksum()
	if err := write(io.MultiWriter(file, checksum)); err != nil {
		return err
	}
	_ = unix.Fsetxattr(int(file.Fd()), stampAttribute, checksum.Sum(nil), 0) // without it, the file is only safer
	return nil
}

// made reports whether a file is still just as the maker wrote it.
func (m maker) made(path string) bool {
	stamp := make([]byte, sha256.Size)
	if size, err := unix.Getxattr(path, stampAttribute, stamp); err != nil || size != len(stamp) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	checksum := m.newChecksum()
	_, err = io.Copy(checksum, file)
	return err == nil && bytes.Equal(checksum.Sum(nil), stamp)
}

func labelsAtRisk(path string) error {
	return usagef("%s exists, and may hold labels that a person wrote; remove it, or write to another file", path)
}

// protecting returns a write that fails if it would replace a person's labels in an existing file.
// Such a file can still be written with the bytes that it has, so that a command can be repeated without a stamp.
func (m maker) protecting(ctx context.Context, path string, before os.FileInfo, write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) (err error) {
		switch {
		case before.Size() == 0 || m.made(path) || m == byEval && isReport(path) || !corpus.MayHoldLabels(ctx, corpus.File{Path: path}):
			err = write(w)
		case m == bySelect || m == byEval: // they write only after all their work
			return labelsAtRisk(path)
		default:
			err = writeIfSame(path, w, write)
		}
		// A job can take hours, and the file may be open in an editor.
		if now, statErr := os.Stat(path); err == nil && statErr == nil && (!now.ModTime().Equal(before.ModTime()) || now.Size() != before.Size()) {
			return fmt.Errorf("%s was changed while this ran, so it is left as it is; write to another file", path)
		}
		return err
	}
}

func isReport(path string) bool {
	const opening = "<!doctype html>"
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(opening))))
	return strings.EqualFold(string(start), opening)
}

// writeIfSame stops at the first byte that differs from the file's.
func writeIfSame(path string, w io.Writer, write func(io.Writer) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	old := &comparison{rest: bufio.NewReader(file)}
	err = write(io.MultiWriter(old, w))
	if _, end := old.rest.Peek(1); old.differs || err == nil && end == nil {
		return labelsAtRisk(path)
	}
	return err
}

// comparison takes only the bytes that a reader has next.
type comparison struct {
	rest    *bufio.Reader
	differs bool
}

func (c *comparison) Write(p []byte) (int, error) {
	next := make([]byte, len(p))
	if _, err := io.ReadFull(c.rest, next); err != nil || !bytes.Equal(next, p) {
		c.differs = true
		return 0, errors.New("the output differs from the file")
	}
	return len(p), nil
}
