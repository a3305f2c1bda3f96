// Package conllu reads and writes treebanks in CoNLL-U, CoNLL-U Plus and CoNLL-X.
package conllu

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "conllu", Recognize: recognize, Read: read, Write: write, Tasks: tagging.Tasks}

var (
	usualNames = strings.Fields("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC")
	// namesLine is how CoNLL-U Plus lists its columns.
	namesLine = regexp.MustCompile(`^#\s*global\.columns\s*=(.*)`)
	// entityAttribute finds the key under which MISC has entity tags, since no column does.
	entityAttribute = regexp.MustCompile(`(?:^|\|)([^|=]+=)(?:[BISU][-_]\pL[^|]*|O)(?:\||$)`)
)

const usualEntityKey = "NER="

func recognize(source format.Source) (format.Evidence, error) {
	switch {
	case declaredNames(source.Sample) != nil:
		return format.Declared, nil
	case tagging.Share(source.Body, isWordLine) >= 0.5:
		return format.Parsed, nil
	}
	return format.Marked.If(source.File.HasExtension(".conllu", ".conllup", ".conllx")), nil
}

func declaredNames(sample input.Sample) []string {
	for _, line := range sample.Head {
		if match := namesLine.FindStringSubmatch(line.Text); match != nil {
			return strings.Fields(strings.ToUpper(match[1]))
		}
		if !strings.HasPrefix(line.Text, "#") {
			break
		}
	}
	return nil
}

func isWordLine(line input.Line) bool {
	cells := line.Cells()
	if len(cells) != len(usualNames) {
		return false
	}
	id, head := cells[0].Text, cells[slices.Index(usualNames, "HEAD")].Text
	return (tagging.IsNumber(id) || table.NonWordID.MatchString(id)) && (tagging.IsNumber(head) || head == tagging.Placeholder || head == tagging.Open)
}

type treebank struct {
	*input.Document
	names      []string // of the columns; blank for those after the tenth that nothing names
	isNumbered bool
	entityKey  string // in MISC, with its equals sign
}

func (t *treebank) column(name string) int { return slices.Index(t.names, name) }

func read(source format.Source) (format.Layout, error) {
	t := &treebank{Document: source.Document, names: declaredNames(source.Sample)}
	if t.names == nil {
		t.names = slices.Concat(usualNames, make([]string, max(0, table.CommonWidth(source.Body, input.Line.Cells)-len(usualNames))))
	}
	if t.column("FORM") < 0 || t.column("ID") > 0 {
		return format.Layout{}, t.File.ErrorAt(1, "global.columns must have FORM, and any ID first; correct that line")
	}
	t.isNumbered, t.entityKey = t.column("ID") == 0, t.findEntityKey(source.Body)
	rows := &table.Table{
		File: t.File, Words: table.Field(t.column("FORM"), format.Word), Indexed: t.isNumbered, FirstIndex: "1",
		Slot: t.slot, Adjust: t.adjust, Inherit: t.inheritEntities, Wording: t.wording, Extra: t.extra,
	}
	layout := format.Layout{Declared: true, IsUsual: slices.Equal(t.names, usualNames)}
	layout.Fields, layout.Spares = t.fields()
	layout.Morphology = map[string]format.Field{}
	for column, name := range t.names {
		if slices.Contains(tagging.MorphologyColumns, name) {
			layout.Morphology[name] = table.Field(column, format.NoRole)
		}
	}
	t.entityKey = cmp.Or(t.entityKey, usualEntityKey)
	named, err := table.Named(t.File, len(t.names), t.names)
	if len(named) > 0 {
		rows.Words, layout.Fields = named[0], append(layout.Fields, named[1:]...)
	}
	layout.Blocks, layout.Words = rows.Blocks(table.Rows(t.Document, t.parse)), rows.Words.Column
	return layout, err
}

func (t *treebank) findEntityKey(lines []input.Line) string {
	counts, misc := map[string]int{}, t.column("MISC")
	tokens := len(lines) // a multiword token may have one tag for all of its words
	for _, line := range lines {
		cells := line.Cells()
		if first, last, isRange := rangeOf(cells[0].Text); isRange {
			tokens -= min(last-first+1, len(lines))
		}
		if misc < 0 || len(cells) != len(t.names) {
			continue
		}
		if strings.Contains("|"+cells[misc].Text, "|"+usualEntityKey) {
			return usualEntityKey
		}
		if match := entityAttribute.FindStringSubmatch(cells[misc].Text); match != nil {
			counts[match[1]]++
		}
	}
	// A key on a few words is for something else, such as a gloss.
	if keys := tagging.CommonestFirst(counts); len(keys) > 0 && 2*counts[keys[0]] > tokens {
		return keys[0]
	}
	return ""
}

func (t *treebank) fields() (fields, spares []format.Field) {
	for column, name := range t.names {
		field := table.Field(column, format.RoleOf(name))
		switch {
		case name == "MISC" && t.entityKey == "":
			spares = append(spares, table.Field(column, format.Entity))
		case name == "MISC":
			field.Role, field.Remedy = format.Entity, "give every word "+t.entityKey+"TAG there, with O for no entity"
			fields = append(fields, field)
		case field.Role >= format.Entity || !slices.Contains(usualNames, name):
			fields = append(fields, field)
		}
	}
	return fields, spares
}

func (t *treebank) extra(column int, text string, isRead bool) string {
	switch name := t.names[column]; {
	case name == "MISC" && isRead && strings.Contains(text, "|"):
		return "the rest of MISC"
	case isRead || name == "ID":
		return ""
	default:
		return cmp.Or(name, format.Column{Number: column + 1}.String())
	}
}

func (t *treebank) parse(line input.Line, inSentence bool) (table.Row, error) {
	cells, width := line.Cells(), len(t.names)
	if len(cells) == width-1 {
		if blank := table.WithBlankWord(line, width, t.column("FORM")); blank != nil {
			cells = blank
		}
	}
	switch id := cells[0].Text; {
	case id[0] == '#' && (t.isNumbered || len(cells) != width || !inSentence && table.IsComment(id)):
		if guess, isGuess := strings.CutPrefix(line.Text, guessComment); isGuess {
			return table.Row{Guess: strings.TrimSpace(guess), Cells: []input.Cell{{Text: line.Text, End: len(line.Text)}}}, nil
		}
		return table.Row{Holds: table.Comments, Quotes: textIn(line.Text)}, nil
	case id == input.DocumentStart:
		return table.Row{Holds: table.DocumentStarts}, nil
	case t.isNumbered && strings.Contains(id, "-") && table.NonWordID.MatchString(id):
		return table.Row{Cells: cells, Holds: "multiword tokens"}, nil
	case t.isNumbered && !tagging.IsNumber(id) && table.NonWordID.MatchString(id):
		return table.Row{Cells: cells, Holds: "empty nodes"}, nil
	case len(cells) != width:
		return table.Row{}, t.File.BadRow(line.Number, "%d columns, but this CoNLL-U has %d; separate them with tabs and write _ in empty ones, or use --format columns", len(cells), width)
	case t.isNumbered && !tagging.IsNumber(id):
		return table.Row{}, t.File.BadRow(line.Number, "%.20q is not a word number; start the line with one, or with # if it is a comment", id)
	}
	return table.Row{Cells: cells, IsWord: true}, nil
}
