package orchestrator

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/network"
)

// sentence is a sentence of a job, with the soft labels that it has been given.
type sentence struct {
	corpus.Sentence
	soft []aggregation.SoftLabels // by source
}

// dataset holds the sentences of a training job.
type dataset struct {
	labeledCorpora                []*corpus.Corpus
	labeled, unlabeled, dev, test []*sentence
}

func (t Transfer) readData() (*dataset, error) {
	data := &dataset{}
	var labeled, unlabeled []corpus.Sentence
	for _, file := range t.Labeled {
		read, err := t.readLabeled("labelled", file)
		if err != nil {
			return nil, err
		}
		data.labeledCorpora, labeled = append(data.labeledCorpora, read), append(labeled, read.Sentences...)
	}
	if recipe := recipes[t.Method]; !recipe.trains || recipe.level == "" || t.MultiView.Consensus == aggregation.NoConsensus {
		if len(t.Unlabeled) > 0 {
			t.notify("unlabelled text is not used with these settings")
		}
		t.Unlabeled = nil
	}
	for _, file := range t.Unlabeled {
		read, err := corpus.ReadWords(file)
		if err == nil && len(labeled) > 0 {
			err = read.SplitLike(labeled)
		}
		if err != nil {
			return nil, err
		}
		t.describe("unlabelled", file, len(read.Sentences), read.WordCount(), read.Format())
		unlabeled = append(unlabeled, read.Sentences...)
	}
	data.labeled, data.unlabeled = wrap(labeled), wrap(t.sample(unlabeled))

	var err error
	if data.dev, err = t.readHeldOut("development", t.Dev, labeled); err != nil {
		return nil, err
	}
	data.test, err = t.readHeldOut("test", t.Test, labeled)
	return data, err
}

func (t Transfer) readLabeled(role string, file corpus.File) (*corpus.Corpus, error) {
	read, err := corpus.ReadLabeled(file, t.Task)
	if err == nil {
		t.describe(role, file, len(read.Sentences), read.WordCount(), read.Format())
	}
	return read, err
}

func (t Transfer) readHeldOut(role string, file corpus.File, labeled []corpus.Sentence) ([]*sentence, error) {
	if file.Path == "" {
		return nil, nil
	}
	read, err := t.readLabeled(role, file)
	if err != nil {
		return nil, err
	}
	if shared := corpus.Overlap(labeled, read.Sentences); shared > 0 {
		t.notify("%d of the %s sentences are also among the labelled ones", shared, role)
	}
	return wrap(read.Sentences), nil
}

func (o Options) describe(role string, file corpus.File, sentences, words int, format string) {
	o.notify("%s %s: %d sentences, %d words (%s)", role, file.Name(), sentences, words, format)
}

// sample draws MaxUnlabeled different sentences from a corpus that has more.
func (t Transfer) sample(all []corpus.Sentence) []corpus.Sentence {
	if t.MaxUnlabeled == 0 || len(all) <= t.MaxUnlabeled {
		return all
	}
	var drawn []corpus.Sentence
	seen := map[string]bool{}
	for _, index := range rand.New(rand.NewPCG(t.Settings.Seed, 2)).Perm(len(all)) {
		if key := all[index].Key(); !seen[key] {
			seen[key], drawn = true, append(drawn, all[index])
		}
		if len(drawn) == t.MaxUnlabeled {
			break
		}
	}
	t.notify("using a sample of %d of the %d unlabelled sentences; --max-unlabeled 0 uses all", len(drawn), len(all))
	return drawn
}

// scored returns the sentences that the final table is about, and their name.
func (d *dataset) scored() (string, []*sentence) {
	if len(d.test) > 0 {
		return "test", d.test
	}
	if len(d.dev) > 0 {
		return "dev", d.dev
	}
	return "", nil
}

// checkLabels finds the first labelled word whose tag is not among the labels.
func (d *dataset) checkLabels(labels []string) error {
	for _, read := range d.labeledCorpora {
		for index, labeled := range read.Sentences {
			for word, tag := range labeled.Tags {
				if !slices.Contains(labels, tag) {
					return fmt.Errorf("%s: the tag %s is not in --labels; add it there, or correct the file", read.Place(index, word), tag)
				}
			}
		}
	}
	return nil
}

func wrap(sentences []corpus.Sentence) []*sentence {
	wrapped := make([]*sentence, len(sentences))
	for i := range sentences {
		wrapped[i] = &sentence{Sentence: sentences[i]}
	}
	return wrapped
}

func wordsOf(sentences []*sentence) [][]string {
	words := make([][]string, len(sentences))
	for i, s := range sentences {
		words[i] = s.Words
	}
	return words
}

func tagsOf(sentences []*sentence) [][]string {
	tags := make([][]string, len(sentences))
	for i, s := range sentences {
		tags[i] = s.Tags
	}
	return tags
}

// examplesOf prepares sentences for a network whose target view, if it has one, reads as model does.
func examplesOf(sentences []*sentence, model *checkpoint.Checkpoint) []network.Example {
	examples := make([]network.Example, len(sentences))
	for i, s := range sentences {
		examples[i] = network.Example{Words: len(s.Words), Soft: s.soft}
		if model != nil {
			examples[i].Pieces = model.Encode(s.Words)
		}
	}
	return examples
}
