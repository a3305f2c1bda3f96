package split

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"unicode"
)

const (
	mostAbbreviationLetters = 4
	// abbreviationEndRate is how often a sentence seems to end after an abbreviation all the same.
	abbreviationEndRate = 0.05
	// These are logarithms of odds. A sentence's last word seldom has a capital, so a word without one needs more.
	leastEvidence, leastEvidenceWithoutCapital = 3, 5
)

// use is one place of a word in raw text.
type use struct {
	written, word string // the second is folded
	hasStop       bool   // a single full stop follows
	opens         bool   // it comes after the certain end of a sentence
	isInside      bool   // it comes after a word, with nothing between them
	next          string // as it is written; nothing at the end of a line
}

// usesIn yields the words of some lines.
func usesIn(lines []string) iter.Seq[use] {
	return func(yield func(use) bool) {
		for _, line := range lines {
			u := use{opens: true}
			for chunk, rest := nextChunk(strings.ReplaceAll(line+" ", " . ", ". ")); chunk != ""; {
				next, afterNext := nextChunk(rest)
				marks := trailing(chunk, func(r rune) bool { return !isAlphanumeric(r) })
				u.written, u.next = bare(chunk), cmp.Or(bare(next), next)
				u.word, u.hasStop = fold(u.written), strings.HasPrefix(marks, ".") && !strings.HasPrefix(marks, "..")
				if u.written != "" && !yield(u) {
					return
				}
				u.opens = startsWithStop(u.written, marks) && (!u.hasStop || countLetters(u.written) > mostAbbreviationLetters) || u.opens && u.written == ""
				u.isInside, chunk, rest = marks == "" && isAlphanumeric(firstRune(next)), next, afterNext
			}
		}
	}
}

// habits counts how a word is used.
type habits struct {
	uses, stops, openings int
	lowerCase, asName     int // a name has its capital inside a sentence
}

func (h *habits) add(u use) {
	first := firstRune(u.written)
	h.uses++
	h.stops += countIf(u.hasStop)
	h.openings += countIf(u.opens)
	h.lowerCase += countIf(unicode.IsLower(first))
	h.asName += countIf(unicode.IsUpper(first) && u.isInside)
}

func habitsIn(lines []string) map[string]habits {
	all := map[string]habits{}
	for u := range usesIn(lines) {
		h := all[u.word]
		h.add(u)
		all[u.word] = h
		for _, clitic := range append(possibleSuffixes(u.word), possiblePrefix(u.word)) {
			if h := all[bare(clitic)]; clitic != "" {
				h.add(use{written: bare(clitic)})
				all[bare(clitic)] = h
			}
		}
	}
	return all
}

func countIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// seemsToOpen reports whether a word, as it is written after a stop, speaks for a new sentence and against a name.
func seemsToOpen(written string, h habits) bool {
	switch first := firstRune(written); {
	case unicode.IsUpper(first):
		return countLetters(written) > 1 && h.lowerCase+h.openings/2 > h.asName
	case isCaseless(first):
		return h.openings >= 2 && 5*h.openings >= h.uses
	}
	return false
}

// findAbbreviations returns the short words that mostly have a full stop, as Kiss and Strunk's Punkt does. So do the
// last verbs of many languages. But after an abbreviation, a line seldom ends, and the next word seldom opens sentences.
func findAbbreviations(lines []string, words map[string]habits) votes {
	ends, sureStops, sureEnds := map[string]int{}, 1, 0
	for u := range usesIn(lines) {
		if !u.hasStop {
			continue
		}
		seemsToEnd := countIf(u.next == "" || seemsToOpen(u.next, words[fold(u.next)]))
		if countLetters(u.word) > mostAbbreviationLetters {
			sureStops, sureEnds = sureStops+1, sureEnds+seemsToEnd
		} else if strings.TrimFunc(u.word, spells) == "" {
			ends[u.word] += seemsToEnd
		}
	}
	endRate := min(max(float64(sureEnds)/float64(sureStops), abbreviationEndRate), 0.9)
	found := votes{}
	for word, count := range ends {
		h := words[word]
		evidence := float64(count)*math.Log(abbreviationEndRate/endRate) + float64(h.stops-count)*math.Log((1-abbreviationEndRate)/(1-endRate))
		hasCapital := unicode.IsLower(firstRune(word)) && 2*h.lowerCase < h.uses
		isEvident := evidence >= leastEvidenceWithoutCapital || hasCapital && evidence >= leastEvidence
		if h.stops >= leastUses && 2*h.stops >= h.uses && isEvident {
			found[word] = h.stops
		}
	}
	return found
}
