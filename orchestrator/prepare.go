package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
)

// widestEncoder reads more scripts than the default does.
const widestEncoder = "cis-lmu/glot500-base"

// prepare reads and checks all that it can before any long work, says what it understood,
// and reports every problem that it finds.
func (r *transferRun) prepare(ctx context.Context) error {
	var dataErr, mapErr error
	r.data, dataErr = r.readData(ctx)
	r.labelMap, mapErr = readLabelMap(r.LabelMap)
	problems := errors.Join(checkOutFolder(r.Out), dataErr, mapErr)
	if problems == nil {
		problems = r.startEngine(ctx)
	}
	opened, modelErr := r.openModels(ctx, problems == nil)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	problems = errors.Join(problems, modelErr)
	if dataErr == nil && r.encoder != nil {
		problems = errors.Join(problems, r.fitEncoder())
	}
	if dataErr == nil && mapErr == nil && (opened || len(r.data.labeled) > 0) {
		problems = errors.Join(problems, r.alignLabels())
	}
	if problems != nil {
		return problems
	}
	if err := r.buildView(); err != nil {
		return err
	}
	return r.checkOut()
}

// openModels reports whether it opened them all. A job that has already failed fetches none.
func (r *transferRun) openModels(ctx context.Context, fetch bool) (all bool, problems error) {
	wanted := slices.DeleteFunc(slices.Clone(r.Sources), func(name string) bool { return !fetch && !exists(name) })
	r.sources, problems = r.openSources(ctx, wanted)
	if recipes[r.Method].trains && (fetch && problems == nil || exists(r.Encoder)) {
		model, err := r.open(ctx, r.Encoder)
		if err == nil {
			err = model.CheckEncoder()
		}
		if problems = errors.Join(problems, err); err == nil {
			r.encoder = model
		}
	}
	return len(r.sources) == len(r.Sources), problems
}

// fitEncoder checks that the encoder suits the text and the settings, and fills in those that depend on it.
func (r *transferRun) fitEncoder() (problems error) {
	config, unknown := r.encoder.Config, r.data.unknownShare(r.encoder)
	r.notify("encoder %s: %s", r.Encoder, describeUnknown(unknown))
	if limit := cmp.Or(r.MaxUnknown, defaultMaxUnknown); unknown > limit {
		better := DefaultEncoder
		if r.Encoder == DefaultEncoder {
			better = widestEncoder
		}
		problems = fmt.Errorf("%s can't read %.0f%% of the words; use an encoder that knows their script, such as --encoder %s, or raise --max-unknown from %g",
			r.Encoder, 100*unknown, better, limit)
	}
	if r.Settings.FreezeLayers > config.Layers {
		problems = errors.Join(problems, UsageError(fmt.Sprintf("--freeze-layers is %d, but %s has %d layers", r.Settings.FreezeLayers, r.Encoder, config.Layers)))
	}
	r.Settings = settle(r.Settings, config, r.sentencesPerEpoch())
	r.precision = r.Engine.Precision(r.askedPrecision(), config, r.runtime())
	return errors.Join(problems, r.Engine.CheckSize(config, r.Settings.FreezeLayers))
}

func (r *transferRun) sentencesPerEpoch() int {
	if recipes[r.Method].pools {
		return len(r.data.labeled) + len(slices.Concat(r.data.sourceData...))
	}
	return cmp.Or(len(r.data.unlabeled), len(r.data.labeled))
}

func (d *dataset) unknownShare(model *checkpoint.Checkpoint) float64 {
	return model.Tokenizer.UnknownShare(wordsOf(d.all()))
}

func describeUnknown(share float64) string { return fmt.Sprintf("%.1f%% unknown words", 100*share) }

// buildView gives the network its aggregated view, if the method has one.
func (r *transferRun) buildView() error {
	view := &aggregation.View{Task: r.Task, Labels: r.labels, Level: recipes[r.Method].level, SharedAttention: r.SharedAttention}
	if view.Level == "" {
		return nil
	}
	similar := recipes[r.Method].similar
	if len(r.data.labeled) == 0 && view.Level.Learns() && !similar {
		r.notify("no labelled sentences: the sources are weighed equally")
		view.Level = aggregation.Uniform
	}
	for _, source := range r.sources {
		view.Sources = append(view.Sources, source.Source)
	}
	hidden := 0
	if r.encoder != nil {
		hidden = r.encoder.Config.Hidden
	}
	r.network.Sources = view
	r.MultiView.AggregatorRate = cmp.Or(r.MultiView.AggregatorRate, defaultAggregatorRate(view.Level, hidden))
	if similar {
		r.MultiView.AggregatorRate = 0
	}
	return view.Initialize(hidden)
}

func (r *transferRun) checkOut() (err error) {
	r.out = &outFolder{dir: r.Out, writes: ownFiles}
	if r.encoder != nil {
		r.out.writes = slices.Concat(ownFiles, r.encoder.SavedFiles())
	}
	if r.out.run, err = r.identify(); err != nil {
		return err
	}
	return r.out.check()
}
