package orchestrator_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// A made-up grammar: each of the first ten words is a verb, and one verb is the root. The next
// ten are nouns, which depend on it, and the rest depend on the sentence's only noun.
func relation(word int) string { return []string{"root", "nsubj", "det", "amod"}[word/10] }

func (w *world) treebank(sentences int, relate tagging) corpus.File {
	var text strings.Builder
	for range sentences {
		words := []int{w.random.IntN(10), 10 + w.random.IntN(10)}
		for range 1 + w.random.IntN(4) {
			words = append(words, 20+w.random.IntN(20))
		}
		places := w.random.Perm(len(words))
		for place := range places {
			at, head := slices.Index(places, place), 0
			if at > 0 {
				head = 1 + places[min(at-1, 1)]
			}
			fmt.Fprintf(&text, "%d\t%s\t_\t_\t_\t_\t%d\t%s\t_\t_\n", 1+place, vocabulary[words[at]], head, relate(words[at]))
		}
		text.WriteString("\n")
	}
	path := w.path()
	w.check(os.WriteFile(path, []byte(text.String()), 0o644))
	return corpus.File{Path: path}
}

// renaming returns the grammar's relations with some of them under other names.
func renaming(pairs ...string) tagging {
	return func(word int) string { return strings.NewReplacer(pairs...).Replace(relation(word)) }
}

func TestParsersWithOtherRelationsTeachTheTarget(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	job := w.transfer(relation, w.source(32, renaming("det", "det:poss")), w.source(48, renaming("nsubj", "nsubjpass")))
	// The labelled sentences never show amod, and have a subtype of their own.
	job.Labeled = []corpus.File{w.corpus(2, renaming("amod", "nummod:gov"))}
	job.MultiView.Mu, job.MultiView.RefineSteps = 0.02, 0
	for _, job.Method = range []orchestrator.Method{orchestrator.Sub, orchestrator.Sent, orchestrator.Lang, orchestrator.DirectMean} {
		result, model := w.run(job)
		if result.Aggregated.UAS < 97 || result.Aggregated.LAS < 90 || result.Target != nil && result.Target.LAS < 90 {
			t.Errorf("%s:\n%s", job.Method, result.Table())
		}
		opened, err := orchestrator.OpenModel(t.Context(), model, orchestrator.ModelOptions{})
		w.check(err)
		if labels := opened.Labels(); slices.Contains(labels, "det:poss") || !slices.Contains(labels, "nummod:gov") {
			t.Errorf("%s has the labels %v", job.Method, labels)
		}
		w.check(opened.Close())
		parsed := w.tag(model, orchestrator.ModelOptions{View: orchestrator.SourcesView}, []string{"w35", "w12", "w3", "w21"})[0]
		if !slices.Equal(parsed.Heads, []int{2, 3, 0, 2}) || !slices.Equal(parsed.Tags, []string{"amod", "nsubj", "root", "det"}) {
			t.Errorf("%s: the stored aggregated view gives %v", job.Method, parsed)
		}
	}
}

func TestEverySentenceGetsATreeWithOneRoot(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	model := w.source(32, relation)
	sentences := [][]string{{"w25"}, {"w1", "w2", "w3"}, slices.Repeat(vocabulary, 30), {"w35", "w12", "w3"}}
	together := w.tag(model, orchestrator.ModelOptions{}, sentences...)
	for i, parsed := range together {
		for word, head := range parsed.Heads {
			if (head == 0) != (parsed.Tags[word] == "root") || head == 0 && slices.Index(parsed.Heads, 0) != word {
				t.Fatalf("sentence %d, word %d: head %d, relation %s", i, word+1, head, parsed.Tags[word])
			}
		}
		alone := w.tag(model, orchestrator.ModelOptions{}, sentences[i])[0]
		if len(parsed.Heads) != len(sentences[i]) || !slices.Contains(parsed.Heads, 0) || !slices.Equal(parsed.Heads, alone.Heads) {
			t.Errorf("sentence %d: heads %v, but alone %v", i, parsed.Heads, alone.Heads)
		}
	}
}

func TestASentenceTooLongForAStepIsTrainedByWindows(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	var text strings.Builder
	for word := range 3500 {
		fmt.Fprintf(&text, "%d\t%s\t_\t_\t_\t_\t%d\t%s\t_\t_\n", word+1, vocabulary[word%40], word, relation(10*min(word, 1)))
	}
	long := corpus.File{Path: w.path()}
	w.check(os.WriteFile(long.Path, []byte(text.String()), 0o644))
	job := w.transfer(relation, w.source(32, relation))
	job.Labeled, job.Unlabeled, job.Settings.Epochs = append(job.Labeled, long), append(job.Unlabeled, long), 4
	if result, _ := w.run(job); result.Target.LAS < 80 {
		t.Errorf("LAS %.1f", result.Target.LAS)
	}
}

func TestATaggerIsNoSourceForAParser(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	job := w.transfer(relation, w.model(32, []string{"root", "nsubj"}))
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "not a model for --task dep") {
		t.Errorf("error %v", err)
	}
}
