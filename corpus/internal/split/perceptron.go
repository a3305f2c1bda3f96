package split

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
)

// An averaged perceptron corrects the rules. It counts in whole numbers, so it gives the
// same weights on every machine, and it has no weights at all for what the rules always get right.
// Its settings were chosen with 50 sentences each of Hebrew, Turkish and Finnish.
const (
	// ruleWeight is what the rules' own answer counts for, and the score by which an example must be right.
	ruleWeight = 100
	step       = 10
	epochs     = 10

	leastWeight = 8
	maxWeights  = 5000 // for each question
)

// Weights say how much each feature of a place speaks for yes, in one of the questions that splitting asks.
type Weights map[string]int

// A place is asked a question, and is described by features. With an example, it lists them; without, it adds up their weights.
type place struct {
	weights Weights
	example *example
	byRule  bool
	score   int
	key     []byte
}

// example is a place in a labelled sentence, with the right answer.
type example struct {
	byRule, isYes bool
	word          string // whose letters the features quote
	features      []feature
}

type feature struct {
	key     string
	letters int // that it quotes
}

func signOf(isYes bool) int { return 2*countIf(isYes) - 1 }

// ask starts on the next place.
func (p *place) ask(byRule bool) { p.byRule, p.score = byRule, signOf(byRule)*ruleWeight }

func (p *place) isYes() bool { return p.score > 0 }

// has gives the place a feature that is made of shapes and punctuation.
func (p *place) has(name string, shapes ...string) { p.quotes(0, name, shapes...) }

// quotes gives the place a feature whose first parts, so many of them, are letters of a word.
func (p *place) quotes(spelt int, name string, parts ...string) {
	p.key = append(append(p.key[:0], "-+"[countIf(p.byRule)]), name...)
	for _, part := range parts {
		p.key = append(append(p.key, ' '), part...)
	}
	if p.example == nil {
		p.score += p.weights[string(p.key)]
		return
	}
	f := feature{key: string(p.key)}
	for _, part := range parts[:spelt] {
		f.letters += countLetters(part)
	}
	p.example.byRule, p.example.features = p.byRule, append(p.example.features, f)
}

// examples are those of one question.
type examples []*example

// add returns the place that takes the features of a new example.
func (e *examples) add(word string, isYes bool) *place {
	*e = append(*e, &example{word: word, isYes: isYes})
	return &place{example: (*e)[len(*e)-1]}
}

// shareable numbers the features that give no word away. One that quotes letters must
// be a short part of a word that is no name, or come from a common word, or from several words.
func (e examples) shareable(words vocabulary) (keys []string, numbers map[string]int) {
	numbers, sources := map[string]int{}, map[string][]string{}
	for _, example := range e {
		word := fold(example.word)
		isName, isCommon := words.isName(word), words.isCommon(word)
		for _, f := range example.features {
			if _, found := numbers[f.key]; found || f.letters > 0 && isName {
				continue
			}
			if !slices.Contains(sources[f.key], word) {
				sources[f.key] = append(sources[f.key], word)
			}
			if f.letters <= freeLetters || isCommon || len(sources[f.key]) >= leastUses {
				numbers[f.key], keys = len(keys), append(keys, f.key)
			}
		}
	}
	return keys, numbers
}

func (e examples) train(words vocabulary) Weights {
	if !slices.ContainsFunc(e, func(example *example) bool { return example.isYes != example.byRule }) {
		return nil
	}
	keys, numbers := e.shareable(words)
	active := make([][]int, len(e))
	for i, example := range e {
		for _, f := range example.features {
			if number, found := numbers[f.key]; found {
				active[i] = append(active[i], number)
			}
		}
	}
	// The average of a weight over all turns is the weight, less each change times the share of the turns before it.
	weights, late, turns := make([]int, len(keys)), make([]int, len(keys)), 0
	random := rand.New(rand.NewPCG(1, 1))
	for range epochs {
		for _, i := range random.Perm(len(e)) {
			score, sign := signOf(e[i].byRule)*ruleWeight, signOf(e[i].isYes)
			for _, number := range active[i] {
				score += weights[number]
			}
			for j := 0; j < len(active[i]) && sign*score < ruleWeight; j++ {
				weights[active[i][j]] += sign * step
				late[active[i][j]] += sign * step * turns
			}
			turns++
		}
	}
	learnt := Weights{}
	for number, key := range keys {
		if average := weights[number] - late[number]/turns; max(average, -average) >= leastWeight {
			learnt[key] = average
		}
	}
	return learnt.heaviest()
}

func (w Weights) heaviest() Weights {
	size := func(key string) int { return max(w[key], -w[key]) }
	ranked := slices.SortedFunc(maps.Keys(w), func(a, b string) int { return cmp.Or(size(b)-size(a), cmp.Compare(a, b)) })
	for _, key := range ranked[min(len(ranked), maxWeights):] {
		delete(w, key)
	}
	return w
}
