package eval

import (
	"slices"
	"strings"
)

// Metric is one of the CoNLL 2018 scorer's, under the name that it has there.
type Metric struct {
	Name string
	TypeScores
}

// The scorer's lists, which are those of Universal Dependencies in 2018.
var (
	contentRelations = setOf(`acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat
		goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp`)
	functionRelations = setOf("aux case cc clf cop det mark")
	scoredFeatures    = setOf(`Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person
		Polarity Polite Poss PronType Reflex Tense VerbForm Voice`)
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// universalFeatures is equal for two words whose scored features are.
func universalFeatures(written string) string {
	features := slices.DeleteFunc(strings.Split(written, "|"), func(feature string) bool {
		name, _, _ := strings.Cut(feature, "=")
		return !scoredFeatures[name]
	})
	slices.Sort(features)
	return strings.Join(features, "|")
}

// agreement is what a system's word has right. One that is not aligned has nothing.
type agreement int

const (
	sameWord agreement = 1 << iota
	sameUPOS
	sameXPOS
	sameFeatures
	sameLemma
	sameHead
	sameRelation
	sameFunctionWords // those that depend on it, with their relations, tags and features
)

var wordMetrics = []struct {
	name        string
	needs       columns
	asks        agreement
	contentOnly bool
}{
	{"Words", 0, sameWord, false},
	{"UPOS", tags, sameUPOS, false},
	{"XPOS", morphology, sameXPOS, false},
	{"UFeats", morphology, sameFeatures, false},
	{"Lemmas", morphology, sameLemma, false},
	{"UAS", trees, sameHead, false},
	{"LAS", trees, sameHead | sameRelation, false},
	{"CLAS", trees, sameHead | sameRelation, true}, //nolint:misspell // the metric's name
	{"MLAS", trees | morphology, sameHead | sameRelation | sameUPOS | sameFeatures | sameFunctionWords, true},
	{"BLEX", trees | morphology, sameHead | sameRelation | sameLemma, true},
}

// metrics returns those of the splitting, and of the columns that both sides have.
func (a *alignment) metrics() []Metric {
	metrics := []Metric{
		{"Tokens", countSpans(a.gold.tokens, a.system.tokens).scores()},
		{"Sentences", countSpans(a.gold.sentences, a.system.sentences).scores()},
	}
	agreements := a.agreements()
	for _, metric := range wordMetrics {
		if metric.needs&^(a.gold.has&a.system.has) != 0 {
			continue
		}
		var counted tally
		for _, w := range a.gold.words {
			if !metric.contentOnly || contentRelations[w.relation] {
				counted.gold++
			}
		}
		for i, w := range a.system.words {
			if !metric.contentOnly || contentRelations[w.relation] {
				counted.predicted++
				if agreements[i]&metric.asks == metric.asks {
					counted.correct++
				}
			}
		}
		metrics = append(metrics, Metric{metric.name, counted.scores()})
	}
	return metrics
}

func countSpans(gold, system []span) tally {
	counted := tally{gold: len(gold), predicted: len(system)}
	for len(gold) > 0 && len(system) > 0 {
		switch order := gold[0].compare(system[0]); {
		case order < 0:
			gold = gold[1:]
		case order > 0:
			system = system[1:]
		default:
			gold, system, counted.correct = gold[1:], system[1:], counted.correct+1
		}
	}
	return counted
}

func (a *alignment) agreements() []agreement {
	agreements := make([]agreement, len(a.system.words))
	for i, at := range a.goldOf {
		if at == unaligned {
			continue
		}
		gold, system := &a.gold.words[at], &a.system.words[i]
		agreements[i] = sameWord |
			sameUPOS.when(gold.upos == system.upos) |
			sameXPOS.when(gold.xpos == system.xpos) |
			sameFeatures.when(gold.features == system.features) |
			sameLemma.when(gold.lemma == system.lemma || gold.lemma == "_") |
			sameHead.when(gold.head == a.goldHeadOf(i)) |
			sameRelation.when(gold.relation == system.relation)
	}
	isSame := func(gold, system int) bool {
		const asked = sameRelation | sameUPOS | sameFeatures
		return a.goldOf[system] == gold && agreements[system]&asked == asked
	}
	goldDependents, systemDependents := a.gold.functionWords(), a.system.functionWords()
	for i, at := range a.goldOf {
		agreements[i] |= sameFunctionWords.when(at != unaligned && slices.EqualFunc(goldDependents[at], systemDependents[i], isSame))
	}
	return agreements
}

func (a agreement) when(holds bool) agreement {
	if holds {
		return a
	}
	return 0
}

// functionWords lists those that depend on each word.
func (t *text) functionWords() [][]int {
	dependents := make([][]int, len(t.words))
	for i, w := range t.words {
		if w.head != root && functionRelations[w.relation] {
			dependents[w.head] = append(dependents[w.head], i)
		}
	}
	return dependents
}
