package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	sourceData                    [][]*sentence     // by file
	splitting                     *corpus.Splitting // nil without labelled sentences
}

// readData reads every file, and reports all that are wrong.
func (t Transfer) readData(ctx context.Context) (data *dataset, problems error) {
	data = &dataset{}
	var labeled []corpus.Sentence
	for _, file := range t.Labeled {
		read, err := t.readLabeled("labelled", file)
		if problems = errors.Join(problems, err); err == nil {
			data.labeledCorpora, labeled = append(data.labeledCorpora, read), append(labeled, read.Sentences...)
		}
	}
	if len(labeled) > 0 {
		data.splitting = corpus.LearnSplitting(labeled)
	}
	recipe := recipes[t.Method]
	if consents := recipe.trains && recipe.level != "" && t.MultiView.Consensus != aggregation.NoConsensus; !consents && !recipe.labelsText() {
		if len(t.Unlabeled) > 0 {
			t.notify("unlabelled text is not used with these settings")
		}
		t.Unlabeled = nil
	}
	unlabeled, unlabeledErr := t.readUnlabeled(ctx, labeled, data.splitting)
	dev, devErr := t.readHeldOut("development", t.Dev, labeled)
	test, testErr := t.readHeldOut("test", t.Test, labeled)
	data.labeled, data.unlabeled, data.dev, data.test = wrap(labeled), wrap(unlabeled), dev, test
	sourceData, sourceErr := t.readSourceData()
	data.sourceData = sourceData
	return data, errors.Join(problems, unlabeledErr, devErr, testErr, sourceErr)
}

func (t Transfer) readLabeled(role string, file corpus.File) (*corpus.Corpus, error) {
	read, err := corpus.ReadLabeled(file, t.Task)
	if err == nil {
		t.describe(role, file, len(read.Sentences), read.WordCount(), read.Format())
		t.notify("  %s", countLabels(t.Task, read.Tags()))
	}
	return read, err
}

// countLabels lists the entity types, tags or relations, the commonest first.
func countLabels(task corpus.Task, sentences [][]string) string {
	counts := map[string]int{}
	for _, tags := range sentences {
		if task == corpus.NER {
			for _, span := range corpus.Spans(tags) {
				counts[span.Type]++
			}
			continue
		}
		for _, tag := range tags {
			counts[tag]++
		}
	}
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %d", name, counts[name])
	}
	return cmp.Or(strings.Join(names, ", "), "no entities")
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

func (d *dataset) all() []*sentence { return slices.Concat(d.labeled, d.unlabeled, d.dev, d.test) }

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
