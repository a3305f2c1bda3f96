package ud

import (
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// Rules names some of those that the validator of Universal Dependencies checks at its level 3.
type Rules []string

// Two rules are about heads, and the others about relations.
const punctuationIsLeaf, punctuationIsProjective = "punctuation is a leaf", "punctuation is projective"

// rules tell whether a word breaks them.
var rules = map[string]func(t tree, word int) bool{
	punctuationIsLeaf: func(t tree, word int) bool {
		return t.heads[word] > 0 && t.isPunctuation(t.heads[word]-1) && !t.isPunctuation(word)
	},
	punctuationIsProjective: func(t tree, word int) bool { return t.isPunctuation(word) && t.crosses(word, t.heads[word]) },

	"relations fit tags":      tree.misfitsTag,
	"chains run rightward":    func(t tree, word int) bool { return rightward.has(t.base(word)) && t.heads[word] > word },
	"function words are bare": tree.burdensFunctionWord,
	"one subject":             func(t tree, word int) bool { return t.hasTwin(word, isSubject) },
	"one object":              func(t tree, word int) bool { return t.hasTwin(word, isObject) },
}

// names is a list with spaces between.
type names string

func (n names) has(name string) bool { return slices.Contains(strings.Fields(string(n)), name) }

const (
	rightward names = "conj fixed flat goeswith appos"
	// anywhere are the relations by which any function word may have dependents.
	anywhere names = "goeswith reparandum conj punct"
)

var (
	// A word with one of these relations must have one of those tags, or must not.
	onlyTags = map[string]names{
		"det": "DET PRON", "nummod": "NUM NOUN SYM", "advmod": "ADV ADJ CCONJ DET PART SYM", "expl": "PRON DET PART",
		"aux": "AUX", "cop": "AUX PRON DET SYM", "punct": "PUNCT",
	}
	neverTags = map[string]names{
		"case": "PROPN ADJ PRON DET NUM AUX", "mark": "NOUN PROPN ADJ PRON DET NUM AUX INTJ",
		"cc": "NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ", "fixed": "PROPN",
	}
	// onlyDependents has the further relations that a function word's dependents may have.
	onlyDependents = map[string]names{
		"case": "advmod obl fixed cc", "mark": "advmod obl fixed cc", "clf": "advmod obl fixed cc", "aux": "fixed cc", "cop": "fixed cc",
		"det": "det case advmod obl clf fixed flat compound discourse parataxis cc", "cc": "fixed", "fixed": "",
	}
)

// tree has words from 0, and heads from 1. A relation that is not chosen yet is empty.
type tree struct {
	words      []corpus.Morphology
	heads      []int
	relations  []string
	dependents [][]int // by head
}

func newTree(words []corpus.Morphology, heads []int, relations []string) tree {
	t := tree{words, heads, relations, make([][]int, 1+len(heads))}
	for word, head := range heads {
		t.dependents[head] = append(t.dependents[head], word)
	}
	return t
}

func (t tree) base(word int) string        { return corpus.BaseRelation(t.relations[word]) }
func (t tree) isPunctuation(word int) bool { return t.words[word].UPOS == "PUNCT" }

// crosses reports whether an arc from that head to a punctuation mark would pass over a word that is not below the
// head, or would put the mark in the way of another arc. Other crossings are not the mark's fault.
func (t tree) crosses(mark, head int) bool {
	place := mark + 1
	low, high := min(place, head), max(place, head)
	isUnder := func(node int) bool { return low < node && node < high }
	isBeyond := func(node int) bool { return (node-place)*(head-place) < 0 }
	for other, theirs := range t.heads {
		own := other + 1
		isForeign := isUnder(own) && (theirs < low || theirs > high) && !t.dominates(head, own)
		isInTheWay := isUnder(own) && isBeyond(theirs) || isUnder(theirs) && isBeyond(own)
		if isForeign || isInTheWay {
			return true
		}
	}
	return false
}

// dominates takes nodes as heads count them. Each dominates itself.
func (t tree) dominates(upper, lower int) bool {
	for lower != upper && lower > 0 {
		lower = t.heads[lower-1]
	}
	return lower == upper
}

// misfitsTag passes the first word of a fixed expression, which stands for all of it.
func (t tree) misfitsTag(word int) bool {
	relation, tag := t.base(word), t.words[word].UPOS
	if strings.Contains(t.words[word].Features, "ExtPos=") || slices.ContainsFunc(t.dependents[word+1], func(other int) bool { return t.base(other) == "fixed" }) {
		return false
	}
	only, isBound := onlyTags[relation]
	return isBound && !only.has(tag) || neverTags[relation].has(tag) || tag == "PUNCT" && relation != "punct" && t.heads[word] > 0
}

// burdensFunctionWord looks at the word's head, and at its dependents.
func (t tree) burdensFunctionWord(word int) bool {
	burdens := func(dependent int) bool {
		if t.heads[dependent] == 0 || t.relations[dependent] == "" {
			return false
		}
		only, isFunctionWord := onlyDependents[t.base(t.heads[dependent]-1)]
		negates := t.base(dependent) == "advmod" && strings.Contains(t.words[dependent].Features, "Polarity=Neg")
		return isFunctionWord && !only.has(t.base(dependent)) && !anywhere.has(t.base(dependent)) && !negates
	}
	return burdens(word) || slices.ContainsFunc(t.dependents[word+1], burdens)
}

func isSubject(relation string) bool {
	return strings.HasSuffix(corpus.BaseRelation(relation), "subj") && !strings.HasSuffix(relation, ":outer")
}

func isObject(relation string) bool { return corpus.BaseRelation(relation) == "obj" }

func (t tree) hasTwin(word int, is func(relation string) bool) bool {
	return is(t.relations[word]) && slices.ContainsFunc(t.dependents[t.heads[word]], func(other int) bool { return other != word && is(t.relations[other]) })
}

// slipsIn is how many sentences excuse one that breaks a rule. Left free, a model breaks it far more often than that.
const slipsIn = 10

// obeyedBy judges by the sentences that have all their heads and tags.
func obeyedBy(sentences []corpus.Sentence) (obeyed Rules) {
	var trees []tree
	for _, s := range sentences {
		isUntagged := func(word corpus.Morphology) bool { return !corpus.IsFilled(word.UPOS) }
		if s.Morphology != nil && !slices.Contains(s.Heads, corpus.OpenHead) && !slices.Contains(s.Tags, corpus.Open) && !slices.ContainsFunc(s.Morphology, isUntagged) {
			trees = append(trees, newTree(s.Morphology, s.Heads, s.Tags))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		breaking := 0
		for _, t := range trees {
			for word := range t.heads {
				if rules[name](t, word) {
					breaking++
					break
				}
			}
		}
		if breaking*slipsIn <= len(trees) {
			obeyed = append(obeyed, name)
		}
	}
	return obeyed
}
