package match

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Labeled is a file of predictions, from which labels are carried over to other words.
type Labeled struct {
	index *Index
	// said is of all the file's words. A head is another word's number from 1, in all the file.
	said     corpus.Prediction
	entities []int // for each word, the first of its entity
}

// NewLabeled takes a prediction for each sentence. Entity tags are IOB2.
func NewLabeled(sentences [][]string, predictions []corpus.Prediction) *Labeled {
	l := &Labeled{index: NewIndex(sentences)}
	for sentence, prediction := range predictions {
		first := l.index.firsts[sentence]
		l.said.Tags = append(l.said.Tags, prediction.Tags...)
		l.said.Confidences = append(l.said.Confidences, make([]float32, len(prediction.Tags))...)
		copy(l.said.Confidences[first:], prediction.Confidences)
		for _, head := range prediction.Heads {
			if head > 0 {
				head += first
			}
			l.said.Heads = append(l.said.Heads, head)
		}
		l.entities = append(l.entities, stretch(first, len(prediction.Tags))...)
		for _, span := range corpus.Spans(prediction.Tags) {
			for word := span.Start; word < span.End; word++ {
				l.entities[first+word] = first + span.Start
			}
		}
	}
	return l
}

// Project returns what the file says of each word. Where it says nothing the tag is Open. A confidence of 0 is unknown.
func (l *Labeled) Project(task corpus.Task, words []string) corpus.Prediction {
	projected := corpus.Prediction{Tags: slices.Repeat([]string{corpus.Open}, len(words)), Confidences: make([]float32, len(words))}
	if task == corpus.Dep {
		projected.Heads = slices.Repeat([]int{corpus.OpenHead}, len(words))
	}
	found := l.index.Find(words)
	owners, entityBefore := mainWords(found), -1
	for word, overlaps := range found {
		if len(overlaps) == 0 {
			entityBefore = -1
			continue
		}
		theirs := slices.MaxFunc(overlaps, func(a, b Overlap) int { return cmp.Compare(a.Bytes, b.Bytes) }).Word
		if task == corpus.Dep {
			theirs, projected.Heads[word] = l.attach(word, overlaps, owners)
			if theirs < 0 {
				continue
			}
		}
		tag := l.said.Tags[theirs]
		if prefix, entityType := corpus.SplitTag(tag); task == corpus.NER && (prefix == 'B' || prefix == 'I') {
			tag = "B-" + entityType
			if l.entities[theirs] == entityBefore {
				tag = "I-" + entityType
			}
		}
		projected.Tags[word], projected.Confidences[word], entityBefore = tag, l.said.Confidences[theirs], l.entities[theirs]
	}
	return projected
}

// mainWords gives, for each of the file's words, the one of ours that has most of it.
func mainWords(found [][]Overlap) map[int]Overlap {
	owners := map[int]Overlap{}
	for word, overlaps := range found {
		for _, overlap := range overlaps {
			if overlap.Bytes > owners[overlap.Word].Bytes {
				owners[overlap.Word] = Overlap{word, overlap.Bytes}
			}
		}
	}
	return owners
}

// attach returns the file's word whose arc leaves one of ours, and that arc's head among ours. Without one it returns -1.
func (l *Labeled) attach(word int, overlaps []Overlap, owners map[int]Overlap) (theirs, head int) {
	for _, overlap := range overlaps {
		theirHead := l.said.Heads[overlap.Word]
		owner, inSentence := owners[theirHead-1]
		switch {
		case owners[overlap.Word].Word != word:
		case theirHead == 0:
			return overlap.Word, 0
		case theirHead > 0 && inSentence && owner.Word != word:
			return overlap.Word, 1 + owner.Word
		}
	}
	return -1, corpus.OpenHead
}
