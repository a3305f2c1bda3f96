package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// contextWords is how many words stand on each side of an error.
const contextWords = 7

// errorList has every error. The page has no scripts, so its filters are radio buttons that style rules read.
type errorList struct {
	Kinds, Labels []filter
	Rows          []errorRow
}

type filter struct {
	Name   string
	Errors int
}

type errorRow struct {
	// Sentence counts from 1, and Line is that of its first word in the gold file.
	Sentence, Line int
	// Kind and Labels are places among the list's filters.
	Kind                 int
	Labels               []int
	Direction            direction
	Before, Words, After string
	Gold, Predicted      []answer
}

// answer is a label, with the words of its entity or with its head.
type answer struct{ Label, Words string }

func (r Run) errorList() *errorList {
	mistakes := r.test().Mistakes(r.shown())
	kinds, labels := map[string]int{}, map[string]int{}
	for _, m := range mistakes {
		kinds[m.Kind]++
		for _, label := range labelsIn(m) {
			labels[label]++
		}
	}
	list := &errorList{}
	var kindAt, labelAt map[string]int
	list.Kinds, kindAt = filtersOf(kinds)
	list.Labels, labelAt = filtersOf(labels)
	for _, m := range mistakes {
		row := r.errorRow(m)
		row.Kind = kindAt[m.Kind]
		for _, label := range labelsIn(m) {
			row.Labels = append(row.Labels, labelAt[label])
		}
		list.Rows = append(list.Rows, row)
	}
	return list
}

func labelsIn(m eval.Mistake) []string {
	seen := map[string]bool{}
	for _, item := range slices.Concat(m.Gold, m.Predicted) {
		seen[item.Label] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// filtersOf puts the commonest first, and tells each name's place.
func filtersOf(counts map[string]int) (filters []filter, places map[string]int) {
	names, _ := commonest(counts, len(counts))
	places = map[string]int{}
	for place, name := range names {
		filters, places[name] = append(filters, filter{name, counts[name]}), place
	}
	return filters, places
}

func (r Run) errorRow(m eval.Mistake) errorRow {
	sentence, at := r.HeldOut[m.Sentence], m.Place()
	words, first, end := sentence.Words, max(at.Start-contextWords, 0), min(at.End+contextWords, len(sentence.Words))
	row := errorRow{
		Sentence: m.Sentence + 1, Line: sentence.Line, Direction: sentenceDirection(words[first:end]),
		Before: quote(words[first:at.Start]), Words: quote(words[at.Start:at.End]), After: quote(words[at.End:end]),
		Gold: r.answers(words, m.Gold), Predicted: r.answers(words, m.Predicted),
	}
	if first > 0 {
		row.Before = "… " + row.Before
	}
	if end < len(words) {
		row.After += " …"
	}
	return row
}

func (r Run) answers(words []string, items []eval.Item) (answers []answer) {
	for _, item := range items {
		said := answer{Label: item.Label}
		if r.Task == corpus.NER {
			said.Words = quote(words[item.Start:item.End])
		} else if item.Head > 0 && item.Head <= len(words) {
			said.Words = fmt.Sprintf("of %s (%d)", isolate(words[item.Head-1]), item.Head)
		}
		answers = append(answers, said)
	}
	return answers
}

// quote joins at most mostWords.
func quote(words []string) string {
	var shown []string
	for _, word := range words[:min(mostWords, len(words))] {
		shown = append(shown, clip(word, longestLabel))
	}
	if len(words) > mostWords {
		shown = append(shown, "…")
	}
	return strings.Join(shown, " ")
}
