package eval

import (
	"fmt"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// longestRun bounds the words that are aligned by their forms at once, which takes quadratic time.
const longestRun = 1000

// alignment pairs the words of two splittings of one text, as the CoNLL 2018 scorer does. Ordinary words
// are paired if they have the same characters. Around multiword tokens, they are paired by their forms.
type alignment struct {
	gold, system *text
	goldOf       []int // for each of the system's words; may be unaligned
}

// cursor is a place among a text's words.
type cursor struct {
	words []word
	at    int
}

func (c *cursor) isDone() bool { return c.at == len(c.words) }
func (c *cursor) next() *word  { return &c.words[c.at] }

// isWithin reports whether the next word belongs to a run of multiword tokens that ends at a byte.
func (c *cursor) isWithin(end int) bool {
	return !c.isDone() && (c.next().end <= end || c.next().inRange && c.next().start < end)
}

func align(gold, system *text) (*alignment, error) {
	a := &alignment{gold, system, slices.Repeat([]int{unaligned}, len(system.words))}
	g, s, lower := &cursor{words: gold.words}, &cursor{words: system.words}, cases.Lower(language.Und)
	for !g.isDone() && !s.isDone() {
		switch wanted, given := g.next(), s.next(); {
		case wanted.inRange || given.inRange:
			goldFirst, systemFirst := passRun(g, s)
			if max(g.at-goldFirst, s.at-systemFirst) > longestRun {
				return nil, fmt.Errorf("%s and %s: the multiword tokens that overlap here cover more than %d words; correct their ranges",
					gold.source.Place(wanted.sentence, wanted.index), system.source.Place(given.sentence, given.index), longestRun)
			}
			for _, pair := range commonForms(gold.forms(goldFirst, g.at, lower), system.forms(systemFirst, s.at, lower)) {
				a.goldOf[systemFirst+pair[1]] = goldFirst + pair[0]
			}
		case wanted.span == given.span:
			a.goldOf[s.at] = g.at
			g.at, s.at = g.at+1, s.at+1
		case given.start < wanted.start || given.start == given.end: // a space may be a word
			s.at++
		default:
			g.at++
		}
	}
	return a, nil
}

// passRun moves past a multiword token, those that overlap it in turn, and the words among them. It returns where they start.
func passRun(gold, system *cursor) (goldFirst, systemFirst int) {
	opener, other := gold, system
	if !gold.next().inRange {
		opener, other = system, gold
	}
	end := opener.next().end
	if !other.next().inRange && other.next().start < opener.next().start {
		other.at++ // it sticks out in front
	}
	goldFirst, systemFirst = gold.at, system.at
	for gold.isWithin(end) || system.isWithin(end) {
		earlier := gold
		if gold.isDone() || !system.isDone() && system.next().start < gold.next().start {
			earlier = system
		}
		if earlier.next().inRange {
			end = max(end, earlier.next().end)
		}
		earlier.at++
	}
	return goldFirst, systemFirst
}

// forms keeps the spaces only in the words of a multiword token, as the scorer does.
func (t *text) forms(first, end int, lower cases.Caser) []string {
	forms := make([]string, end-first)
	for i, w := range t.words[first:end] {
		if !w.inRange {
			w.form = t.charactersOf(w.form)
		}
		forms[i] = lower.String(w.form)
	}
	return forms
}

// commonForms returns the places, in gold and in system, of a longest common subsequence.
// Where there are several, the scorer's is the one that passes over gold words first.
func commonForms(gold, system []string) (pairs [][2]int) {
	longest := make([][]int, len(gold)+1) // of gold[g:] and system[s:]
	longest[len(gold)] = make([]int, len(system)+1)
	for g := range slices.Backward(gold) {
		longest[g] = make([]int, len(system)+1)
		for s := range slices.Backward(system) {
			if gold[g] == system[s] {
				longest[g][s] = 1 + longest[g+1][s+1]
			} else {
				longest[g][s] = max(longest[g+1][s], longest[g][s+1])
			}
		}
	}
	for g, s := 0, 0; g < len(gold) && s < len(system); {
		switch {
		case gold[g] == system[s]:
			pairs, g, s = append(pairs, [2]int{g, s}), g+1, s+1
		case longest[g+1][s] == longest[g][s]:
			g++
		default:
			s++
		}
	}
	return pairs
}

// goldHeadOf returns the gold word that a system's word is attached to, or root or unaligned.
func (a *alignment) goldHeadOf(word int) int {
	if head := a.system.words[word].head; head != root {
		return a.goldOf[head]
	}
	return root
}
