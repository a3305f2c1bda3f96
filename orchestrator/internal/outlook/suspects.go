package outlook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xrash/smetrics"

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

// Twins returns the pairs of entity types or tags that are probably one: the same but for case, an ending or one letter.
// Of the names that a standard has, none is another's twin.
func Twins(task corpus.Task, tags []string) (pairs [][2]string) {
	var names []string
	for _, tag := range tags {
		if task == corpus.NER {
			_, tag = corpus.SplitTag(tag)
		}
		names = append(names, tag)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	standard := labels.Target(task, nil)
	if task == corpus.POS {
		standard = corpus.UniversalTags
	}
	for i, a := range names {
		for _, b := range names[i+1:] {
			isSubtype := task == corpus.Dep && (corpus.BaseRelation(a) == corpus.BaseRelation(b) || strings.Contains(a+b, ":"))
			areStandard := slices.Contains(standard, a) && slices.Contains(standard, b)
			if !isSubtype && !areStandard && areAlike(strings.ToUpper(a), strings.ToUpper(b)) {
				pairs = append(pairs, [2]string{a, b})
			}
		}
	}
	return pairs
}

func areAlike(a, b string) bool {
	const shortest = 3
	if min(len(a), len(b)) < shortest {
		return false
	}
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) || smetrics.WagnerFischer(a, b, 1, 1, 1) <= 1
}
