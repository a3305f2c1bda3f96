package dataset

import (
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// IsOpen reports whether a labelled sentence leaves a word's tag or head undecided.
func IsOpen(s corpus.Sentence, word int) bool {
	return s.Tags[word] == corpus.Open || s.Heads != nil && s.Heads[word] == corpus.OpenHead
}

// ScoreSettled returns the headline score on the words that are not open.
func ScoreSettled(task corpus.Task, gold []corpus.Sentence, predictions []corpus.Prediction) float64 {
	settled, said := make([]corpus.Sentence, len(gold)), make([]corpus.Prediction, len(gold))
	for i, s := range gold {
		for word := range s.Words {
			if IsOpen(s, word) {
				continue
			}
			settled[i].Words, settled[i].Tags = append(settled[i].Words, s.Words[word]), append(settled[i].Tags, s.Tags[word])
			said[i].Tags = append(said[i].Tags, predictions[i].Tags[word])
			if s.Heads != nil {
				settled[i].Heads, said[i].Heads = append(settled[i].Heads, s.Heads[word]), append(said[i].Heads, predictions[i].Heads[word])
			}
		}
	}
	return eval.ScoreSentences(task, settled, said).Headline()
}
