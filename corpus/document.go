package corpus

import (
	"bytes"
	"compress/gzip"
	"io"
	"iter"
	"os"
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

// markedEncodings write a file back with the byte order mark that it came with.
var markedEncodings = map[string]encoding.Encoding{
	byteOrderMark: unicode.UTF8BOM,
	"\xff\xfe":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// document is the decoded text of a file.
type document struct {
	text     string
	encoding encoding.Encoding
}

func readDocument(file File) (*document, error) {
	charset := encoding.Nop
	if file.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(file.Encoding); err != nil {
			return nil, file.errorf("unknown --encoding %q; use a name such as utf-8, latin1, windows-1251 or utf-16le", file.Encoding)
		}
	}
	data, err := readBytes(file)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte(zipMagic)) {
		return nil, file.errorf("this is a workbook or a zip archive, not text; unpack it, or %s", saveAsColumns)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), data)
	if err != nil {
		return nil, file.errorf("%w; check --encoding", err)
	}
	doc := &document{text: string(text), encoding: charset}
	for mark, marked := range markedEncodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			doc.encoding = marked
		}
	}
	return doc, doc.checkDecoded(file)
}

func readBytes(file File) (data []byte, err error) {
	if file.Path == "-" {
		data, err = io.ReadAll(os.Stdin)
	} else {
		data, err = os.ReadFile(file.Path)
	}
	if err != nil || !bytes.HasPrefix(data, []byte(gzipMagic)) {
		return data, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(unzipped)
	}
	if err != nil {
		return nil, file.errorf("damaged gzip data (%w); fetch or compress the file again", err)
	}
	return data, nil
}

func (d *document) checkDecoded(file File) error {
	// Decoders turn bytes that they don't know into U+FFFD, which only Unicode encodings can mean.
	_, err := d.encoding.NewEncoder().String("\ufffd")
	replacementIsDamage := err != nil
	for line := range d.lines() {
		switch {
		case !utf8.ValidString(line.text):
			return file.errorAt(line.number, "the text is not UTF-8; name its encoding, as in --encoding latin1")
		case replacementIsDamage && strings.Contains(line.text, "\ufffd"):
			return file.errorAt(line.number, "the text is not %s; name another --encoding", file.Encoding)
		case strings.Contains(line.text, "\x00"):
			return file.errorAt(line.number, "a zero byte, so this is not UTF-8 text; if it is UTF-16, use --encoding utf-16le or utf-16be")
		}
	}
	return nil
}

// line is a line of a document, without its end.
type line struct {
	text   string
	number int // from 1
	offset int // of text in the document
}

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

// lines yields the lines, whether they end in LF, CRLF or CR.
func (d *document) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		for offset, number := 0, 1; offset < len(d.text); number++ {
			rest := d.text[offset:]
			length := strings.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
			current := line{rest[:length], number, offset}
			// Joined files keep the marks of all but the first. A mark before a blank is a word.
			if text, marked := strings.CutPrefix(current.text, byteOrderMark); marked && strings.IndexAny(text, blanks) != 0 {
				current.text, current.offset = text, offset+len(byteOrderMark)
			}
			if !yield(current) {
				return
			}
			offset += length + len(lineEndAt(rest[length:]))
		}
	}
}

// lineEndAt returns the line end that text starts with, or else a line feed.
func lineEndAt(text string) string {
	// CR CR LF is what a CRLF file becomes when Windows converts it again.
	for _, end := range []string{"\r\n", "\r\r\n", "\r"} {
		if strings.HasPrefix(text, end) {
			return end
		}
	}
	return "\n"
}

func (d *document) lineEnd() string {
	return lineEndAt(d.text[max(0, strings.IndexAny(d.text, "\r\n")):])
}
