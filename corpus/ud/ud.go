// Package ud turns a treebank's columns into labels that a model can choose among, and back. It also has the
// rules of Universal Dependencies that a tree can be held to.
package ud

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/corpus"
)

// The names of columns. Each feature is a column of its own, such as feats.Case.
const (
	UPOS, XPOS, Lemma = "upos", "xpos", "lemma"
	featurePrefix     = "feats."
)

// Scheme is what a model gives besides its main labels, which are a tree or, without one, UPOS.
type Scheme struct {
	// Columns start with UPOS, if they have it.
	Columns []Column `json:"columns"`
	Rules   Rules    `json:"rules,omitempty"`
}

// Column is one choice that is made for each word. The labels of Lemma are edits of the word.
type Column struct {
	Name   string   `json:"name"`
	Labels []string `json:"labels"`
}

// Learn returns the columns that some sentences fill, and the rules that their trees obey. The task is that of
// the main labels. Beside trees, isTaught brings in UPOS even if the sentences lack it.
func Learn(task corpus.Task, sentences []corpus.Sentence, isTaught bool) *Scheme {
	labels := map[string]map[string]bool{}
	for _, sentence := range sentences {
		for _, word := range sentence.Morphology {
			for name, value := range cellsOf(word) {
				if labels[name] == nil {
					labels[name] = map[string]bool{corpus.Empty: true}
				}
				labels[name][value] = true
			}
		}
	}
	s := &Scheme{}
	if task == corpus.Dep && (isTaught || labels[UPOS] != nil) {
		s.Columns, s.Rules = []Column{{UPOS, slices.Sorted(slices.Values(corpus.UniversalTags))}}, obeyedBy(sentences)
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if name == Lemma {
			s.Columns = append(s.Columns, Column{name, learnEdits(sentences)})
		} else if name != UPOS {
			s.Columns = append(s.Columns, Column{name, slices.Sorted(maps.Keys(labels[name]))})
		}
	}
	return s
}

// cellsOf returns a word's values by column, without those that are empty or open.
func cellsOf(word corpus.Morphology) map[string]string {
	cells := map[string]string{UPOS: word.UPOS, XPOS: word.XPOS, Lemma: word.Lemma}
	for feature := range strings.SplitSeq(word.Features, "|") {
		name, value, _ := strings.Cut(feature, "=")
		cells[featurePrefix+name] = value
	}
	maps.DeleteFunc(cells, func(_, value string) bool { return !corpus.IsFilled(value) })
	return cells
}

// All returns the columns. A nil scheme has none.
func (s *Scheme) All() []Column {
	if s == nil {
		return nil
	}
	return s.Columns
}

// LabelsOf returns those of the column with that name, or nil if there is none.
func (s *Scheme) LabelsOf(name string) []string {
	for _, column := range s.All() {
		if column.Name == name {
			return column.Labels
		}
	}
	return nil
}

// String lists the columns, as in "UPOS, 12 features and lemmas".
func (s *Scheme) String() string {
	var names []string
	features := 0
	for _, column := range s.Columns {
		if name, isPlain := map[string]string{UPOS: "UPOS", XPOS: "XPOS", Lemma: "lemmas"}[column.Name]; isPlain {
			names = append(names, name)
		} else {
			features++
		}
	}
	if features > 0 {
		names = append(names, english.Plural(features, "feature", ""))
	}
	if names == nil {
		return "none"
	}
	return english.WordSeries(names, "and")
}

// Encode returns each word's label in each column, or -1 where that is open. A sentence in which no word has
// features, or none an XPOS, is taken to be unfinished there.
func (s *Scheme) Encode(sentence corpus.Sentence) (byColumn [][]int) {
	cells := make([]map[string]string, len(sentence.Morphology))
	for i, word := range sentence.Morphology {
		cells[i] = cellsOf(word)
	}
	for _, column := range s.All() {
		written := func(word corpus.Morphology) string { return *column.cell(&word) }
		isBegun := slices.ContainsFunc(sentence.Morphology, func(word corpus.Morphology) bool { return corpus.IsFilled(written(word)) })
		labels := slices.Repeat([]int{-1}, len(sentence.Words))
		for i, word := range sentence.Morphology {
			value, isFilled := cells[i][column.Name]
			switch {
			case isFilled && column.Name == Lemma:
				value = editOf(sentence.Words[i], value).label()
			case !isFilled && isBegun && written(word) != corpus.Open:
				value = corpus.Empty
			}
			if at, found := slices.BinarySearch(column.Labels, value); found {
				labels[i] = at
			}
		}
		byColumn = append(byColumn, labels)
	}
	return byColumn
}

// cell returns the place of a column's value. The features share theirs.
func (c Column) cell(word *corpus.Morphology) *string {
	switch c.Name {
	case UPOS:
		return &word.UPOS
	case XPOS:
		return &word.XPOS
	case Lemma:
		return &word.Lemma
	default:
		return &word.Features
	}
}

// Decode gives each word its likeliest labels. It takes each column's probabilities [words, labels].
func (s *Scheme) Decode(words []string, probabilities [][]float32) []corpus.Morphology {
	decoded, features := make([]corpus.Morphology, len(words)), make([][]string, len(words))
	for c, column := range s.Columns {
		for i, word := range words {
			row := probabilities[c][i*len(column.Labels):][:len(column.Labels)]
			value := column.Labels[slices.Index(row, slices.Max(row))]
			name, isFeature := strings.CutPrefix(column.Name, featurePrefix)
			switch {
			case column.Name == Lemma:
				value, _ = parseEdit(value).apply(word)
			case isFeature:
				if value != corpus.Empty {
					features[i] = append(features[i], name+"="+value)
				}
				value = corpus.Empty
			}
			*column.cell(&decoded[i]) = value
		}
	}
	for i, own := range features {
		if slices.SortFunc(own, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }); own != nil {
			decoded[i].Features = strings.Join(own, "|")
		}
	}
	return decoded
}
