package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
)

// job is a training job that has passed its checks.
type job struct {
	method.Spec
	out        folder.Out
	run        folder.Run
	scoresOnly bool
}

// resolve specifies the job, and checks that its folder is free or holds this very run.
func (t Transfer) resolve(ctx context.Context, defaults settings.All) (job, error) {
	out := folder.Out(t.Out)
	recorded, outErr := out.Recorded()
	spec, defaulted, err := t.specify(ctx, defaults, recorded, outErr)
	if err != nil {
		return job{}, err
	}
	j := job{Spec: spec, out: out, scoresOnly: t.ScoresOnly || spec.Oracle != nil}
	j.run, err = j.identify(defaulted)
	if err := cmp.Or(err, out.Check(j.run)); err != nil {
		return job{}, errors.Join(err, spec.Sources.Close())
	}
	return j, nil
}

// specify reads and checks all that it can before any long work, says what it understood, and reports every
// problem that it finds, beside any with the folder. It also returns the keys of the settings that are at their defaults.
func (t Transfer) specify(ctx context.Context, defaults settings.All, recorded *folder.Run, outErr error) (spec method.Spec, defaulted []string, err error) {
	spec = method.Spec{Name: t.Method, Method: t.Method.Method(), Task: t.Task}
	spec.Settings, defaulted = keepRecorded(settings.All{Learning: t.Learning, Teaching: t.Teaching}, defaults, recorded)
	spec.Settings.Start = cmp.Or(spec.Settings.Start, spec.Method.Start, settings.StartEncoder)
	spec.Host = host.New(spec.Settings.Options)

	var dataErr, modelErr error
	spec.Data, dataErr = t.reader(spec).Read(ctx)
	renamer, mapErr := source.ReadLabelMap(t.LabelMap, t.Renamings)
	problems := errors.Join(outErr, dataErr, mapErr)
	if problems == nil {
		spec.Host, spec.TrainedOn, problems = startEngine(ctx, spec)
	}
	// A job that has already failed fetches no model.
	wanted := slices.DeleteFunc(slices.Clone(t.Sources), func(name string) bool { return problems != nil && !host.Exists(name) })
	spec.Sources, modelErr = source.OpenFor(ctx, spec.Host, source.Teaching, t.Task, wanted, t.SourceFiles)
	problems = errors.Join(problems, modelErr)

	allOpen := len(spec.Sources) == len(t.Sources)
	if dataErr == nil && mapErr == nil && (allOpen || len(spec.Data.Labeled) > 0) {
		spec, modelErr = withLabels(spec, t.Labels, renamer, allOpen)
		problems = errors.Join(problems, modelErr)
	}
	if problems == nil && spec.Name.NeedsSources() {
		spec.Data.Unlabeled, problems = covered(spec)
	}
	if spec.Stages != nil && dataErr == nil && (problems == nil || host.Exists(t.Encoder)) {
		if problems != nil { // there is nothing to choose from, but the encoder may have problems to report too
			spec.Settings.Start = settings.StartEncoder
		}
		spec, modelErr = withStart(ctx, spec, recordedChoice(spec, recorded), t.DryRun)
		if modelErr == nil {
			spec, modelErr = fitEncoder(spec, t.isFinetune)
		}
		problems = errors.Join(problems, modelErr)
	}
	if err := cmp.Or(ctx.Err(), problems); err != nil {
		return spec, nil, errors.Join(err, spec.Sources.Close())
	}
	return spec, defaulted, nil
}

// reader leaves out what the method has no use for.
func (t Transfer) reader(spec method.Spec) dataset.Reader {
	reader := dataset.Reader{
		Host: spec.Host, Task: t.Task, Labeled: t.Labeled, Unlabeled: t.Unlabeled, SourceData: t.SourceData, Dev: t.Dev, Test: t.Test,
		InMemory: t.InMemory, SourceTags: spec.SourceCorpora == method.Required,
		Splitter: t.Splitter, KeepApostrophes: spec.Settings.KeepApostrophes, KeepsOriginals: t.isSelect,
		MaxUnlabeled: spec.Settings.MaxUnlabeled, Seed: spec.Settings.Settings.Seed,
	}
	if reader.MaxUnlabeled == settings.Auto {
		reader.MaxUnlabeled = 20_000
	}
	if !spec.ReadsUnlabeled(spec.Settings.MultiView) {
		if len(t.Unlabeled) > 0 {
			spec.Host.Say("unlabelled text is not used with these settings")
		}
		reader.Unlabeled, reader.InMemory.Unlabeled = nil, nil
	}
	if !t.Method.NeedsSourceData() {
		reader.SourceData, reader.InMemory.SourceData = nil, nil
	}
	return reader
}

// startEngine loads the libraries that the job needs. It returns the host of frozen models, and where the steps will run.
func startEngine(ctx context.Context, spec method.Spec) (host.Host, runtime.Options, error) {
	if spec.Settings.Engine != settings.ORTTraining || spec.Stages == nil {
		selected, err := spec.Host.SelectDevice(ctx)
		return selected, selected.Runtime, err
	}
	// The CUDA providers of two releases can't share a process: each finds its host through a library of the same name.
	frozen, steps := spec.Host, spec.Host.Runtime
	frozen.Device = "cpu"
	frozen, frozenErr := frozen.SelectDevice(ctx)
	steps.Device, _ = runtime.NamedDevice(spec.Host.Device) // the name has been checked
	description, err := orttraining.Select(steps.Device)
	if err == nil {
		frozen.Say("%s", description)
	}
	return frozen, steps, errors.Join(frozenErr, err)
}

// covered returns the unlabelled sentences that some source has a say on, which is all of them if one is a model.
func covered(spec method.Spec) ([]corpus.Sentence, error) {
	all := spec.Data.Unlabeled
	kept := slices.DeleteFunc(slices.Clone(all), func(s corpus.Sentence) bool { return !spec.Sources.Covers(s.Words) })
	if len(kept) == 0 && len(all) > 0 {
		return nil, errors.New("the sources' files have none of the unlabelled sentences; run their systems on that text too")
	}
	if len(kept) < len(all) {
		spec.Host.Say("leaving out %d unlabelled sentences that no source has", len(all)-len(kept))
	}
	return kept, nil
}
