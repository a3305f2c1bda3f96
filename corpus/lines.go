package corpus

import (
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

// line is a line of a document, or a fragment of a long one. The document is
// the mark, text and end of each, one after the other.
type line struct {
	text      string
	number    int // from 1
	offset    int // of text in its part
	mark, end string
	continues bool // the next fragment is of the same line
}

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

// fragments yields the lines, whether they end in LF, CRLF or CR, and cuts
// those that are longer than fragmentBytes.
func (d *document) fragments() iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		decoded, err := d.decoded()
		// A line is cut only where its mark and its end are in sight.
		sight := len(byteOrderMark) + d.fragmentBytes + len("\r\r\n")
		var rest string
		var current line
		for {
			if err == nil && len(rest) < sight {
				var longer strings.Builder
				longer.WriteString(rest)
				_, err = io.CopyN(&longer, decoded, int64(sight))
				rest = longer.String()
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(line{}, d.explain(err))
				return
			}
			if rest == "" {
				return
			}
			if current, rest = current.next(rest, d.fragmentBytes); !yield(current, nil) {
				return
			}
		}
	}
}

// next cuts the fragment that follows l from the start of text.
func (l line) next(text string, longest int) (next line, rest string) {
	next.number = l.number
	if !l.continues {
		next.number++
		// Joined files keep the marks of all but the first. A mark before a blank is a word.
		if after, marked := strings.CutPrefix(text, byteOrderMark); marked && (after == "" || !strings.Contains(blanks, after[:1])) {
			next.mark, text = byteOrderMark, after
		}
	}
	length := strings.IndexAny(text[:min(len(text), longest)], "\r\n")
	switch {
	case length >= 0:
		next.end = lineEndAt(text[length:])
	case len(text) <= longest:
		length = len(text)
	default:
		length, next.continues = longest, true
		for length > longest-utf8.UTFMax+1 && !utf8.RuneStart(text[length]) {
			length--
		}
	}
	next.text = text[:length]
	return next, text[length+len(next.end):]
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

// lines yields each line in one piece, up to its first longest bytes.
func (d *document) lines(longest int) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		var joined strings.Builder
		var mark string
		for current, err := range d.fragments() {
			if err == nil && (current.continues || joined.Len() > 0) {
				if joined.Len() == 0 {
					mark = current.mark
				}
				if joined.Len() < longest {
					joined.WriteString(current.text)
				}
				if current.continues {
					continue
				}
				current.mark, current.text = mark, joined.String()
				joined.Reset()
			}
			current.text = current.text[:min(len(current.text), longest)]
			if !yield(current, err) {
				return
			}
		}
	}
}
