package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

const (
	mostSuspects = 20
	// firmConfidence is the least with which a disagreement counts.
	firmConfidence = 0.8
	// usualTimes make a label the usual one of a word.
	usualTimes = 3
)

// Suspect is a stretch of labelled words that is likely to be a slip.
type Suspect struct {
	Sentence, Start, End int
	Confidence           float32
}

// Suspects returns the firmest first. A fold is too often sure and wrong to be believed alone. So no other sentence may
// bear the label out, and the fold must find the same entity under another type, or give the label that the word usually has.
func (e Evidence) Suspects() []Suspect {
	found := e.unusual()
	if e.Task == corpus.NER {
		found = append(found, e.retyped()...)
	}
	found = slices.DeleteFunc(found, func(s Suspect) bool {
		return s.Confidence < firmConfidence || dataset.IsOpen(e.Gold[s.Sentence], s.Start)
	})
	slices.SortStableFunc(found, func(a, b Suspect) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return found[:min(len(found), mostSuspects)]
}

// labelled is a word or a name with its class.
type labelled struct{ text, class string }

// unusual leaves out the words inside entities, since names hold ordinary words.
func (e Evidence) unusual() (found []Suspect) {
	times := map[labelled]int{}
	for _, gold := range e.Gold {
		for word, tag := range gold.Tags {
			times[labelled{gold.Words[word], class(tag)}]++
		}
	}
	for i, gold := range e.Gold {
		said := e.Folded[i]
		for word, tag := range gold.Tags {
			isOdd := times[labelled{gold.Words[word], class(tag)}] == 1 && times[labelled{gold.Words[word], class(said.Tags[word])}] >= usualTimes
			isInEntity := e.Task == corpus.NER && tag != labels.Outside
			hasOtherHead := said.Heads != nil && said.Heads[word] != gold.Heads[word]
			if isOdd && !isInEntity && !hasOtherHead {
				found = append(found, Suspect{i, word, word + 1, said.Confidences[word]})
			}
		}
	}
	return found
}

// class is a tag without its B- or I-.
func class(tag string) string {
	_, kind := corpus.SplitTag(tag)
	return cmp.Or(kind, tag)
}

func (e Evidence) retyped() (found []Suspect) {
	nameOf := func(gold corpus.Sentence, entity corpus.Span) labelled {
		return labelled{strings.Join(gold.Words[entity.Start:entity.End], " "), entity.Type}
	}
	times := map[labelled]int{}
	for _, gold := range e.Gold {
		for _, entity := range corpus.Spans(gold.Tags) {
			times[nameOf(gold, entity)]++
		}
	}
	for i, gold := range e.Gold {
		said, types := e.Folded[i], map[[2]int]string{}
		for _, entity := range corpus.Spans(said.Tags) {
			types[[2]int{entity.Start, entity.End}] = entity.Type
		}
		for _, entity := range corpus.Spans(gold.Tags) {
			if other := types[[2]int{entity.Start, entity.End}]; other != "" && other != entity.Type && times[nameOf(gold, entity)] == 1 {
				found = append(found, Suspect{i, entity.Start, entity.End, slices.Max(said.Confidences[entity.Start:entity.End])})
			}
		}
	}
	return found
}
