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
	continues bool   // the line goes on after text
	fields    []cell // for a spreadsheet's row, with offsets in text
}

func (l line) size() int { return len(l.mark) + len(l.text) + len(l.end) }

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

// fragments yields the lines, whether they end in LF, CRLF or CR, and cuts
// those that are longer than fragmentBytes. It checks that they are text.
func (d *document) fragments() iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		decoded, err := d.decoded()
		// A line is cut only where its mark and its end are in sight.
		sight := len(byteOrderMark) + d.sizes.fragmentBytes + len("\r\r\n")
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
				yield(line{}, d.explain(err, max(1, current.number)))
				return
			}
			if rest == "" {
				return
			}
			current, rest = current.next(rest, d.sizes.fragmentBytes)
			if current.end != "" && d.style.lineEnd == "" {
				d.style.lineEnd = current.end
			}
			if problem := d.checkIsText(current); !yield(current, problem) || problem != nil {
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

// lines yields each line in one piece. It ends at one of more than longest
// bytes, which it yields cut short, as a line that continues.
func (d *document) lines(longest int) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		var joined strings.Builder
		var mark string
		for current, err := range d.fragments() {
			if err == nil && (current.continues || joined.Len() > 0) {
				if joined.Len() == 0 {
					mark = current.mark
				}
				if joined.WriteString(current.text); current.continues && joined.Len() <= longest {
					continue
				}
				current.mark, current.text = mark, joined.String()
				joined.Reset()
			}
			if len(current.text) > longest {
				current.text, current.continues = current.text[:longest], true
			}
			if !yield(current, err) || current.continues {
				return
			}
		}
	}
}

// wholeLines is lines, with an error for one that is too long.
func (d *document) wholeLines(longest int) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		for current, err := range d.lines(longest) {
			if err == nil && current.continues {
				err = d.file.longLineError(current)
			}
			if !yield(current, err) {
				return
			}
		}
	}
}
