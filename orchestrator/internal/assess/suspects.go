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
	// firmConfidence is the least with which a disagreement is worth a person's time. Another type needs less, since slips are mostly that.
	firmConfidence, firmRetyped = 0.6, 0.4
)

// Suspect is a stretch of labelled words on which a model that has not seen them firmly disagrees.
type Suspect struct {
	Sentence, Start, End int
	Confidence           float32
}

// Suspects returns the firmest first. A name under another type comes before a difference in where one ends.
func (e Evidence) Suspects() (found []Suspect) {
	rank := map[Suspect]float32{}
	for i, gold := range e.Gold {
		said := e.Folded[i]
		differs := func(word int) bool {
			return !dataset.IsOpen(gold, word) && (said.Tags[word] != gold.Tags[word] || said.Heads != nil && said.Heads[word] != gold.Heads[word])
		}
		for word := 0; word < len(gold.Words); word++ {
			if !differs(word) {
				continue
			}
			suspect := Suspect{i, word, word + 1, said.Confidences[word]}
			for e.Task == corpus.NER && suspect.End < len(gold.Words) && differs(suspect.End) {
				suspect.Confidence = max(suspect.Confidence, said.Confidences[suspect.End])
				suspect.End++
			}
			rank[suspect], word = suspect.Confidence, suspect.End-1
			if retyped := suspect.retyped(gold, said); e.Task == corpus.NER && retyped >= firmRetyped {
				rank[suspect] = 1 + retyped
			}
			if rank[suspect] >= firmConfidence {
				found = append(found, suspect)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Suspect) int { return cmp.Compare(rank[b], rank[a]) })
	return found[:min(len(found), mostSuspects)]
}

// retyped returns the highest confidence with which one of the words is put in an entity of another type.
func (s Suspect) retyped(gold corpus.Sentence, said corpus.Prediction) (confidence float32) {
	for word := s.Start; word < s.End; word++ {
		_, labeled := corpus.SplitTag(gold.Tags[word])
		_, predicted := corpus.SplitTag(said.Tags[word])
		if gold.Tags[word] != labels.Outside && said.Tags[word] != labels.Outside && labeled != predicted {
			confidence = max(confidence, said.Confidences[word])
		}
	}
	return confidence
}
