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
	Text                         string   // nothing, unless the file shows where the spaces were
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
	isLineEnd := func(r rune) bool { return r == '\r' || r == '\n' }
	for text := range strings.FieldsFuncSeq(block.Fill(format.Filling{}), isLineEnd) {
		if line := strings.Trim(strings.TrimPrefix(text, "\ufeff"), input.Blanks); strings.HasPrefix(line, "#") {
			a.readComment(input.Line{Text: line}, &annotation)
		}
	}
	if len(block.Records) == 0 {
		return annotation, nil
	}
	a.hasRead = true
	annotation.Lemmas, annotation.Features = a.values(block, "LEMMA"), a.values(block, "FEATS")
	annotation.UPOS, annotation.XPOS = a.values(block, "UPOS"), a.values(block, "XPOS")
	record, start := block.Records[0], 0
	if misfit := record.Wording.Misfit; misfit != "" {
		return annotation, a.file.ErrorAt(record.Line, "the multiword token %.20s does not fit the sentence that starts here; give it a form, and the numbers of words that the sentence has and no other token covers", misfit)
	}
	for _, token := range tagging.Tokens(record.Words, record.Wording.Fused) {
		end := start + len(token.Words)
		annotation.Tokens = append(annotation.Tokens, Token{Form: token.Text, Start: start, End: end, IsRange: len(token.Words) > 1, NoSpaceAfter: record.Wording.IsGlued[end-1]})
		start = end
	}
	annotation.Text = record.Wording.Text
	return annotation, nil
}

func (a *annotator) readComment(line input.Line, annotation *Annotation) {
	key, _, _ := strings.Cut(strings.TrimPrefix(line.Text, "#"), "=")
	switch strings.TrimSpace(key) {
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
