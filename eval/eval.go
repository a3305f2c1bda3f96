// Package eval scores predicted tags and trees against gold ones, as the official scorers do.
package eval

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Score returns accuracy for POS, and entity scores as conlleval counts them
// for NER. It panics unless there is a predicted tag for each gold one.
// Trees are scored by ScoreTrees.
func Score(task corpus.Task, gold, predicted [][]string) Scores {
	if task == corpus.NER {
		return scoreEntities(gold, predicted, corpus.Spans)
	}
	scores := newScores(task, gold, predicted)
	correct := 0
	for i, tags := range gold {
		for j, tag := range tags {
			if tag == predicted[i][j] {
				correct++
			}
		}
	}
	scores.Accuracy = percent(correct, scores.Words)
	return scores
}

// ScoreSentences scores the predictions of any task.
func ScoreSentences(task corpus.Task, gold []corpus.Sentence, predictions []corpus.Prediction) Scores {
	if task == corpus.Dep {
		return ScoreTrees(gold, predictions)
	}
	tags := make([][]string, len(gold))
	for i, sentence := range gold {
		tags[i] = sentence.Tags
	}
	return Score(task, tags, TagsOf(predictions))
}

// TagsOf returns the tags of each prediction.
func TagsOf(predictions []corpus.Prediction) [][]string {
	tags := make([][]string, len(predictions))
	for i, prediction := range predictions {
		tags[i] = prediction.Tags
	}
	return tags
}

// ScoreStrict scores IOB2 entity tags as seqeval's strict mode does: an entity
// that doesn't open with B- is no entity. It panics as Score does.
func ScoreStrict(gold, predicted [][]string) Scores {
	return scoreEntities(gold, predicted, func(tags []string) []corpus.Span {
		return slices.DeleteFunc(corpus.Spans(tags), func(span corpus.Span) bool {
			prefix, _ := corpus.SplitTag(tags[span.Start])
			return prefix != 'B'
		})
	})
}

// Compare scores two labelled corpora, which must have the same words. With
// strict, entities are counted by ScoreStrict, from the tags as the files have them.
func Compare(task corpus.Task, gold, predicted *corpus.Corpus, strict bool) (Scores, error) {
	if err := corpus.SameWords(gold, predicted); err != nil {
		return Scores{}, err
	}
	strict = strict && task == corpus.NER
	for _, c := range []*corpus.Corpus{gold, predicted} {
		if err := CheckTags(c, strict); err != nil {
			return Scores{}, err
		}
	}
	if task == corpus.Dep {
		return compareTrees(gold, predicted)
	}
	if strict {
		return ScoreStrict(gold.WrittenTags(), predicted.WrittenTags()), nil
	}
	return Score(task, gold.Tags(), predicted.Tags()), nil
}

// CheckTags reports whether a corpus can be scored: every word has a tag, and with strict an IOB2 one.
func CheckTags(c *corpus.Corpus, strict bool) error {
	for i, tags := range c.WrittenTags() {
		if words := len(c.Sentences[i].Words); len(tags) != words {
			return fmt.Errorf("%s: %d tags for %d words; only labelled sentences can be scored", c.Place(i, 0), len(tags), words)
		}
		for j, tag := range tags {
			if prefix, _ := corpus.SplitTag(tag); strict && prefix != 'B' && prefix != 'I' && prefix != 'O' {
				return fmt.Errorf("%s: %q is not an IOB2 tag; score this file without --strict", c.Place(i, j), tag)
			}
		}
	}
	return nil
}

func newScores(task corpus.Task, gold, predicted [][]string) Scores {
	if !slices.EqualFunc(gold, predicted, func(a, b []string) bool { return len(a) == len(b) }) {
		panic("eval: gold and predicted tags differ in number")
	}
	scores := Scores{Task: task, Sentences: len(gold)}
	for _, tags := range gold {
		scores.Words += len(tags)
	}
	return scores
}

func scoreEntities(gold, predicted [][]string, spans func([]string) []corpus.Span) Scores {
	scores := newScores(corpus.NER, gold, predicted)
	scores.Types = map[string]TypeScores{}
	for i := range gold {
		isGold := map[corpus.Span]bool{}
		for _, span := range spans(gold[i]) {
			isGold[span] = true
			scores.Types[span.Type] = scores.Types[span.Type].plus(TypeScores{Gold: 1})
		}
		for _, span := range spans(predicted[i]) {
			found := TypeScores{Predicted: 1}
			if isGold[span] {
				found.Correct = 1
			}
			scores.Types[span.Type] = scores.Types[span.Type].plus(found)
		}
	}
	total := scores.total()
	scores.Precision, scores.Recall, scores.F1 = total.Precision, total.Recall, total.F1
	return scores
}
