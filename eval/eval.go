// Package eval scores predicted tags and trees against gold ones, as the official scorers do.
package eval

import (
	"slices"
	"sort"

	"github.com/polyview/polyview/corpus"
)

// Test is the gold sentences of a task. Their words may be left out.
// Its methods panic unless they get a tag for each gold one, and for a parser a head.
//
// Entities are counted as conlleval does. Trees are counted as the CoNLL 2018 scorer
// does: with punctuation, and without subtypes.
type Test struct {
	Task corpus.Task
	Gold []corpus.Sentence
	// Strict counts as seqeval's strict IOB2 does: an entity that doesn't open with B- is no entity.
	Strict bool
	// SkipsOpen leaves out the items on words whose gold label is left open.
	SkipsOpen bool
}

// Item is what a score counts: an entity, a word with its tag, or a word with its relation and head.
type Item struct {
	// Start and End are the indices of its first word and of the one after its last.
	Start, End int
	Label      string
	Head       int
}

// Score scores the tags of each sentence, for NER or POS.
func Score(task corpus.Task, gold, predicted [][]string) Scores {
	sentences, predictions := make([]corpus.Sentence, len(gold)), make([]corpus.Prediction, len(predicted))
	for i, tags := range gold {
		sentences[i].Tags = tags
	}
	for i, tags := range predicted {
		predictions[i].Tags = tags
	}
	return ScoreSentences(task, sentences, predictions)
}

// ScoreSentences scores the predictions of any task.
func ScoreSentences(task corpus.Task, gold []corpus.Sentence, predictions []corpus.Prediction) Scores {
	return Test{Task: task, Gold: gold}.Score(predictions)
}

// Score gives Types for NER alone.
func (t Test) Score(predictions []corpus.Prediction) Scores {
	scores, byLabel := Scores{Task: t.Task, Sentences: len(t.Gold)}, t.ByLabel(predictions)
	var attached tally
	for i, gold := range t.Gold {
		for word, tag := range gold.Tags {
			if predictions[i].Tags[word] != NoWord {
				attached.predicted++
			}
			if tag == NoWord {
				continue
			}
			attached.gold++
			if t.Task == corpus.Dep && gold.Heads[word] == predictions[i].Heads[word] {
				attached.correct++
			}
		}
	}
	scores.Words = attached.gold
	switch total := totalOf(byLabel); t.Task {
	case corpus.NER:
		scores.Precision, scores.Recall, scores.F1, scores.Types = total.Precision, total.Recall, total.F1, byLabel
	case corpus.Dep:
		scores.UAS, scores.LAS = attached.f1(), total.F1
	default:
		scores.Accuracy = total.F1
	}
	return scores
}

// ByLabel scores each entity type, tag or relation. A parser's word is right if its head is too.
func (t Test) ByLabel(predictions []corpus.Prediction) map[string]TypeScores {
	counts := map[string]tally{}
	t.walk(predictions, func(_ int, label string, one tally) { counts[label] = counts[label].plus(one) })
	scores := map[string]TypeScores{}
	for label, counted := range counts {
		scores[label] = counted.scores()
	}
	return scores
}

// walk counts each gold and each predicted item.
func (t Test) walk(predictions []corpus.Prediction, count func(sentence int, label string, one tally)) {
	if len(predictions) != len(t.Gold) {
		panic("eval: gold and predicted sentences differ in number")
	}
	for i, prediction := range predictions {
		gold, predicted := t.Items(t.Gold[i], prediction)
		for _, item := range gold {
			count(i, item.Label, tally{gold: 1})
		}
		for _, item := range predicted {
			found := tally{predicted: 1}
			if slices.Contains(overlapping(gold, item), item) {
				found.correct = 1
			}
			count(i, item.Label, found)
		}
	}
}

// Items returns those of both sides, each in the order of the words.
func (t Test) Items(sentence corpus.Sentence, prediction corpus.Prediction) (gold, predicted []Item) {
	if len(sentence.Tags) != len(prediction.Tags) {
		panic("eval: gold and predicted tags differ in number")
	}
	isOpen := func(item Item) bool {
		openHead := sentence.Heads != nil && sentence.Heads[item.Start] == corpus.OpenHead
		return t.SkipsOpen && (openHead || slices.Contains(sentence.Tags[item.Start:item.End], corpus.Open))
	}
	return slices.DeleteFunc(t.itemsOf(sentence.Tags, sentence.Heads), isOpen), slices.DeleteFunc(t.itemsOf(prediction.Tags, prediction.Heads), isOpen)
}

func (t Test) itemsOf(tags []string, heads []int) (items []Item) {
	if t.Task == corpus.NER {
		for _, span := range corpus.Spans(tags) {
			if prefix, _ := corpus.SplitTag(tags[span.Start]); prefix == 'B' || !t.Strict && span.Type != NoWord {
				items = append(items, Item{Start: span.Start, End: span.End, Label: span.Type})
			}
		}
		return items
	}
	for word, tag := range tags {
		if tag == NoWord {
			continue
		}
		item := Item{Start: word, End: word + 1, Label: tag}
		if t.Task == corpus.Dep {
			item.Label, item.Head = corpus.BaseRelation(tag), heads[word]
		}
		items = append(items, item)
	}
	return items
}

// overlapping returns those of one side's items that share a word with the other.
func overlapping(items []Item, other Item) []Item {
	first := sort.Search(len(items), func(i int) bool { return items[i].End > other.Start })
	end := sort.Search(len(items), func(i int) bool { return items[i].Start >= other.End })
	return items[first:end]
}
