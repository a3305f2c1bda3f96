package experiment

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

// selectDevice comes before any run's key, since the device decides what the precision auto comes to.
func (s *study) selectDevice(ctx context.Context) (err error) {
	s.host, err = s.host.SelectDevice(ctx)
	if err != nil || !s.host.Runtime.Device.CUDA {
		return err
	}
	// The CUDA providers of two releases can't share a process.
	tuning, grid := s.foreseen(nil)
	runs := slices.Concat(tuning, grid)
	if slices.ContainsFunc(runs, func(r *run) bool { return r.given.Engine == settings.ORTTraining }) ||
		slices.ContainsFunc(modelsOf(runs...), func(s *source) bool { return s.given.Engine == settings.ORTTraining }) {
		return errors.New("an experiment can use the engine ort-training only with --device cpu")
	}
	return nil
}

// onMachine adds to a plan's options those of the process. A job's messages are set off from the experiment's.
func (s *study) onMachine(options settings.Options) settings.Options {
	options.Device, options.Threads, options.Store, options.Progress = s.host.Device, s.host.Threads, s.host.Store, s.host.Progress
	options.Notify = func(message string) { s.host.Say("  %s", strings.ReplaceAll(message, "\n", "\n  ")) }
	return options
}

func (s *study) training(given settings.All, out string) orchestrator.Training {
	given.Options = s.onMachine(given.Options)
	return orchestrator.Training{Learning: given.Learning, Task: s.task, Out: out}
}

// finetune returns the job that trains a source.
func (s *study) finetune(source *source, out string) orchestrator.Finetune {
	job := orchestrator.Finetune{Training: s.training(source.given, out)}
	job.InMemory.Labeled = source.text.sentences
	return job
}

// transfer returns a run's job. modelOf finds the model of a source.
func (s *study) transfer(r *run, out string, modelOf func(*source) (string, error)) (orchestrator.Transfer, error) {
	job := orchestrator.Transfer{
		Training: s.training(r.given, out), Teaching: r.given.Teaching, Method: r.Method,
		Renamings: map[string]map[string]string{}, Oracles: true, ScoresOnly: true,
	}
	job.Labels = r.labels
	job.InMemory = orchestrator.Sentences{Labeled: r.labeled.sentences, Unlabeled: r.unlabeled.sentences, Dev: r.dev.sentences, Test: r.scored.sentences}
	for _, source := range r.sources {
		if r.Method.NeedsSourceData() {
			job.InMemory.SourceData = append(job.InMemory.SourceData, orchestrator.NamedCorpus{Name: source.name, Sentences: source.text.sentences})
		}
		renamed := source.name
		if r.Method.NeedsSources() {
			model, err := modelOf(source)
			if err != nil {
				return job, err
			}
			job.Sources, renamed = append(job.Sources, model), model
		}
		// The label map of a checkpoint is not for its language's corpus.
		if len(source.labelMap) > 0 && (r.Method.NeedsSources() || source.isTrained()) {
			job.Renamings[renamed] = source.labelMap
		}
	}
	return job, nil
}

var unsafeInNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func (s *source) folder() string {
	return fmt.Sprintf("%s/%.24s-%s", sourcesDir, unsafeInNames.ReplaceAllString(s.name, "_"), s.key)
}

func (r *run) folder() string { return fmt.Sprintf("%s/%s-%s", runsDir, r.Method, r.key) }
