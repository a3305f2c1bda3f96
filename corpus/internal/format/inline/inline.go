// Package inline reads a sentence a line, with each word joined to its tags: The/DET kettle/NOUN.
package inline

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "inline", Recognize: recognize, Read: read}

type reader struct {
	*input.Document
	joint     string
	width     int      // a word and its tags
	wordALine bool     // so that blank lines end the sentences
	items     []string // of the sample
}

func newReader(source format.Source) *reader {
	r := &reader{Document: source.Document, joint: "/"}
	for _, line := range source.Body {
		r.items = append(r.items, strings.Fields(line.Text)...)
	}
	for _, joint := range []string{"|", "_"} {
		if r.joinedShare(joint) > r.joinedShare(r.joint) {
			r.joint = joint
		}
	}
	r.wordALine = len(r.items) == len(source.Body)
	r.width = max(2, table.CommonWidth(r.items, func(item string) []input.Cell { return make([]input.Cell, 1+strings.Count(item, r.joint)) }))
	return r
}

func (r *reader) joinedShare(joint string) float64 {
	return tagging.Share(r.items, func(item string) bool {
		at := strings.LastIndex(item, joint)
		return at > 0 && at < len(item)-1
	})
}

func recognize(source format.Source) (format.Evidence, error) {
	r := newReader(source)
	if len(r.items) < 2 || r.joinedShare(r.joint) <= 0.9 {
		return format.None, nil
	}
	tags := make([]string, len(r.items))
	for i, item := range r.items {
		tags[i] = item[strings.LastIndex(item, r.joint)+1:]
	}
	isKnown := tagging.HoldsSpans(tags) || tagging.Share(tags, tagging.IsKnown) > 0.5
	// Tags of any other set are short, and begin with a letter as the end of a date does not.
	isShort := tagging.Share(tags, func(tag string) bool { return len(tag) <= 10 && strings.IndexFunc(tag, unicode.IsLetter) == 0 }) > 0.5
	repeats := 2*len(slices.Compact(slices.Sorted(slices.Values(tags)))) <= len(tags)
	return format.Parsed.If(isKnown || isShort && (repeats || !r.wordALine) && !slices.ContainsFunc(source.Body, input.Line.HasTabs)), nil
}

func read(source format.Source) (format.Layout, error) {
	r := newReader(source)
	t := &table.Table{File: r.File, Words: table.Field(0, format.Word), Slot: r.slot, Spell: r.spell}
	layout := format.Layout{Spares: table.Spares(r.width), Guessed: r.File.Columns == ""}
	for column := 1; column < r.width; column++ {
		layout.Fields = append(layout.Fields, table.Field(column, format.NoRole))
	}
	if r.width == 2 {
		layout.Fields[0].Role = format.AnyTag
	}
	named, err := table.Named(r.File, r.width, nil)
	if len(named) > 1 {
		t.Words, layout.Fields = named[0], named[1:]
	}
	layout.Blocks, layout.Words = t.Blocks(r.rows), t.Words.Column
	return layout, err
}

// rows makes a row of each word, with the blanks before it, and one of what ends the line.
func (r *reader) rows(yield func(table.Row, error) bool) {
	for line, err := range r.Lines(input.MaxRowBytes) {
		if err != nil {
			yield(table.Row{}, err)
			return
		}
		isBreak := line.IsBlank() || !r.wordALine
		isComment := table.IsComment(line.Text)
		for item := range strings.FieldsFuncSeq(line.Text, func(c rune) bool { return strings.ContainsRune(input.Blanks, c) }) {
			if isComment || strings.HasPrefix(item, input.DocumentStart) {
				break
			}
			end := strings.Index(line.Text, item) + len(item)
			word := input.Line{Mark: line.Mark + line.Text[:end-len(item)], Text: item, Number: line.Number}
			line.Mark, line.Text = "", line.Text[end:]
			if !yield(r.parse(word)) {
				return
			}
		}
		if !yield(table.Row{Line: line, Breaks: isBreak}, nil) {
			return
		}
	}
}

// parse takes the tags from the end, so that a word may hold the joint.
func (r *reader) parse(item input.Line) (table.Row, error) {
	cells, rest := make([]input.Cell, r.width), item.Text
	for column := r.width - 1; column > 0; column-- {
		at := strings.LastIndex(rest[:max(0, len(rest)-1)], r.joint)
		if r.joint == "_" && at > len("x_") && (strings.HasSuffix(rest[:at], "_B") || strings.HasSuffix(rest[:at], "_I")) {
			at -= len("_B") // as in Ana_B_PER
		}
		if at <= 0 {
			return table.Row{}, r.File.BadRow(item.Number, "%.40q is not a word with its tags after %q, as the others are; correct it, or read the file as raw text with --format text", item.Text, r.joint)
		}
		cells[column], rest = input.Cell{Text: rest[at+1:], Start: at + 1, End: len(rest)}, rest[:at]
	}
	cells[0] = input.Cell{Text: rest, End: len(rest)}
	return table.Row{Line: item, Cells: cells, IsWord: true}, nil
}

func (r *reader) slot(field format.Field, cells []input.Cell) table.Slot {
	if field.Number <= r.width {
		return table.Slot{Cell: cells[field.Number-1]}
	}
	end := cells[r.width-1].End
	return table.Slot{Cell: input.Cell{Start: end, End: end}, Lead: r.joint}
}

// spell keeps a tag from being cut in two.
func (r *reader) spell(tag string, _ format.Field, _ input.Cell) string {
	return strings.NewReplacer(" ", "-", r.joint, "-").Replace(tag)
}
