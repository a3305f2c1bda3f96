package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/polyview/polyview/corpus"
)

// text is a corpus laid out over its characters, without spaces. Two splittings of one text have the same characters.
type text struct {
	reading
	source            *corpus.Corpus
	characters        string
	tokens, sentences []span
	words             []word
	firstWords        []int // of each sentence
	has               columns
}

// span is the bytes of a text's characters from start up to, but not including, end.
type span struct{ start, end int }

func (s span) compare(other span) int { return cmp.Or(s.start-other.start, s.end-other.end) }

// word has the span of its token.
type word struct {
	span
	inRange         bool // it is part of a multiword token
	own             span // its part of the token, or all of it if the words' forms don't add up to the token's
	form, token     string
	sentence, index int

	upos, xpos, features, lemma, relation string
	head                                  int // among the text's words, or root
}

// A word's place among those of a text may also be one of these.
const (
	root      = -1
	unaligned = -2
)

// columns says what is known of a text's words.
type columns int

const (
	tags columns = 1 << iota
	trees
	morphology // XPOS, features and lemmas
)

// columnsOf has what a model of each task gives. Entities are in no column.
var columnsOf = map[corpus.Task]columns{corpus.POS: tags, corpus.Dep: trees, corpus.UD: tags | trees | morphology}

// reading says what counts as a corpus's text. The zero value is the CoNLL 2018 scorer's.
type reading struct {
	// skipsMarks leaves out invisible characters, which a splitter may take for spaces.
	skipsMarks bool
	// skipsRanges takes the words of a multiword token in its place, since most formats have only those.
	skipsRanges bool
}

func (r reading) charactersOf(form string) string {
	return strings.Map(func(character rune) rune {
		if unicode.IsSpace(character) || r.skipsMarks && unicode.Is(unicode.Cf, character) {
			return -1
		}
		return character
	}, form)
}

// commonText returns two corpora in the first reading that gives them the same text.
// If none does, the error is about the one in which they agree for longest.
func commonText(goldCorpus, systemCorpus *corpus.Corpus, readings []reading) (gold, system *text, err error) {
	furthest := -1
	var difference error
	for _, r := range readings {
		if gold, err = newText(goldCorpus, r); err != nil {
			return nil, nil, err
		}
		if system, err = newText(systemCorpus, r); err != nil || gold.characters == system.characters {
			return gold, system, err
		}
		if at := sharedLength(gold, system); gold.wordAt(at) > furthest {
			furthest, difference = gold.wordAt(at), differenceAt(at, gold, system)
		}
	}
	return nil, nil, difference
}

func newText(c *corpus.Corpus, r reading) (*text, error) {
	annotations, err := c.Annotations()
	if err != nil {
		return nil, err
	}
	t := &text{reading: r, source: c, words: make([]word, 0, c.WordCount())}
	var characters strings.Builder
	place := func(form string, words []word, isRange bool) {
		start := characters.Len()
		characters.WriteString(r.charactersOf(form))
		t.addToken(span{start, characters.Len()}, form, words, isRange)
	}
	for i, annotation := range annotations {
		start, words := characters.Len(), t.addWords(i, annotation)
		for _, token := range annotation.Tokens {
			if !r.skipsRanges {
				place(token.Form, words[token.Start:token.End], token.IsRange)
				continue
			}
			for j := token.Start; j < token.End; j++ {
				place(words[j].form, words[j:j+1], false)
			}
		}
		t.sentences = append(t.sentences, span{start, characters.Len()})
	}
	t.characters = characters.String()
	return t, nil
}

// addWords returns the text's own words for a sentence, which have no spans yet.
func (t *text) addWords(i int, annotation corpus.Annotation) []word {
	sentence, first := t.source.Sentences[i], len(t.words)
	t.firstWords = append(t.firstWords, first)
	for j, form := range sentence.Words {
		w := word{form: form, sentence: i, index: j, head: root}
		if annotation.UPOS != nil {
			t.has |= tags | morphology
			w.upos, w.xpos, w.lemma, w.features = annotation.UPOS[j], annotation.XPOS[j], annotation.Lemmas[j], universalFeatures(annotation.Features[j])
		}
		if sentence.Morphology != nil { // a model's, which may lack some columns
			said := sentence.Morphology[j]
			t.has |= tags | morphology
			w.upos, w.xpos, w.lemma = cmp.Or(said.UPOS, corpus.Empty), cmp.Or(said.XPOS, corpus.Empty), cmp.Or(said.Lemma, corpus.Empty)
			w.features = universalFeatures(said.Features)
		}
		if sentence.Heads == nil {
			t.has |= tags
			w.upos = sentence.Tags[j]
		} else {
			t.has |= trees
			w.relation = corpus.BaseRelation(sentence.Tags[j])
			if head := sentence.Heads[j]; head > 0 {
				w.head = first + head - 1
			}
		}
		t.words = append(t.words, w)
	}
	return t.words[first:]
}

func (t *text) addToken(at span, form string, words []word, isRange bool) {
	t.tokens = append(t.tokens, at)
	var joined strings.Builder
	for i := range words {
		w, start := &words[i], at.start+joined.Len()
		joined.WriteString(t.charactersOf(w.form))
		w.span, w.own, w.token, w.inRange = at, span{start, at.start + joined.Len()}, form, isRange
	}
	if joined.String() != t.charactersOf(form) {
		for i := range words {
			words[i].own = at
		}
	}
}

// sharedLength returns how many bytes two texts start with alike.
func sharedLength(a, b *text) (length int) {
	for length < min(len(a.characters), len(b.characters)) && a.characters[length] == b.characters[length] {
		length++
	}
	return length
}

// wordAt returns the first word whose token holds a byte, or else the number of words.
func (t *text) wordAt(at int) int {
	i, _ := slices.BinarySearchFunc(t.words, at+1, func(w word, end int) int { return w.end - end })
	return i
}

func differenceAt(at int, gold, system *text) error {
	remedy := "score predictions that were made from the gold file's text"
	if norm.NFC.String(gold.characters) == norm.NFC.String(system.characters) {
		remedy = "they look alike, so save both files in the same Unicode normal form"
	}
	return fmt.Errorf("the texts differ: %s, but %s; %s", gold.describe(at), system.describe(at), remedy)
}

func (t *text) describe(at int) string {
	if len(t.words) == 0 {
		return t.source.File.Name() + " is empty"
	}
	if i := t.wordAt(at); i < len(t.words) {
		return fmt.Sprintf("%s has %.40q", t.place(i), t.words[i].token)
	}
	return t.place(len(t.words)-1) + " ends the file"
}

func (t *text) place(word int) string {
	return t.source.Place(t.words[word].sentence, t.words[word].index)
}

// sentenceAt returns the sentence that holds a byte, or else the last.
func (t *text) sentenceAt(at int) int {
	return t.words[min(t.wordAt(at), len(t.words)-1)].sentence
}
