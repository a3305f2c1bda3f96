package conllu

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Annotation is what a treebank says of a sentence besides its words and its tree.
type Annotation struct {
	Tokens                       []Token
	Lemmas, UPOS, XPOS, Features []string // of each word, as they are written
	Text                         string   // of its comment, or nothing
	StartsParagraph              bool
}

// Token is a piece of a sentence's text. It stands for the words from Start up to, but not including, End.
type Token struct {
	Form         string
	Start, End   int
	IsRange      bool // the words have forms of their own, as de and o have in do
	NoSpaceAfter bool
}

// Annotations returns those of the sentences in a whole file's blocks.
func Annotations(file input.File, blocks []format.Block) (annotations []Annotation, _ error) {
	a := annotator{file: file, names: usualNames}
	for _, block := range blocks {
		annotation, err := a.annotate(block)
		if err != nil {
			return nil, err
		}
		if len(block.Records) > 0 {
			annotations = append(annotations, annotation)
		}
	}
	return annotations, nil
}

type annotator struct {
	file    input.File
	names   []string // of the columns
	hasRead bool     // a sentence, after which the columns stay as they are
}

func (a *annotator) annotate(block format.Block) (annotation Annotation, err error) {
	var ranges [][]input.Cell
	isLineEnd := func(r rune) bool { return r == '\r' || r == '\n' }
	for text := range strings.FieldsFuncSeq(block.Fill(format.Filling{}), isLineEnd) {
		line := input.Line{Text: strings.Trim(strings.TrimPrefix(text, "\ufeff"), input.Blanks)}
		if strings.HasPrefix(line.Text, "#") {
			a.readComment(line, &annotation)
		} else if cells := line.Cells(); len(cells) > 0 && a.names[0] == "ID" && strings.Contains(cells[0].Text, "-") && table.NonWordID.MatchString(cells[0].Text) {
			ranges = append(ranges, cells)
		}
	}
	if len(block.Records) == 0 {
		return annotation, nil
	}
	a.hasRead = true
	annotation.Lemmas, annotation.Features = a.values(block, "LEMMA"), a.values(block, "FEATS")
	annotation.UPOS, annotation.XPOS = a.values(block, "UPOS"), a.values(block, "XPOS")
	annotation.Tokens, err = a.tokens(block, ranges)
	return annotation, err
}

func (a *annotator) readComment(line input.Line, annotation *Annotation) {
	key, value, _ := strings.Cut(strings.TrimPrefix(line.Text, "#"), "=")
	switch strings.TrimSpace(key) {
	case "text":
		annotation.Text = strings.TrimSpace(value)
	case "newdoc", "newdoc id", "newpar", "newpar id":
		annotation.StartsParagraph = true
	case "global.columns":
		if names := declaredNames(input.Sample{Head: []input.Line{line}}); len(names) > 0 && !a.hasRead {
			a.names = names
		}
	}
}

// values are all empty if CoNLL-U Plus leaves the column out.
func (a *annotator) values(block format.Block, name string) []string {
	column := slices.Index(a.names, name)
	if column < 0 {
		return slices.Repeat([]string{tagging.Placeholder}, len(block.Records[0].Words))
	}
	values, _ := block.Values(table.Field(column, format.NoRole)) // every row has every column
	return values
}

func (a *annotator) tokens(block format.Block, ranges [][]input.Cell) (tokens []Token, _ error) {
	record, misc := block.Records[0], a.values(block, "MISC")
	for word := 0; word < len(record.Words); word = tokens[len(tokens)-1].End {
		token := Token{Form: record.Words[word], Start: word, End: word + 1, NoSpaceAfter: lacksSpace(misc[word])}
		if len(ranges) > 0 {
			first, last, isRange := rangeOf(ranges[0][0].Text)
			if form := a.cell(ranges[0], "FORM"); isRange && first == word+1 && last <= len(record.Words) && form != "" {
				token = Token{Form: form, Start: word, End: last, IsRange: true, NoSpaceAfter: lacksSpace(a.cell(ranges[0], "MISC"))}
				ranges = ranges[1:]
			}
		}
		tokens = append(tokens, token)
	}
	if len(ranges) > 0 {
		return nil, a.file.ErrorAt(record.Line, "the multiword token %.20s does not fit the sentence that starts here; give it a form, and the numbers of words that the sentence has and no other token covers", ranges[0][0].Text)
	}
	return tokens, nil
}

func (a *annotator) cell(cells []input.Cell, name string) string {
	if column := slices.Index(a.names, name); column >= 0 && column < len(cells) {
		return cells[column].Text
	}
	return ""
}

func lacksSpace(misc string) bool { return strings.Contains("|"+misc+"|", "|SpaceAfter=No|") }
