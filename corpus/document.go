package corpus

import (
	"compress/gzip"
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
	byteOrderMark = "\ufeff"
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
	lineEnd  string // that of the first line
}

// document is the text of a file, which is decoded afresh for each pass.
type document struct {
	file          File
	bytes         func() io.Reader // from the start, as they are stored
	charset       encoding.Encoding
	fragmentBytes int

	gzipped bool
	style   textStyle
}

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

// inspect finds how the document was saved, and checks that all of it is text.
func (d *document) inspect() error {
	start, err := readStart(d.bytes())
	if d.gzipped = strings.HasPrefix(start, gzipMagic); d.gzipped {
		var unzipped io.Reader
		if unzipped, err = d.unzipped(); err == nil {
			start, err = readStart(unzipped)
		}
	}
	if err != nil {
		return d.explain(err)
	}
	if start == zipMagic {
		return d.file.errorf("this is a workbook or a zip archive, not text; unpack it, or %s", saveAsColumns)
	}
	d.style = textStyle{encoding: d.charset, lineEnd: "\n"}
	for mark, marked := range markedEncodings {
		if strings.HasPrefix(start, mark) {
			d.style.encoding, d.style.mark = marked, byteOrderMark
		}
	}
	return d.inspectLines()
}

func readStart(r io.Reader) (string, error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(len(zipMagic))))
	return string(start), err
}

func (d *document) inspectLines() (problem error) {
	// Decoders turn bytes that they don't know into U+FFFD, which only Unicode encodings can mean.
	_, err := d.style.encoding.NewEncoder().String("\ufffd")
	replacementIsDamage := err != nil
	for line, err := range d.fragments() {
		switch {
		case err != nil:
			return err
		case problem != nil && !d.gzipped:
			return problem
		case problem != nil: // Damaged gzip data may be the cause, and shows only at the checksum.
		case !utf8.ValidString(line.text):
			problem = d.file.errorAt(line.number, "the text is not UTF-8; name its encoding, as in --encoding latin1")
		case replacementIsDamage && strings.Contains(line.text, "\ufffd"):
			problem = d.file.errorAt(line.number, "the text is not %s; name another --encoding", d.file.Encoding)
		case strings.Contains(line.text, "\x00"):
			problem = d.file.errorAt(line.number, "a zero byte, so this is not UTF-8 text; if it is UTF-16, use --encoding utf-16le or utf-16be")
		case line.number == 1 && line.end != "":
			d.style.lineEnd = line.end
		}
	}
	return problem
}

func (d *document) unzipped() (io.Reader, error) {
	if !d.gzipped {
		return d.bytes(), nil
	}
	return gzip.NewReader(d.bytes())
}

func (d *document) decoded() (io.Reader, error) {
	unzipped, err := d.unzipped()
	if err != nil {
		return nil, err
	}
	return transform.NewReader(unzipped, unicode.BOMOverride(d.charset.NewDecoder())), nil
}

// explain blames an error on the step of reading that gave it.
func (d *document) explain(err error) error {
	var ofSystem *fs.PathError
	switch {
	case errors.Is(err, errChanged):
		return d.file.errorf("%w", err)
	case errors.As(err, &ofSystem):
		return err
	case d.gzipped:
		return d.file.errorf("damaged gzip data (%w); fetch or compress the file again", err)
	}
	return d.file.errorf("%w; check --encoding", err)
}
