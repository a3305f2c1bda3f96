package input

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"hash/maphash"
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
	parquetMagic  = "PAR1\x15"
	zipMagic      = "PK\x03\x04"
	magicBytes    = 6
	byteOrderMark = "\ufeff"

	// damageSearchBytes is how far gzip data is unpacked to see whether damage explains an error.
	damageSearchBytes = 64 * megabyte
)

// unreadable says what a file is that starts with certain bytes.
var unreadable = map[string]string{
	"\xd0\xcf\x11\xe0": "an old or an encrypted Office file; save it as .xlsx, without a password",
	"BZh91A":           "compressed with bzip2; unpack it",
	"\xfd7zXZ":         "compressed with xz; unpack it",
	"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it",
	"ARROW1":           "an Arrow file; save the data set with to_parquet or to_json",
	"\xff\xff\xff\xff": "an Arrow file; save the data set with to_parquet or to_json",
	"\x89PNG":          "a picture, not text",
	"\xff\xd8\xff":     "a picture, not text",
	"%PDF-":            "a PDF document; save its text, as pdftotext does, and use --format paragraphs",
}

// markedEncodings are the encodings that a byte order mark announces.
var markedEncodings = map[string]encoding.Encoding{
	byteOrderMark: unicode.UTF8,
	"\xff\xfe":    unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":    unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Document is the text of a file, which is decoded afresh for each pass.
type Document struct {
	Context   context.Context // ends the passes
	File      File
	Gzipped   bool
	IsParquet bool // and so not text
	IsZip     bool // as a workbook is

	Encoding encoding.Encoding
	Mark     string // the byte order mark, or nothing
	lineEnd  string // that of the first line, once a pass has reached it

	snapshot      *snapshot
	isHeldWhole   bool
	fragmentBytes int // how much of a line is decoded at a time
	// Decoders turn bytes that they don't know into U+FFFD, which only Unicode encodings can mean.
	replacementIsDamage bool
}

// Open opens a file, which its reader will hold in memory either whole or a part at a time.
func Open(ctx context.Context, file File, isHeldWhole bool, fragmentBytes int) (*Document, error) {
	charset, err := htmlindex.Get(file.Encoding)
	if file.Encoding == "" {
		charset = encoding.Nop
	} else if err != nil {
		return nil, file.Errorf("unknown --encoding %q; use a name such as utf-8, latin1, windows-1251 or utf-16le", file.Encoding)
	}
	blocks, err := openBlocks(file, isHeldWhole)
	if err != nil {
		return nil, err
	}
	d := &Document{Context: ctx, File: file, Encoding: charset, isHeldWhole: isHeldWhole, fragmentBytes: fragmentBytes}
	d.snapshot = &snapshot{blocks: blocks, seed: maphash.MakeSeed()}
	if err := d.inspect(); err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Document) Close() error { return d.snapshot.blocks.Close() }

// Newline returns the line end that the file uses.
func (d *Document) Newline() string { return cmp.Or(d.lineEnd, "\n") }

// inspect finds how the document was saved.
func (d *Document) inspect() error {
	start, err := d.start()
	if strings.HasPrefix(start, gzipMagic) {
		d.Gzipped = true
		start, err = d.start()
	}
	if err != nil {
		return d.explain(err, 1)
	}
	for magic, kind := range unreadable {
		if strings.HasPrefix(start, magic) {
			return d.File.Errorf("this is %s", kind)
		}
	}
	d.IsParquet, d.IsZip = strings.HasPrefix(start, parquetMagic), strings.HasPrefix(start, zipMagic)
	for mark, marked := range markedEncodings {
		if strings.HasPrefix(start, mark) {
			d.Encoding, d.Mark = marked, byteOrderMark
		}
	}
	_, err = d.Encoding.NewEncoder().String("\ufffd")
	d.replacementIsDamage = err != nil
	return nil
}

func (d *Document) start() (string, error) {
	unzipped, err := d.unzipped()
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(unzipped, magicBytes))
	return string(start), err
}

// checkIsText is told whether UTF-8 beyond ASCII has come before the fragment.
func (d *Document) checkIsText(fragment Line, afterUTF8 bool) error {
	switch {
	case !utf8.ValidString(fragment.Text):
		return d.notUTF8Error(fragment, afterUTF8)
	case d.replacementIsDamage && strings.Contains(fragment.Text, "\ufffd"):
		return d.File.ErrorAt(fragment.Number, "the text is not %s; name another --encoding", d.File.Encoding)
	case strings.Contains(fragment.Text, "\x00"):
		return d.File.ErrorAt(fragment.Number, "a zero byte, so this is not UTF-8 text; if it is UTF-16, use --encoding utf-16le or utf-16be")
	}
	return nil
}

func (d *Document) notUTF8Error(fragment Line, afterUTF8 bool) error {
	rest := fragment.Text
	for r, size := utf8.DecodeRuneInString(rest); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRuneInString(rest) {
		rest, afterUTF8 = rest[size:], afterUTF8 || size > 1
	}
	switch {
	case len(rest) >= 3 && rest[0] == 0xed && rest[1]&0xe0 == 0xa0 && rest[2]&0xc0 == 0x80:
		return d.File.ErrorAt(fragment.Number, "the bytes % X are half of a surrogate pair, as some programs write an emoji, and not UTF-8; type that character again, or remove it", rest[:3])
	case afterUTF8:
		return d.File.ErrorAt(fragment.Number, "the byte %X is not UTF-8, as the text before it is; type that character again, or remove it", rest[0])
	}
	return d.File.ErrorAt(fragment.Number, "the byte %X is not UTF-8; name the text's encoding, as in --encoding latin1", rest[0])
}

func (d *Document) unzipped() (io.Reader, error) {
	packed := &countingReader{Reader: d.snapshot.reader(d.Context)}
	if !d.Gzipped {
		return packed, nil
	}
	unpacked, err := gzip.NewReader(packed)
	if err != nil || !d.isHeldWhole {
		return unpacked, err
	}
	return expansionGuard{packed, &countingReader{Reader: unpacked}}, nil
}

func (d *Document) decoded() (io.Reader, error) {
	unzipped, err := d.unzipped()
	return transform.NewReader(unzipped, unicode.BOMOverride(d.Encoding.NewDecoder())), err
}

// explain blames an error on the step of reading that gave it.
func (d *Document) explain(err error, line int) error {
	var ofSystem *fs.PathError
	switch {
	case d.Context.Err() != nil:
		return d.Context.Err()
	case errors.Is(err, errExpansion):
		return d.File.ErrorAt(line, "%w", err)
	case errors.Is(err, errChanged) || errors.Is(err, errNoRoom):
		return d.File.Errorf("%w", err)
	case errors.As(err, &ofSystem):
		return err
	case d.Gzipped:
		return d.File.Errorf("damaged gzip data (%w); fetch or compress the file again", err)
	}
	return d.File.Errorf("%w; check --encoding", err)
}

// Blame replaces a problem in the text with damage to its gzip data, which shows only at the checksum.
func (d *Document) Blame(problem error) error {
	if !d.Gzipped || errors.Is(problem, errNoRoom) {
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
