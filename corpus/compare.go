package corpus

import (
	"fmt"

	"golang.org/x/text/unicode/norm"
)

// SameWords returns an error that names the first place where two corpora
// differ in their words or in where their sentences end.
func SameWords(gold, predicted *Corpus) error {
	for i := range max(len(gold.Sentences), len(predicted.Sentences)) {
		goldWords, predictedWords := gold.wordsOf(i), predicted.wordsOf(i)
		for j := range max(len(goldWords), len(predictedWords)) {
			remedy := "score predictions that were made from the gold file's words"
			if j < len(goldWords) && j < len(predictedWords) {
				if goldWords[j] == predictedWords[j] {
					continue
				}
				if norm.NFC.String(goldWords[j]) == norm.NFC.String(predictedWords[j]) {
					remedy = "they look alike, so save both files in the same Unicode normal form"
				}
			}
			return fmt.Errorf("the words differ: %s, but %s; %s", gold.describe(i, j), predicted.describe(i, j), remedy)
		}
	}
	return nil
}

func (c *Corpus) wordsOf(sentence int) []string {
	if sentence >= len(c.Sentences) {
		return nil
	}
	return c.Sentences[sentence].Words
}

func (c *Corpus) describe(sentence, word int) string {
	words := c.wordsOf(sentence)
	switch last := len(c.Sentences) - 1; {
	case word < len(words):
		return fmt.Sprintf("%s has %.40q", c.Place(sentence, word), words[word])
	case sentence <= last:
		return c.Place(sentence, max(0, word-1)) + " ends the sentence"
	case last >= 0:
		return c.Place(last, max(0, len(c.wordsOf(last))-1)) + " ends the file"
	}
	return c.File.Name() + " is empty"
}

// Overlap returns how many sentences of b also occur, word for word, in a.
func Overlap(a, b []Sentence) int {
	inA := make(map[string]bool, len(a))
	for _, sentence := range a {
		inA[sentence.Key()] = true
	}
	count := 0
	for _, sentence := range b {
		if inA[sentence.Key()] {
			count++
		}
	}
	return count
}
