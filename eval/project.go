package eval

import (
	"slices"

	"github.com/polyview/polyview/corpus"
)

// NoWord is the tag of a word on the side that lacks it. It counts as no item there.
const NoWord = "(no word)"

// extra is a system's word or entity that has no place on the gold words. It goes at the end of a gold sentence.
type extra struct {
	sentence  int
	form, tag string
}

// projectWords gives each gold word the tag, or the head and relation, of the word that is aligned with it.
func (a *alignment) projectWords(task corpus.Task) (predictions []corpus.Prediction, extras []extra) {
	predictions = make([]corpus.Prediction, len(a.gold.sentences))
	for i, sentence := range a.gold.source.Sentences {
		predictions[i] = padded(task, corpus.Prediction{}, len(sentence.Words))
	}
	for i, w := range a.system.words {
		tag := w.upos
		if task == corpus.Dep {
			tag = w.relation
		}
		if a.goldOf[i] == unaligned {
			extras = append(extras, extra{a.gold.sentenceAt(w.start), w.form, tag})
			continue
		}
		gold := a.gold.words[a.goldOf[i]]
		prediction := predictions[gold.sentence]
		prediction.Tags[gold.index] = tag
		switch head := a.goldHeadOf(i); {
		case task != corpus.Dep:
		case head == root:
			prediction.Heads[gold.index] = 0
		case head != unaligned && a.gold.words[head].sentence == gold.sentence:
			prediction.Heads[gold.index] = a.gold.words[head].index + 1
		}
	}
	return predictions, extras
}

// entity is a type on some of a text's characters.
type entity struct {
	span
	label string
}

// projectEntities puts a system's entities on the gold words that have the same characters. It takes them as the system's file tags them.
func (a *alignment) projectEntities(test Test, labeled []corpus.Prediction) (predictions []corpus.Prediction, extras []extra) {
	all := slices.Repeat([]string{outside}, len(a.gold.words))
	put := func(first, last int, label string) bool {
		if first > last || a.gold.words[first].sentence != a.gold.words[last].sentence {
			return false
		}
		if slices.ContainsFunc(all[first:last+1], func(tag string) bool { return tag != outside }) {
			return false
		}
		copy(all[first:], slices.Repeat([]string{"I-" + label}, last+1-first))
		all[first] = "B-" + label
		return true
	}
	// Offsets can't tell the words of some multiword tokens apart, so the right entities take their words first.
	wanted := map[entity][][2]int{}
	for i, sentence := range test.Gold {
		for _, item := range test.itemsOf(sentence.Tags, nil) {
			found, words := a.gold.entityOf(i, item)
			wanted[found] = append(wanted[found], words)
		}
	}
	var wrong []entity
	for i, prediction := range labeled {
		for _, item := range test.itemsOf(prediction.Tags, nil) {
			if given, _ := a.system.entityOf(i, item); len(wanted[given]) == 0 {
				wrong = append(wrong, given)
			} else {
				put(wanted[given][0][0], wanted[given][0][1], given.label)
				wanted[given] = wanted[given][1:]
			}
		}
	}
	for _, given := range wrong {
		if first, last, fits := a.gold.wordsOn(given.span); !fits || !put(first, last, given.label) {
			extras = append(extras, extra{a.gold.sentenceAt(given.start), a.gold.characters[given.start:given.end], "B-" + given.label})
		}
	}
	for i, first := range a.gold.firstWords {
		predictions = append(predictions, corpus.Prediction{Tags: slices.Clip(all[first : first+len(test.Gold[i].Tags)])})
	}
	return predictions, extras
}

const outside = "O"

// entityOf also returns the entity's first and last word among those of the text.
func (t *text) entityOf(sentence int, item Item) (entity, [2]int) {
	first, last := t.firstWords[sentence]+item.Start, t.firstWords[sentence]+item.End-1
	return entity{span{t.words[first].own.start, t.words[last].own.end}, item.Label}, [2]int{first, last}
}

// wordsOn returns the first and the last of the words that have just these characters, if any do.
func (t *text) wordsOn(at span) (first, last int, fits bool) {
	first, starts := slices.BinarySearchFunc(t.words, at.start, func(w word, start int) int { return w.own.start - start })
	after, _ := slices.BinarySearchFunc(t.words, at.end+1, func(w word, end int) int { return w.own.end - end })
	return first, after - 1, starts && after > 0 && t.words[after-1].own.end == at.end
}

// addExtras makes a word for each system's extras, in the test and in the predictions of all systems.
func (t Test) addExtras(predictions [][]corpus.Prediction, extras [][]extra) {
	for i := range t.Gold {
		t.Gold[i].Words = slices.Clip(t.Gold[i].Words) // they are the corpus's
	}
	places := make([][]int, len(extras)) // of the extras, among their sentences' words
	for k := range predictions {
		for _, e := range extras[k] {
			sentence := &t.Gold[e.sentence]
			places[k], sentence.Words = append(places[k], len(sentence.Words)), append(sentence.Words, "["+e.form+"]")
		}
	}
	for i, sentence := range t.Gold {
		if len(sentence.Words) == len(sentence.Tags) {
			continue
		}
		gold := padded(t.Task, corpus.Prediction{Tags: sentence.Tags, Heads: sentence.Heads}, len(sentence.Words))
		t.Gold[i].Tags, t.Gold[i].Heads = gold.Tags, gold.Heads
		for k := range predictions {
			predictions[k][i] = padded(t.Task, predictions[k][i], len(sentence.Words))
		}
	}
	for k := range predictions {
		for j, e := range extras[k] {
			predictions[k][e.sentence].Tags[places[k][j]] = e.tag
		}
	}
}

// padded returns a copy of a sentence's labels that says NoWord of the further words.
func padded(task corpus.Task, labels corpus.Prediction, words int) corpus.Prediction {
	missing := words - len(labels.Tags)
	labels.Tags = slices.Concat(labels.Tags, slices.Repeat([]string{NoWord}, missing))
	if task == corpus.Dep {
		labels.Heads = slices.Concat(labels.Heads, slices.Repeat([]int{corpus.OpenHead}, missing))
	}
	return labels
}
