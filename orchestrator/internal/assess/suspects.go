package assess

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

const (
	mostSuspects = 20
	// firmConfidence is the least with which a disagreement counts. An entity of another type needs less, since slips are mostly that.
	firmConfidence, firmRetyped = 0.6, 0.4
	// usualTimes make a label the usual one of a word.
	usualTimes = 3
)

// Suspect is a stretch of labelled words that is likely to be a slip.
type Suspect struct {
	Sentence, Start, End int
	Confidence           float32
}

// Suspects returns the firmest first. A fold is too often sure and wrong to be believed alone. So it must find the
// same entity under another type, or give the label that the word usually has in place of one that it has nowhere else.
func (e Evidence) Suspects() (found []Suspect) {
	times := map[[2]string]int{}
	for _, gold := range e.Gold {
		for word, tag := range gold.Tags {
			times[[2]string{gold.Words[word], class(tag)}]++
		}
	}
	for i, gold := range e.Gold {
		said := e.Folded[i]
		if e.Task == corpus.NER {
			found = append(found, retyped(i, gold, said)...)
		}
		for word, tag := range gold.Tags {
			isOdd := times[[2]string{gold.Words[word], class(tag)}] == 1 && times[[2]string{gold.Words[word], class(said.Tags[word])}] >= usualTimes
			isRetyped := e.Task == corpus.NER && tag != labels.Outside && said.Tags[word] != labels.Outside
			hasOtherHead := said.Heads != nil && said.Heads[word] != gold.Heads[word]
			if isOdd && !isRetyped && !hasOtherHead && !dataset.IsOpen(gold, word) && said.Confidences[word] >= firmConfidence {
				found = append(found, Suspect{i, word, word + 1, said.Confidences[word]})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Suspect) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return found[:min(len(found), mostSuspects)]
}

// class is a tag without its B- or I-.
func class(tag string) string {
	_, kind := corpus.SplitTag(tag)
	return cmp.Or(kind, tag)
}

func retyped(sentence int, gold corpus.Sentence, said corpus.Prediction) (found []Suspect) {
	types := map[[2]int]string{}
	for _, entity := range corpus.Spans(said.Tags) {
		types[[2]int{entity.Start, entity.End}] = entity.Type
	}
	for _, entity := range corpus.Spans(gold.Tags) {
		other, confidence := types[[2]int{entity.Start, entity.End}], slices.Max(said.Confidences[entity.Start:entity.End])
		if other != "" && other != entity.Type && !dataset.IsOpen(gold, entity.Start) && confidence >= firmRetyped {
			found = append(found, Suspect{sentence, entity.Start, entity.End, confidence})
		}
	}
	return found
}
