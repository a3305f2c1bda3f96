// Package inputs reads a job's sentences, settles its labels and opens its sources. It runs no model.
package inputs

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
)

// Request says where a job's inputs are. The public jobs describe its fields.
type Request struct {
	dataset.Reader
	Labels, Sources []string
	SourceFiles     []corpus.File
	WordLists       []source.WordList
	LabelMap        string
	Renamings       map[string]map[string]string
}

// Inputs have passed their checks.
type Inputs struct {
	infer.Runner
	Data dataset.Dataset
	// Scheme is set for UD. The task is then Dep or, without trees, POS.
	Scheme *ud.Scheme
	// WordLists teach beside the sources, but are no part of the model's own aggregated view.
	WordLists source.Set
	// Engine takes the training steps, on the device of TrainedOn.
	Engine    settings.Engine
	TrainedOn runtime.Options
}

// TrainedIn returns the precision of the steps for an encoder.
func (in Inputs) TrainedIn(config encoder.Config) graphs.Precision {
	return network.TrainingPrecision(in.Engine, in.Host.Precision, config, in.TrainedOn)
}

// Fast returns a target view alone, in the precision that it trains in.
func (in Inputs) Fast(n network.Network) network.Network {
	return n.TargetIn(in.TrainedIn(n.Encoder.Config))
}

// ReadFast returns the predictions of that.
func (in Inputs) ReadFast(ctx context.Context, n network.Network, sentences []corpus.Sentence, stage string) ([]corpus.Prediction, error) {
	read, err := in.Read(ctx, in.Fast(n), sentences, stage)
	return read.Target, err
}

// Read says what it understood, and reports every problem that it finds beside an earlier one.
// The caller closes all the sources, even after an error.
func (r Request) Read(ctx context.Context, method recipe.Name, given settings.All, earlier error) (in Inputs, problems error) {
	in.Host, in.Task, in.Engine = host.New(given.Options), r.Task, settings.Session
	if method.Trains() {
		in.Engine = given.Engine
	}
	var dataErr, modelErr error
	in.Data, dataErr = r.reader(in.Host, method, given).Read(ctx)
	renamer, mapErr := source.ReadLabelMap(r.LabelMap, r.Renamings)
	problems = errors.Join(earlier, dataErr, mapErr)
	if problems == nil {
		problems = in.startEngine(ctx)
	}
	// A job that has already failed fetches no model.
	wanted := slices.DeleteFunc(slices.Clone(r.Sources), func(name string) bool { return problems != nil && !host.Exists(name) })
	in.Sources, modelErr = source.OpenFor(ctx, in.Host, source.Teaching, r.Task, wanted, r.SourceFiles)
	problems = errors.Join(problems, modelErr)

	allOpen := len(in.Sources) == len(r.Sources)
	switch {
	case dataErr != nil || mapErr != nil || !allOpen && len(in.Data.Labeled) == 0:
	case r.Task == corpus.UD:
		problems = errors.Join(problems, in.settleTreebank(ctx, r, renamer, method.Method(), allOpen))
	default:
		problems = errors.Join(problems, in.settleLabels(r.Labels, renamer, method.Method(), allOpen))
	}
	for i := 0; i < len(r.WordLists) && problems == nil; i++ {
		var list source.Source
		list, problems = r.WordLists[i].Open(ctx, in.Host, in.Task, in.Labels, in.Data.Sentences)
		in.WordLists = append(in.WordLists, list)
	}
	if problems == nil && method.NeedsSources() {
		problems = in.keepCovered()
	}
	return in, problems
}

// ReadText is Read for a job that has unlabelled text alone.
func ReadText(ctx context.Context, reader dataset.Reader, given settings.All) (in Inputs, err error) {
	in.Host, in.Engine = host.New(given.Options), given.Engine
	if in.Data, err = configure(reader, in.Host, given).Read(ctx); err != nil {
		return in, err
	}
	err = in.startEngine(ctx)
	return in, err
}

func configure(reader dataset.Reader, h host.Host, given settings.All) dataset.Reader {
	reader.Host, reader.KeepApostrophes, reader.MaxUnlabeled, reader.Seed = h, given.KeepApostrophes, given.MaxUnlabeled, given.Settings.Seed
	reader.SplitsAsReleased = given.Effort == settings.NoEffort
	if reader.MaxUnlabeled == settings.Auto {
		reader.MaxUnlabeled = recipe.MostUnlabeled
	}
	return reader
}

// reader leaves out what the method has no use for.
func (r Request) reader(h host.Host, method recipe.Name, given settings.All) dataset.Reader {
	reader := configure(r.Reader, h, given)
	reader.SourceTags = method.Method().SourceCorpora == recipe.Required
	if !method.Method().ReadsUnlabeled(given.MultiView) {
		if len(r.Unlabeled) > 0 {
			h.Say("unlabelled text is not used with these settings")
		}
		reader.Unlabeled, reader.InMemory.Unlabeled = nil, nil
	}
	if !method.NeedsSourceData() {
		reader.SourceData, reader.InMemory.SourceData = nil, nil
	}
	return reader
}

// startEngine loads the libraries that the job needs, and settles where frozen models and steps will run.
func (in *Inputs) startEngine(ctx context.Context) (err error) {
	if in.Engine != settings.ORTTraining {
		in.Host, err = in.Host.SelectDevice(ctx)
		in.TrainedOn = in.Host.Runtime
		return err
	}
	in.TrainedOn = in.Host.Runtime
	in.TrainedOn.Device, _ = runtime.NamedDevice(in.Host.Device) // the name has been checked
	// The CUDA providers of two releases can't share a process: each finds its host through a library of the same name.
	in.Host.Device = "cpu"
	in.Host, err = in.Host.SelectDevice(ctx)
	description, engineErr := orttraining.Select(in.TrainedOn.Device)
	if engineErr == nil {
		in.Host.Say("%s", description)
	}
	return errors.Join(err, engineErr)
}

// keepCovered keeps the unlabelled sentences that some source has a say on, which is all of them if one is a model.
func (in *Inputs) keepCovered() error {
	all := len(in.Data.Unlabeled)
	in.Data.Unlabeled = slices.DeleteFunc(in.Data.Unlabeled, func(s corpus.Sentence) bool { return !in.Sources.Covers(s.Words) && !in.WordLists.Covers(s.Words) })
	if left := all - len(in.Data.Unlabeled); left == all && all > 0 {
		return errors.New("the sources' files have none of the unlabelled sentences; run their systems on that text too")
	} else if left > 0 {
		in.Host.Say("leaving out %d unlabelled sentences that no source has", left)
	}
	return nil
}
