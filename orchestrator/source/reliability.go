package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

const (
	// leastCoverage is the share of the job's words below which a file is of some other text.
	leastCoverage = 0.05
	// A file that is right on this share of that many labelled words has seen their labels.
	suspectShare, suspectWords = 0.995, 100
	// assumedRight stands for what no labelled word shows, with the weight of that many words.
	assumedRight, assumedWords = 0.8, 5
)

// Fit returns a source that is ready for the target. A file learns from the labelled sentences how far its labels hold.
// A model is ready as it is.
func Fit(h host.Host, s Source, mapping labels.Mapping, data dataset.Sentences) (Source, error) {
	file, isFile := s.(*predictions)
	if !isFile {
		return s, nil
	}
	fitted := *file
	if err := fitted.checkCoverage(h, data); err != nil {
		return nil, err
	}
	counts := fitted.count(mapping, data.Labeled)
	if counts.wholly.words >= suspectWords && counts.wholly.share() >= suspectShare {
		h.Say("source %s equals the gold labels on %d of %d labelled words, so it was probably trained on them or made from them; it gets no say on those sentences, and they can't show how good it is",
			file.about.Name, counts.wholly.right, counts.wholly.words)
		fitted.withheld = map[string]bool{}
		for _, sentence := range data.Labeled {
			fitted.withheld[sentence.Key()] = true
		}
		counts = fitted.count(mapping, nil)
	}
	fitted.about.Reliability = &aggregation.Reliability{Labels: smooth(counts.labels), Prior: counts.gold}
	if file.about.Head.Roles() > 0 {
		fitted.about.Reliability.Heads = smooth(counts.heads)
	}
	return &fitted, nil
}

// Restore is Fit for a source of a stored model.
func Restore(s Source, stored aggregation.Source) Source {
	file, isFile := s.(*predictions)
	if !isFile {
		return s
	}
	restored := *file
	restored.about.Reliability = stored.Reliability
	return &restored
}

// Covers reports whether any source has a say on a sentence.
func (s Set) Covers(words []string) bool {
	return slices.ContainsFunc(s, func(one Source) bool {
		switch one := one.(type) {
		case *predictions:
			return saidWords(one.project(words)) > 0
		case *wordList:
			return slices.Contains(one.match(words), opens)
		default:
			return true
		}
	})
}

func saidWords(said corpus.Prediction) (count int) {
	for _, tag := range said.Tags {
		if tag != corpus.Open {
			count++
		}
	}
	return count
}

func (p *predictions) checkCoverage(h host.Host, data dataset.Sentences) error {
	var all tally
	var parts []string
	for i, sentences := range [][]corpus.Sentence{data.Labeled, data.Unlabeled, data.Dev, data.Test} {
		var covered tally
		for _, sentence := range sentences {
			covered.right, covered.words = covered.right+saidWords(p.project(sentence.Words)), covered.words+len(sentence.Words)
		}
		if covered.words > 0 {
			parts = append(parts, fmt.Sprintf("%.0f%% of the %s words", 100*covered.share(), []string{"labelled", "unlabelled", "development", "test"}[i]))
		}
		all.right, all.words = all.right+covered.right, all.words+covered.words
	}
	if all.words > 0 && all.share() < leastCoverage {
		return fmt.Errorf("%s covers only %s; run its system on this job's text, which `polyview convert` writes in any format", p.about.Name, strings.Join(parts, ", "))
	}
	h.Say("source %s covers %s", p.about.Name, strings.Join(parts, ", "))
	if p.unusable != nil {
		h.Say("it has little or no say on these lines:\n%v", p.unusable)
	}
	return nil
}

type tally struct{ right, words int }

func (t tally) share() float64 { return float64(t.right) / float64(t.words) }

func (t *tally) add(right bool) {
	t.words++
	if right {
		t.right++
	}
}

// record is how a file did on the labelled words, by the label that it gave.
type record struct {
	labels, heads []tally
	wholly        tally
	gold          []float32 // how often each of its labels would have been right, plus one
}

func (p *predictions) count(mapping labels.Mapping, labeled []corpus.Sentence) record {
	r := record{labels: make([]tally, len(mapping)), heads: make([]tally, len(mapping)), gold: slices.Repeat([]float32{1}, len(mapping))}
	for _, gold := range labeled {
		said := p.project(gold.Words)
		for word, tag := range said.Tags {
			own := slices.Index(p.about.Labels, tag)
			if own < 0 || gold.Tags[word] == corpus.Open {
				continue
			}
			right, attached := mapping[own] == gold.Tags[word], said.Heads == nil || said.Heads[word] == gold.Heads[word]
			r.labels[own].add(right)
			r.heads[own].add(attached)
			if tag != labels.Outside || !right { // any tagger is right on most words outside entities
				r.wholly.add(right && attached)
			}
			if wanted := slices.Index(mapping, gold.Tags[word]); wanted >= 0 {
				r.gold[wanted]++
			}
		}
	}
	return r
}

// smooth draws each label's share of right answers toward that of all.
func smooth(byLabel []tally) []float32 {
	right, words := assumedRight*assumedWords, float64(assumedWords)
	for _, t := range byLabel {
		right, words = right+float64(t.right), words+float64(t.words)
	}
	shares := make([]float32, len(byLabel))
	for label, t := range byLabel {
		shares[label] = float32((float64(t.right) + assumedWords*right/words) / float64(t.words+assumedWords))
	}
	return shares
}
