package ud

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/polyview/polyview/corpus"
)

// edit makes a lemma of a word. It may put the word in small letters, and then replaces its start and its end.
type edit struct {
	lowers             bool
	oldStart, newStart string
	oldEnd, newEnd     string
}

const (
	lowering, keeping = "lower", "keep"
	// longestEdited bytes bound the search for what a word and its lemma share.
	longestEdited = 200
	// An edit of at most fewLetters at one end is too short to give a word away, unless it is the whole word.
	fewLetters = 6
	// A word in small letters that commonIn sentences have is no name, and no secret.
	commonIn = 3
)

// editOf keeps the longest stretch that a word and its lemma have in common.
func editOf(word, lemma string) edit {
	word, lemma = norm.NFC.String(word), norm.NFC.String(lemma)
	e := edit{lowers: lemma == strings.ToLower(lemma)}
	if e.lowers {
		word = strings.ToLower(word)
	}
	shared := ""
	if word == lemma {
		shared = word
	} else if len(word) <= longestEdited {
		shared = longestShared(word, lemma)
	}
	e.oldStart, e.oldEnd, _ = strings.Cut(word, shared)
	e.newStart, e.newEnd, _ = strings.Cut(lemma, shared)
	return e
}

func longestShared(a, b string) (longest string) {
	for start := range a {
		for end := start + len(longest) + 1; end <= len(a) && strings.Contains(b, a[start:end]); end++ {
			if utf8.ValidString(a[start:end]) {
				longest = a[start:end]
			}
		}
	}
	return longest
}

// label has tabs between the parts, since no word has one.
func (e edit) label() string {
	casing := keeping
	if e.lowers {
		casing = lowering
	}
	return strings.Join([]string{casing, e.oldStart, e.newStart, e.oldEnd, e.newEnd}, "\t")
}

func parseEdit(label string) edit {
	parts := append(strings.Split(label, "\t"), "", "", "", "")
	return edit{parts[0] == lowering, parts[1], parts[2], parts[3], parts[4]}
}

// apply returns the word itself if the edit does not fit it.
func (e edit) apply(word string) (lemma string, fits bool) {
	stem := norm.NFC.String(word)
	if e.lowers {
		stem = strings.ToLower(stem)
	}
	if stem, fits = e.stem(stem); !fits {
		return word, false
	}
	return e.newStart + stem + e.newEnd, true
}

// stem takes a word in the edit's letter case.
func (e edit) stem(word string) (stem string, fits bool) {
	stem, starts := strings.CutPrefix(word, e.oldStart)
	stem, ends := strings.CutSuffix(stem, e.oldEnd)
	changed := e.newStart + e.newEnd
	leavesGap := e.newStart == "" && strings.HasPrefix(stem, " ") || e.newEnd == "" && strings.HasSuffix(stem, " ")
	return stem, starts && ends && len(stem)+len(changed) > 0 && !leavesGap
}

// learnEdits returns the labels of those that some sentences show. A model gets shared, so it leaves out
// any that spells much of a name or of a rare word.
func learnEdits(sentences []corpus.Sentence) []string {
	type use struct {
		words     map[string]bool
		sentences map[int]bool
	}
	uses := map[edit]use{}
	for number, sentence := range sentences {
		for i, word := range sentence.Morphology {
			if !corpus.IsFilled(word.Lemma) {
				continue
			}
			e := editOf(sentence.Words[i], word.Lemma)
			if uses[e].words == nil {
				uses[e] = use{map[string]bool{}, map[int]bool{}}
			}
			uses[e].words[strings.ToLower(norm.NFC.String(sentence.Words[i]))] = true
			if e.lowers && word.UPOS != "PROPN" {
				uses[e].sentences[number] = true
			}
		}
	}
	labels := map[string]bool{edit{lowers: true}.label(): true, edit{}.label(): true}
	for e, use := range uses {
		start, end := e.oldStart+e.newStart, e.oldEnd+e.newEnd
		isShort := (start == "" || end == "") && utf8.RuneCountInString(start+end) <= fewLetters
		if isShort && !use.words[strings.ToLower(e.oldStart+e.oldEnd)] || len(use.words) > 1 || len(use.sentences) >= commonIn {
			labels[e.label()] = true
		}
	}
	return slices.Sorted(maps.Keys(labels))
}

// Fits tells whether each of the column's labels can be that of each word: [words, labels]. It is nil unless they are edits.
func (c Column) Fits(words []string) (fits []bool) {
	if c.Name != Lemma {
		return nil
	}
	edits := make([]edit, len(c.Labels))
	for i, label := range c.Labels {
		edits[i] = parseEdit(label)
	}
	for _, word := range corpus.Composed(words) {
		lowered := strings.ToLower(word)
		for _, e := range edits {
			cased := word
			if e.lowers {
				cased = lowered
			}
			_, fit := e.stem(cased)
			fits = append(fits, fit)
		}
	}
	return fits
}
