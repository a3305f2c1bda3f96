package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/store"
	"github.com/polyview/polyview/runtime"
)

// runner is one process's part in an experiment.
type runner struct {
	*study
	options orchestrator.Options
	out     folder
	// atStart holds the records as the process found them, and known the latest that it has read.
	atStart, known records
	extracted      map[string]bool // by the source's key
	hasDevice      bool
}

func (r *runner) notify(format string, arguments ...any) {
	if r.options.Notify != nil {
		r.options.Notify(fmt.Sprintf(format, arguments...))
	}
}

// jobOptions set a job's messages off from the experiment's.
func (r *runner) jobOptions() orchestrator.Options {
	options := r.options
	options.Notify = func(message string) { r.notify("  %s", strings.ReplaceAll(message, "\n", "\n  ")) }
	return options
}

// failedAnew is true of work that has failed since this process began. An older failure is tried again.
func (r *runner) failedAnew(key string) bool {
	return r.known[key].Error != "" && r.known[key].Attempts > r.atStart[key].Attempts
}

// execute does the runs that have not finished, after the sources and soft labels that they need.
// Their own failures go into their records; its error is the folder's or the context's.
func (r *runner) execute(ctx context.Context, runs []*run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run *run) bool { return r.known.finished(run.key) })
	if len(runs) > 0 && !r.hasDevice { // a missing GPU is one error, not one for each run
		if _, _, err := runtime.SelectNotifying(ctx, r.options.Device, r.options.Notify); err != nil {
			return err
		}
		r.hasDevice = true
	}
	var training, extraction, running []step
	for _, s := range modelsOf(runs) {
		if s.isTrained() {
			training = append(training, step{s.key, "training the source " + s.name, func(ctx context.Context) error { return r.train(ctx, s) }})
		}
		extraction = append(extraction, step{s.key + "-labels", "the soft labels of " + s.name, func(ctx context.Context) error { return r.extract(ctx, s) }})
	}
	for i, run := range runs {
		name := fmt.Sprintf("run %d of %d, %v", i+1, len(runs), run)
		running = append(running, step{run.key, name, func(ctx context.Context) error { return r.run(ctx, run, name) }})
	}
	for _, steps := range [][]step{training, extraction, running} {
		if err := r.perform(ctx, steps...); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) train(ctx context.Context, s *source) error {
	if err := r.out.read(r.known, s.key); err != nil {
		return err
	}
	if _, ready := r.out.modelOf(s, r.known); ready || r.failedAnew(s.key) {
		return nil
	}
	r.notify("training the source %s on %d sentences", s.name, len(s.sentences.sentences))
	outcome := record{Folder: path.Join(sourcesDir, fileName(s.name)+"-"+s.key), Recipe: s.recipe}
	failure := withScratch(r.out.path(scratchDir, s.key), func(files *scratch) error {
		job, err := files.finetune(s, r.jobOptions(), r.out.path(outcome.Folder))
		if err == nil {
			_, err = job.Run(ctx)
		}
		return err
	})
	return r.record(ctx, s.key, outcome, failure)
}

// extract labels all the plan's sentences for a source, in one order and in one process. Left
// to the runs, shards would repeat each other's work, and round differently in other batches.
func (r *runner) extract(ctx context.Context, s *source) error {
	model, ready := r.out.modelOf(s, r.known)
	if !ready || r.extracted[s.key] {
		return nil
	}
	r.extracted[s.key] = true
	r.notify("soft labels of the source %s", s.name)
	tuning, grid := r.foreseen(nil)
	for _, precision := range []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8, graphs.AutoPrecision} {
		input := toLabel(slices.Concat(tuning, grid), s, precision)
		if input == nil {
			continue
		}
		err := withScratch(r.out.path(scratchDir, s.key+"-labels"), func(files *scratch) error {
			job := orchestrator.Extract{Options: r.jobOptions(), Sources: []string{model}, Input: files.file("text", input)}
			if job.Precision = precision; files.err != nil {
				return files.err
			}
			return job.Run(ctx)
		})
		if err != nil && ctx.Err() == nil { // each run that needs them tries again, and records why it failed
			r.notify("  %v", err)
		}
	}
	return ctx.Err()
}

// toLabel returns the different sentences that runs of that precision show to the source.
func toLabel(runs []*run, s *source, precision graphs.Precision) *text {
	var sentences []corpus.Sentence
	seenTexts, seen := map[*text]bool{}, map[store.Key]bool{}
	for _, r := range runs {
		if r.job.Precision != precision || !slices.ContainsFunc(modelsOf([]*run{r}), func(other *source) bool { return other.key == s.key }) {
			continue
		}
		texts := []*text{r.scored}
		if r.Method.Trains() {
			texts = append(texts, r.dev, r.labeled, r.unlabeled)
		}
		for _, t := range texts {
			if seenTexts[t] {
				continue
			}
			seenTexts[t] = true
			for _, sentence := range t.all() {
				if key := store.KeyOf(sentence.Words); !seen[key] {
					seen[key], sentences = true, append(sentences, corpus.Sentence{Words: sentence.Words})
				}
			}
		}
	}
	return newText(sentences)
}

func (r *runner) run(ctx context.Context, run *run, name string) error {
	if err := r.out.read(r.known, run.key); err != nil || r.known.finished(run.key) || r.failedAnew(run.key) {
		return err
	}
	r.notify("%s", name)
	outcome := record{Folder: path.Join(runsDir, string(run.Method)+"-"+run.key), Recipe: run.recipe}
	failure := withScratch(r.out.path(scratchDir, run.key), func(files *scratch) error {
		models, err := r.modelsFor(run)
		if err != nil {
			return err
		}
		job, err := files.transfer(run, models, r.jobOptions(), r.out.path(outcome.Folder))
		if err != nil {
			return err
		}
		result, err := job.Run(ctx)
		if err == nil {
			outcome.Target, outcome.Aggregated, outcome.Sources, outcome.Dev = result.Target, result.Aggregated, result.Sources, result.Dev
		}
		return err
	})
	if failure != nil && ctx.Err() == nil { // the saved states of many failed runs would fill the disk
		failure = errors.Join(failure, os.RemoveAll(r.out.path(outcome.Folder)))
	}
	return r.record(ctx, run.key, outcome, failure)
}

func (r *runner) modelsFor(run *run) (models []string, err error) {
	if !run.Method.NeedsSources() {
		return nil, nil
	}
	for _, s := range run.sources {
		model, ready := r.out.modelOf(s, r.known)
		if !ready {
			return nil, fmt.Errorf("the source %s could not be trained: %s", s.name, r.known[s.key].Error)
		}
		models = append(models, model)
	}
	return models, nil
}

// record stores an outcome. An interruption is none.
func (r *runner) record(ctx context.Context, key string, outcome record, failure error) error {
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if failure != nil {
		outcome.Error = failure.Error()
		r.notify("  failed: %v", failure)
	} else if scores := outcome.view(targetView); scores != nil {
		r.notify("  %s %.2f", measuresOf(r.task)[0].name, scores.Headline())
	}
	outcome.Attempts = r.known[key].Attempts + 1
	r.known[key] = outcome
	return r.out.write(key, outcome)
}
