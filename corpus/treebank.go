package corpus

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/conllu"
)

type (
	// Annotation is what a treebank says of a sentence besides its words and its tree: its Tokens, its Text, whether it
	// StartsParagraph, and each word's Lemmas, UPOS, XPOS and Features as they are written.
	Annotation = conllu.Annotation
	// Token is a piece of a sentence's text, with its Form. It stands for the words from Start up to, but not including, End.
	Token = conllu.Token
)

// ReadTreebank reads CoNLL-U in which any column may be empty. It has the labels of Dep if it has trees, and else UPOS as Tags.
func ReadTreebank(file File) (*Corpus, error) {
	c, hasTrees, err := readCoNLLU(file)
	switch {
	case err != nil:
		return nil, err
	case hasTrees:
		return c.labeled(Dep, complete)
	}
	return c.WithUPOS()
}

// readCoNLLU reads the words. Trees that can't be read count as there, so that reading them says why.
func readCoNLLU(file File) (_ *Corpus, hasTrees bool, _ error) {
	c, err := ReadWords(file)
	if err != nil {
		return nil, false, err
	}
	if c.format != FormatCoNLLU {
		return nil, false, file.ErrorAt(c.Sentences[0].Line, "this reads as %s, but --task ud is for CoNLL-U; give that, or use --task pos or --task dep", c.format)
	}
	trees, err := c.survey.Labels(Dep)
	hasTrees = err != nil || len(trees) > 0 && trees[0].Filled
	return c, hasTrees, nil //nolint:nilerr // reading the trees reports it
}

// WithUPOS returns a copy of a treebank that has UPOS as its Tags, and no Heads.
func (c *Corpus) WithUPOS() (*Corpus, error) {
	annotations, err := c.Annotations()
	tagged := *c
	tagged.Sentences, tagged.writtenTags = slices.Clone(c.Sentences), nil
	for i, annotation := range annotations {
		tagged.Sentences[i].Tags, tagged.Sentences[i].Heads = annotation.UPOS, nil
	}
	return &tagged, err
}

// Annotations returns one for each sentence. Outside CoNLL-U they have only Tokens, one for each word.
func (c *Corpus) Annotations() ([]Annotation, error) {
	isAsRead := func(record *format.Record, sentence Sentence) bool { return len(record.Words) == len(sentence.Words) }
	if len(c.blocks) > 0 && c.format == FormatCoNLLU && slices.EqualFunc(c.records, c.Sentences, isAsRead) {
		return conllu.Annotations(c.File, c.blocks)
	}
	annotations := make([]Annotation, len(c.Sentences))
	for i, sentence := range c.Sentences {
		for j, word := range sentence.Words {
			annotations[i].Tokens = append(annotations[i].Tokens, Token{Form: word, Start: j, End: j + 1})
		}
	}
	return annotations, nil
}

// RawText returns the text that a treebank was made from, with a line for each paragraph that it marks.
func (c *Corpus) RawText() (string, error) {
	annotations, err := c.Annotations()
	var text strings.Builder
	gap := ""
	for i, annotation := range annotations {
		if annotation.StartsParagraph && i > 0 {
			gap = "\n"
		}
		text.WriteString(gap + textOf(annotation))
		gap = spaceAfter(annotation.Tokens[len(annotation.Tokens)-1])
	}
	return text.String() + "\n", err
}

// textOf trusts the comment only if it has the tokens' characters, since those are what is scored.
func textOf(annotation Annotation) string {
	var joined strings.Builder
	for _, token := range annotation.Tokens {
		joined.WriteString(token.Form + spaceAfter(token))
	}
	if withoutSpaces(annotation.Text) == withoutSpaces(joined.String()) {
		return annotation.Text
	}
	return strings.TrimSuffix(joined.String(), " ")
}

func spaceAfter(token Token) string {
	if token.NoSpaceAfter {
		return ""
	}
	return " "
}
