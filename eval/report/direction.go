package report

import "golang.org/x/text/unicode/bidi"

// A browser orders boxes without regard to their text, so this file does for whole words
// what Unicode's bidirectional algorithm does for characters.

// direction is a value of HTML's dir attribute, or one of two kinds of word without a letter.
type direction string

const (
	leftToRight direction = "ltr"
	rightToLeft direction = "rtl"
	numeral     direction = "numeral"
	neutral     direction = ""
)

func directionOf(word string) direction {
	found := neutral
	for _, char := range word {
		switch properties, _ := bidi.LookupRune(char); properties.Class() {
		case bidi.L:
			return leftToRight
		case bidi.R, bidi.AL:
			return rightToLeft
		case bidi.EN, bidi.AN:
			found = numeral
		default:
		}
	}
	return found
}

// sentenceDirection goes by most words, not the first, which may be a foreign name.
func sentenceDirection(words []string) direction {
	votes := map[direction]int{}
	for _, word := range words {
		votes[directionOf(word)]++
	}
	if votes[rightToLeft] > 0 && votes[rightToLeft] >= votes[leftToRight] {
		return rightToLeft
	}
	return leftToRight
}

// phrase is the words from start up to end, which run in one direction.
type phrase struct {
	start, end int
	direction  direction
}

// phrasesOf sets apart the stretches that run against the sentence, such as "New York" in
// Arabic. They take in the punctuation between their words, and the numerals after them.
func phrasesOf(words []string, sentence direction) (phrases []phrase) {
	against := rightToLeft
	if sentence == rightToLeft {
		against = leftToRight
	}
	for start := 0; start < len(words); {
		next := phrase{start, start + 1, sentence}
		if directionOf(words[start]) == against {
			next.direction = against
			for i := start + 1; i < len(words) && directionOf(words[i]) != sentence; i++ {
				if directionOf(words[i]) != neutral {
					next.end = i + 1
				}
			}
		}
		if last := len(phrases) - 1; last >= 0 && phrases[last].direction == next.direction {
			phrases[last].end = next.end
		} else {
			phrases = append(phrases, next)
		}
		start = next.end
	}
	return phrases
}
