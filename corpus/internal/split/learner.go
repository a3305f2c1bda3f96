package split

import (
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Learner finds how to split raw text. The zero value has only the labelled sentences to go by.
type Learner struct {
	// Like, if there are any, are the sentences to learn from in place of the labelled ones.
	Like []tagging.Sentence
	// KeepWhole has words that must never be split.
	KeepWhole []string
	// AsReleased learns only the lists that Unicode's rules take, for a run that the first releases began.
	AsReleased bool

	words                  map[string]habits
	abbreviations, phrases []string
}

// Read takes what lines of raw text show, in place of what any others did.
func (l *Learner) Read(text []string) {
	l.words = habitsIn(text)
	l.abbreviations, l.phrases = findAbbreviations(text, l.words).winners(), findPhrases(text, l.words)
}

func (l *Learner) Learn(labeled []tagging.Sentence) (*Splitting, error) {
	return l.learn(l.examples(labeled))
}

func (l *Learner) examples(labeled []tagging.Sentence) []tagging.Sentence {
	if len(l.Like) > 0 {
		return l.Like
	}
	return labeled
}

func (l *Learner) learn(examples []tagging.Sentence) (*Splitting, error) {
	if l.AsReleased {
		return learnLists(examples, 0).Keeping(l.KeepWhole...)
	}
	words, learnt := newVocabulary(examples, l.words), learnLists(examples, Version)
	learnt.Abbreviations = slices.DeleteFunc(slices.Clone(l.abbreviations), words.isName)
	sentences := writtenSample(examples, New(learnt))
	learnt.learnContractions(sentences)
	if tagging.Share(sentences, written.hasPhrase) > 0.5 {
		learnt.Phrases = slices.DeleteFunc(slices.Clone(l.phrases), func(pair string) bool { return slices.ContainsFunc(strings.Fields(pair), words.isName) })
	}
	for _, word := range slices.Concat(learnt.Whole, learnt.Prefixes, learnt.Suffixes, slices.Sorted(maps.Keys(learnt.Contractions))) {
		if !words.isCommon(word) {
			learnt.Private = append(learnt.Private, word)
		}
	}
	learnt.Corrections = learnCorrections(sentences, learnt, words)
	return learnt.Keeping(l.KeepWhole...)
}

// mostExampleWords bounds the time and memory of learning from a large corpus.
const mostExampleWords = 30_000

// evenSample returns sentences from all over a corpus, with about so many words.
func evenSample(labeled []tagging.Sentence, mostWords int) (sample []tagging.Sentence) {
	words := 0
	for _, sentence := range labeled {
		words += len(sentence.Words)
	}
	for i := 0; i < len(labeled); i += 1 + words/mostWords {
		if len(labeled[i].Words) > 0 {
			sample = append(sample, labeled[i])
		}
	}
	return sample
}

func writtenSample(labeled []tagging.Sentence, rules Splitter) (sentences []written) {
	for _, sentence := range evenSample(labeled, mostExampleWords) {
		sentences = append(sentences, writtenAs(sentence, rules))
	}
	return sentences
}
