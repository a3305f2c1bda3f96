package corpus

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic     = "\x1f\x8b"
	zipMagic      = "PK\x03\x04"
	oldExcelMagic = "\xd0\xcf\x11\xe0"
	byteOrderMark = "\ufeff"

	// damageSearchBytes is how far gzip data is unpacked to see whether damage explains an error.
	damageSearchBytes = 64 * megabyte
)

// markedEncodings are the encodings that a byte order mark announces.
var markedEncodings = map[string]encoding.Encoding{
	byteOrderMark: unicode.UTF8,
	"\xff\xfe":    unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":    unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// textStyle is how a file's text was saved, and so how it is written back.
type textStyle struct {
	encoding encoding.Encoding
	mark     string // the byte order mark, or nothing
	lineEnd  string // that of the first line, once a pass has reached it
}

func (s textStyle) newline() string { return cmp.Or(s.lineEnd, "\n") }

// document is the text of a file, which is decoded afresh for each pass.
type document struct {
	ctx      context.Context // ends the passes
	file     File
	snapshot *snapshot
	charset  encoding.Encoding
	sizes    sizes

	gzipped bool
	style   textStyle
	// Decoders turn bytes that they don't know into U+FFFD, which only Unicode encodings can mean.
	replacementIsDamage bool
}

func openDocument(ctx context.Context, file File, sizes sizes) (_ *document, err error) {
	d := &document{ctx: ctx, file: file, sizes: sizes}
	if d.charset, err = file.charset(); err != nil {
		return nil, err
	}
	if d.snapshot, err = openSnapshot(file, d.isHeldWhole()); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *document) isHeldWhole() bool { return d.sizes == wholeFile }

func (d *document) close() error { return d.snapshot.blocks.Close() }

func (f File) charset() (encoding.Encoding, error) {
	if f.Encoding == "" {
		return encoding.Nop, nil
	}
	charset, err := htmlindex.Get(f.Encoding)
	if err != nil {
		return nil, f.errorf("unknown --encoding %q; use a name such as utf-8, latin1, windows-1251 or utf-16le", f.Encoding)
	}
	return charset, nil
}

// inspect finds how the document was saved.
func (d *document) inspect() error {
	start, err := readStart(d.snapshot.reader(d.ctx))
	if d.gzipped = strings.HasPrefix(start, gzipMagic); d.gzipped {
		var unzipped io.Reader
		if unzipped, err = d.unzipped(); err == nil {
			start, err = readStart(unzipped)
		}
	}
	if err != nil {
		return d.explain(err, 1)
	}
	if start == zipMagic || start == oldExcelMagic {
		return d.file.errorf(`this is a workbook or an archive, not text; in the spreadsheet program, choose Save As and "CSV UTF-8", or unpack the archive`)
	}
	d.style = textStyle{encoding: d.charset}
	for mark, marked := range markedEncodings {
		if strings.HasPrefix(start, mark) {
			d.style.encoding, d.style.mark = marked, byteOrderMark
		}
	}
	_, err = d.style.encoding.NewEncoder().String("\ufffd")
	d.replacementIsDamage = err != nil
	return nil
}

func readStart(r io.Reader) (string, error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(len(zipMagic))))
	return string(start), err
}

func (d *document) checkIsText(fragment line) error {
	switch {
	case !utf8.ValidString(fragment.text):
		return d.file.errorAt(fragment.number, "the text is not UTF-8; name its encoding, as in --encoding latin1")
	case d.replacementIsDamage && strings.Contains(fragment.text, "\ufffd"):
		return d.file.errorAt(fragment.number, "the text is not %s; name another --encoding", d.file.Encoding)
	case strings.Contains(fragment.text, "\x00"):
		return d.file.errorAt(fragment.number, "a zero byte, so this is not UTF-8 text; if it is UTF-16, use --encoding utf-16le or utf-16be")
	}
	return nil
}

func (d *document) unzipped() (io.Reader, error) {
	packed := &countingReader{Reader: d.snapshot.reader(d.ctx)}
	if !d.gzipped {
		return packed, nil
	}
	unpacked, err := gzip.NewReader(packed)
	if err != nil || !d.isHeldWhole() {
		return unpacked, err
	}
	return expansionGuard{packed, &countingReader{Reader: unpacked}}, nil
}

func (d *document) decoded() (io.Reader, error) {
	unzipped, err := d.unzipped()
	if err != nil {
		return nil, err
	}
	return transform.NewReader(unzipped, unicode.BOMOverride(d.charset.NewDecoder())), nil
}

// explain blames an error on the step of reading that gave it.
func (d *document) explain(err error, line int) error {
	var ofSystem *fs.PathError
	switch {
	case d.ctx.Err() != nil:
		return d.ctx.Err()
	case errors.Is(err, errExpansion):
		return d.file.errorAt(line, "%w", err)
	case errors.Is(err, errChanged) || errors.Is(err, errNoRoom):
		return d.file.errorf("%w", err)
	case errors.As(err, &ofSystem):
		return err
	case d.gzipped:
		return d.file.errorf("damaged gzip data (%w); fetch or compress the file again", err)
	}
	return d.file.errorf("%w; check --encoding", err)
}

// blame replaces a problem in the text with damage to its gzip data, which shows only at the checksum.
func (d *document) blame(problem error) error {
	if !d.gzipped || errors.Is(problem, errNoRoom) {
		return problem
	}
	unzipped, err := d.unzipped()
	if err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(unzipped, damageSearchBytes))
	}
	if err == nil || errors.Is(err, errExpansion) {
		return problem
	}
	return d.explain(err, 1)
}
