package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/language"
	"github.com/polyview/polyview/orchestrator/internal/price"
	"github.com/polyview/polyview/orchestrator/internal/selection"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// selectionPool is how many sentences Select compares, unless MaxUnlabeled says otherwise.
const selectionPool = 5000

// Select chooses the sentences that are most worth labelling, and fills in the best labels that the sources can give.
// Of the Transfer that will follow it takes the task, the sources, the texts, the labels, the start and the seed.
type Select struct {
	Transfer
	// Count is the number of sentences. Words, if set, bounds their words, which otherwise are no more than as many random sentences hold.
	Count, Words int
	// Format is that of the output; empty means columns for entities, and otherwise CoNLL-U.
	Format string
}

// NewSelect returns a job with the default settings.
func NewSelect(task corpus.Task) Select { return Select{Transfer: NewTransfer(task), Count: 50} }

// Run writes the chosen sentences, the best first. It returns the labels that they may have. A dry run writes only the expected time.
func (s Select) Run(ctx context.Context, output io.Writer) (labels []string, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if s.MaxUnlabeled == settings.Auto {
		s.MaxUnlabeled = max(selectionPool, 20*s.Count)
	}
	s.Effort, s.AdaptSteps = settings.Quick, 0
	o := s.order()
	o.inputs.KeepsOriginals, o.given.Start = true, o.method.StartOf(o.given)
	c, err := o.course(ctx, nil, nil)
	defer func() { err = errors.Join(err, c.AllSources().Close()) }()
	if err != nil {
		return nil, err
	}

	var learnt *language.Learnt
	if !s.DryRun { // which must not write to the store
		learnt, err = language.Stored(ctx, c.Inputs)
	}
	defer func() { err = errors.Join(err, learnt.Close()) }()
	if err == nil && learnt != nil && c.Student.Kind == recipe.Soup && c.Student.Adapted == nil {
		c.Starts, err = c.With(&learnt.Adapted)
	}
	if err != nil {
		return nil, err
	}

	words := cmp.Or(s.Words, s.Count*dataset.WordCount(c.Data.Unlabeled)/len(c.Data.Unlabeled))
	offered := len(c.Data.Unlabeled)
	c.Data.Unlabeled = dataset.WorthLabeling(c.Data.Unlabeled, c.Data.Labeled)
	if len(c.Data.Unlabeled) == 0 {
		return nil, fmt.Errorf("all %d sentences are labelled already, repeats, scraps or not prose; give more text", offered)
	}
	c.Host.Say("choosing among %d sentences; %d more are labelled already, repeats, scraps or not prose", len(c.Data.Unlabeled), offered-len(c.Data.Unlabeled))
	if shortest := dataset.WordsOfShortest(c.Data.Unlabeled, 1); s.Words > 0 && s.Words < shortest {
		return nil, settings.Usagef("--words is %d, and the shortest sentence has %d", s.Words, shortest)
	}
	if s.Words == 0 { // scraps must not bring the mean so low that too few sentences fit
		words = max(words, dataset.WordsOfShortest(c.Data.Unlabeled, s.Count))
	}
	c.Recipe.Stages = selection.Stages(c)
	if s.DryRun {
		return c.Labels, s.price(ctx, c, output)
	}
	chosen, filled, err := selection.Choose(ctx, c, s.Count, words)
	if err != nil {
		return nil, err
	}

	records, held := make([]corpus.Record, len(chosen)), 0
	for i, index := range chosen {
		records[i] = c.Data.Original(c.Data.Unlabeled[index])
		records[i].Labels, held = map[corpus.Task]corpus.Prediction{c.Task: filled[i]}, held+len(records[i].Words)
	}
	writer, _ := corpus.NewWriter(output, s.Format, c.Task) // the format has been checked
	writer.Labels = append(slices.Clone(c.Labels), corpus.Open)
	if err := errors.Join(writer.WriteGuesses(records...), writer.Close()); err != nil {
		return nil, err
	}
	c.Host.Say("chose %d sentences with %d words; their labels are a model's, so correct them before you train", len(chosen), held)
	return c.Labels, nil
}

// price writes the expected time.
func (s Select) price(ctx context.Context, c training.Course, output io.Writer) error {
	estimate, err := price.Job{Course: c}.Selection(ctx)
	if err == nil {
		_, err = fmt.Fprintln(output, estimate)
	}
	return err
}

// Validate returns a [UsageError] if the settings are wrong. It reads no file.
func (s Select) Validate() error {
	p := settings.Check(s.Options, &s.Learning, &s.Teaching)
	p.Add("--task", checkTask(s.Task))
	p.Require(len(s.Sources) > 0, "--source is needed")
	p.Require(len(s.Unlabeled)+len(s.InMemory.Unlabeled) > 0, "--unlabeled is needed")
	p.Require(s.Count >= 1 && s.Count <= 5000, "--count must be from 1 to 5000")
	p.Require(s.Words >= 0, "--words must not be negative")
	if s.Task == corpus.UD {
		p.Require(cmp.Or(s.Format, corpus.FormatCoNLLU) == corpus.FormatCoNLLU, "only CoNLL-U holds all the columns of --task ud, so end --output in .conllu")
		return p.Err()
	}
	return cmp.Or(p.Err(), checkOutputFormat(s.Format, s.Task))
}
