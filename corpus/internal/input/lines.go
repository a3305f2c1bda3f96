package input

import (
	"errors"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

// Line is a line of a document, or a fragment of a long one. The document is
// the Mark, Text and End of each, one after the other.
type Line struct {
	Mark, Text, End string
	Number          int  // from 1
	Continues       bool // the line goes on after Text
}

func (l Line) Size() int { return len(l.Mark) + len(l.Text) + len(l.End) }

func (l Line) IsBlank() bool { return strings.TrimSpace(l.Text) == "" }

// Fragments yields the lines, whether they end in LF, CRLF or CR, and cuts
// those that are long. It checks that they are text.
func (d *Document) Fragments(yield func(Line, error) bool) {
	decoded, err := d.decoded()
	// A line is cut only where its mark and its end are in sight.
	sight := len(byteOrderMark) + d.fragmentBytes + len("\r\r\n")
	var rest string
	current := Line{Number: d.File.LinesBefore}
	afterUTF8 := false
	for {
		if err == nil && len(rest) < sight {
			var longer strings.Builder
			longer.WriteString(rest)
			_, err = io.CopyN(&longer, decoded, int64(sight))
			rest = longer.String()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			yield(Line{}, d.explain(err, max(1, current.Number)))
			return
		}
		if rest == "" {
			return
		}
		current, rest = current.next(rest, d.fragmentBytes)
		if current.End != "" && d.lineEnd == "" {
			d.lineEnd = current.End
		}
		if problem := d.checkIsText(current, afterUTF8); !yield(current, problem) || problem != nil {
			return
		}
		afterUTF8 = afterUTF8 || utf8.RuneCountInString(current.Text) < len(current.Text)
	}
}

// next cuts the fragment that follows l from the start of text.
func (l Line) next(text string, longest int) (next Line, rest string) {
	next.Number = l.Number
	if !l.Continues {
		next.Number++
		// Joined files keep the marks of all but the first. A mark before a blank is a word.
		if after, marked := strings.CutPrefix(text, byteOrderMark); marked && (after == "" || !strings.Contains(Blanks, after[:1])) {
			next.Mark, text = byteOrderMark, after
		}
	}
	length := strings.IndexAny(text[:min(len(text), longest)], "\r\n")
	switch {
	case length >= 0:
		next.End = lineEndAt(text[length:])
	case len(text) <= longest:
		length = len(text)
	default:
		length, next.Continues = longest, true
		for length > longest-utf8.UTFMax+1 && !utf8.RuneStart(text[length]) {
			length--
		}
	}
	next.Text = text[:length]
	return next, text[length+len(next.End):]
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

// Lines yields each line in one piece. It ends at one of more than longest
// bytes, which it yields with an error, cut short, as a line that continues.
func (d *Document) Lines(longest int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		var joined strings.Builder
		var mark string
		for line, err := range d.Fragments {
			if err == nil && (line.Continues || joined.Len() > 0) {
				mark += line.Mark
				joined.WriteString(line.Text)
				if line.Continues && joined.Len() <= longest {
					continue
				}
				line.Mark, line.Text = mark, joined.String()
				mark, joined = "", strings.Builder{}
			}
			if err == nil && len(line.Text) > longest {
				line.Text, line.Continues = line.Text[:longest], true
				yield(line, d.File.longLineError(line))
				return
			}
			line.Continues = false
			if !yield(line, err) {
				return
			}
		}
	}
}
