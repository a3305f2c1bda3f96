package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// runner is one process's part in an experiment.
type runner struct {
	*study
	out *ledger
	// atStart holds the records as the process found them.
	atStart   records
	extracted map[string]bool // by the source's key
}

// failedAnew is true of work that has failed since this process began. An older failure is tried again.
func (r *runner) failedAnew(key string) bool {
	return r.out.records[key].Error != "" && r.out.records[key].Attempts > r.atStart[key].Attempts
}

// execute does the runs that have not finished, after the sources and soft labels that they need.
// Their own failures go into their records; its error is the folder's or the context's.
func (r *runner) execute(ctx context.Context, runs []*run) error {
	runs = r.out.unfinished(runs)
	var training, extraction, running []step
	for _, s := range modelsOf(runs...) {
		if s.isTrained() {
			training = append(training, step{s.key, "training the source " + s.name, func() error { return r.train(ctx, s) }})
		}
		extraction = append(extraction, step{s.key + "-labels", "the soft labels of " + s.name, func() error { return r.extract(ctx, s) }})
	}
	for i, run := range runs {
		name := fmt.Sprintf("run %d of %d, %v", i+1, len(runs), run)
		running = append(running, step{run.key, name, func() error { return r.run(ctx, run, name) }})
	}
	for _, steps := range [][]step{training, extraction, running} {
		if err := r.perform(ctx, steps...); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) train(ctx context.Context, s *source) error {
	if err := r.out.read(s.key); err != nil {
		return err
	}
	if r.out.has(s) || r.failedAnew(s.key) {
		return nil
	}
	r.host.Say("training the source %s on %d sentences", s.name, len(s.text.sentences))
	_, failure := r.finetune(s, r.out.path(s.folder())).Run(ctx)
	return r.record(ctx, s.key, record{Folder: s.folder()}, s.recipe, failure)
}

// extract labels all the plan's sentences for a source, in one order and in one process. Left
// to the runs, shards would repeat each other's work, and round differently in other batches.
func (r *runner) extract(ctx context.Context, s *source) error {
	if !r.out.has(s) || r.extracted[s.key] {
		return nil
	}
	r.extracted[s.key] = true
	r.host.Say("soft labels of the source %s", s.name)
	model, _ := r.out.modelOf(s) // the folder has it
	tuning, grid := r.foreseen(nil)
	taught := where(slices.Concat(tuning, grid), func(run *run) bool {
		return slices.ContainsFunc(modelsOf(run), func(other *source) bool { return other.key == s.key })
	})
	// Auto comes last, since it takes what the others have left in the store.
	for _, precision := range []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8, graphs.AutoPrecision} {
		shown := shownToSources(where(taught, func(run *run) bool { return run.given.Precision == precision }))
		if len(shown) == 0 {
			continue
		}
		job := orchestrator.Extract{Options: r.onMachine(orchestrator.Options{Precision: precision}), Sources: []string{model}, Sentences: shown}
		if err := job.Run(ctx); err != nil && ctx.Err() == nil { // each run that needs them tries again, and records why it failed
			r.host.Say("  %v", err)
		}
	}
	return ctx.Err()
}

// shownToSources returns the different sentences for which the runs need soft labels.
func shownToSources(runs []*run) [][]string {
	var texts []text
	for _, r := range runs {
		texts = append(texts, r.scored)
		if r.Method.Trains() {
			texts = append(texts, r.dev, r.labeled, r.unlabeled)
		}
	}
	var sentences []corpus.Sentence
	for _, t := range firstOfEach(texts, func(t text) string { return t.digest }) {
		sentences = append(sentences, t.sentences...)
	}
	return dataset.Words(firstOfEach(sentences, corpus.Sentence.Key))
}

func (r *runner) run(ctx context.Context, run *run, name string) error {
	if err := r.out.read(run.key); err != nil || r.out.finished(run.key) || r.failedAnew(run.key) {
		return err
	}
	r.host.Say("%s", name)
	outcome := record{Folder: run.folder()}
	var result *orchestrator.Result
	job, failure := r.transfer(run, r.out.path(run.folder()), r.out.modelOf)
	if failure == nil {
		result, failure = job.Run(ctx)
	}
	if failure == nil {
		outcome.Target, outcome.Aggregated, outcome.Sources, outcome.Dev = result.Target, result.Aggregated, result.Sources, result.Dev
		outcome.Columns = result.Columns
		r.host.Say("  %s %.2f", eval.Measure(mainTask(r.task)), outcome.view(targetView).Headline())
	} else if ctx.Err() == nil { // the saved states of many failed runs would fill the disk
		failure = errors.Join(failure, os.RemoveAll(job.Out))
	}
	return r.record(ctx, run.key, outcome, run.identity, failure)
}

// record stores an outcome. An interruption is none.
func (r *runner) record(ctx context.Context, key string, outcome record, recipe any, failure error) error {
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if failure != nil {
		outcome.Error = failure.Error()
		r.host.Say("  failed: %v", failure)
	}
	outcome.Recipe, _ = json.Marshal(recipe) // it has been encoded for its key
	return r.out.write(key, outcome)
}
