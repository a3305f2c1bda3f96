package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// Reader says where a job's sentences are.
type Reader struct {
	Host                           host.Host
	Task                           corpus.Task
	Labeled, Unlabeled, SourceData []corpus.File
	// Dev and Test count if their paths are set.
	Dev, Test corpus.File
	// InMemory follows the files' sentences, and is not sampled.
	InMemory Sentences
	// SourceTags says that the sources' sentences must have labels.
	SourceTags bool
	Splitter   Splitter
	// KeepApostrophes lets raw text add to the rules. KeepsOriginals is for [Dataset.Original].
	KeepApostrophes, KeepsOriginals bool
	// SplitsAsReleased is for a run that one of the first releases began, which must go on with the same words.
	SplitsAsReleased bool
	// MaxUnlabeled bounds a sample that Seed draws; zero takes all.
	MaxUnlabeled int
	Seed         uint64

	text hash.Hash // of the unlabelled sentences
}

// Read reads every file, and reports all that are wrong.
func (r Reader) Read(ctx context.Context) (d Dataset, problems error) {
	given := r.InMemory
	r.text = sha256.New()
	for _, file := range r.Labeled {
		read, err := r.readLabeled("labelled", file, corpus.ReadPartial)
		problems = errors.Join(problems, err)
		if err == nil {
			d.labeledFiles, d.Labeled = append(d.labeledFiles, read), append(d.Labeled, read.Sentences...)
		}
	}
	d.Labeled = append(d.Labeled, given.Labeled...)
	records, splitting, unlabeledErr := r.readUnlabeled(ctx, d.Labeled)
	d.Splitting, d.originals = splitting, map[string]corpus.Record{}
	var unlabeled []corpus.Sentence
	for _, record := range records {
		sentence := corpus.Sentence{Words: record.Words}
		unlabeled = append(unlabeled, sentence)
		if r.KeepsOriginals {
			d.originals[sentence.Key()] = record
		}
	}
	dev, devErr := r.readHeldOut("development", r.Dev, d.Labeled)
	test, testErr := r.readHeldOut("test", r.Test, d.Labeled)
	sourceData, sourceErr := r.readSourceData()
	problems = errors.Join(problems, r.checkApart(dev, test))

	for _, s := range given.Unlabeled {
		unlabeled = append(unlabeled, corpus.Sentence{Words: s.Words})
		r.digest(s.Words)
	}
	d.Text = fmt.Sprintf("%x", r.text.Sum(nil))
	if len(records) == r.MaxUnlabeled {
		d.Sample = r.MaxUnlabeled
	}
	d.Unlabeled, d.SourceData = unlabeled, append(sourceData, given.SourceData...)
	d.Dev, d.Test = append(dev, given.Dev...), append(test, given.Test...)
	return d, errors.Join(problems, unlabeledErr, devErr, testErr, sourceErr, r.checkInMemory())
}

// digest adds a sentence to the text's. It leaves out the spaces, since other labelled sentences give other rules for splitting.
func (r Reader) digest(words []string) {
	_, _ = io.WriteString(r.text, strings.ReplaceAll(strings.Join(words, ""), " ", "")) // a hash takes every write
}

func (r Reader) readLabeled(role string, file corpus.File, reader func(corpus.File, corpus.Task) (*corpus.Corpus, error)) (*corpus.Corpus, error) {
	read, err := reader(file, r.Task)
	if err != nil {
		return nil, err
	}
	if err := read.CheckReviewed(); err != nil {
		return nil, err
	}
	Describe(r.Host, role, file, len(read.Sentences), read.WordCount(), read.Format())
	r.Host.Say("  %s", countLabels(r.Task, read.Tags()))
	return read, nil
}

func (r Reader) readHeldOut(role string, file corpus.File, labeled []corpus.Sentence) ([]corpus.Sentence, error) {
	if file.Path == "" {
		return nil, nil
	}
	read, err := r.readLabeled(role, file, corpus.ReadLabeled)
	if err != nil {
		return nil, err
	}
	if shared := corpus.Overlap(labeled, read.Sentences); shared > 0 {
		r.Host.Say("%d of the %s sentences are also among the labelled ones", shared, role)
	}
	return read.Sentences, nil
}

// checkApart refuses a test set that would choose the model which it then scores.
// Real corpora share a few short sentences between their parts.
func (r Reader) checkApart(dev, test []corpus.Sentence) error {
	shared := corpus.Overlap(dev, test)
	if 2*shared > len(test) || 2*corpus.Overlap(test, dev) > len(dev) {
		return fmt.Errorf("%d of the %d sentences of --test %s are also in --dev %s, which chooses the model, so its score would be too high; give other sentences, or leave out one of the two",
			shared, len(test), r.Test.Name(), r.Dev.Name())
	}
	if shared > 0 {
		r.Host.Say("%d of the test sentences are also among the development ones", shared)
	}
	return nil
}

func (r Reader) readSourceData() (corpora []Named, problems error) {
	for _, file := range r.SourceData {
		read, err := r.readSourceFile(file)
		problems = errors.Join(problems, err)
		if err == nil {
			corpora = append(corpora, Named{file.Name(), read.Sentences})
		}
	}
	return corpora, problems
}

func (r Reader) readSourceFile(file corpus.File) (*corpus.Corpus, error) {
	if r.SourceTags {
		return r.readLabeled("source data", file, corpus.ReadLabeled)
	}
	read, err := corpus.ReadWords(file)
	if err == nil {
		Describe(r.Host, "source data", file, len(read.Sentences), read.WordCount(), read.Format())
	}
	return read, err
}

// checkInMemory refuses sentences that no reader would have given.
func (r Reader) checkInMemory() error {
	given := r.InMemory
	labeled := slices.Concat(given.Labeled, given.Dev, given.Test)
	if r.SourceTags {
		labeled = append(labeled, given.Pooled()...)
	}
	for _, s := range labeled {
		outside := func(head int) bool { return head < corpus.OpenHead || head > len(s.Words) }
		badTree := (r.Task == corpus.Dep || r.Task == corpus.UD && s.Heads != nil) && (len(s.Heads) != len(s.Words) || slices.ContainsFunc(s.Heads, outside))
		if len(s.Tags) != len(s.Words) || badTree || s.Morphology != nil && len(s.Morphology) != len(s.Words) {
			return fmt.Errorf("the sentence %.60q needs a tag for each word, for --task dep a head, and a morphology for each or for none", strings.Join(s.Words, " "))
		}
	}
	if slices.ContainsFunc(append(given.All(), given.Pooled()...), func(s corpus.Sentence) bool { return len(s.Words) == 0 }) {
		return errors.New("a sentence in memory has no words")
	}
	return nil
}

// Describe tells the user what a file holds.
func Describe(h host.Host, role string, file corpus.File, sentences, words int, format string) {
	h.Say("%s %s: %d sentences, %d words (%s)", role, file.Name(), sentences, words, format)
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
