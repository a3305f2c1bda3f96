package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// Transfer trains a tagger for the target language from frozen source models, a few
// labelled sentences and unlabelled text.
type Transfer struct {
	Training
	Method Method
	// Sources are folders or Hugging Face names.
	Sources []string
	// Without Labeled, the run is zero-shot: it takes the sources' labels and weighs them equally.
	Labeled, Unlabeled []corpus.File
	// MaxUnlabeled is the most unlabelled sentences to use; zero uses all.
	MaxUnlabeled int
	// MultiView with AggregatorRate at zero suits that to the method.
	MultiView       training.MultiView
	SharedAttention bool
}

// Run extracts the soft labels that the store lacks, trains, writes the model folder, and
// returns the scores of both views and of each source.
func (t Transfer) Run(ctx context.Context) (*Result, error) {
	if err := t.validate(); err != nil {
		return nil, err
	}
	return t.run(ctx)
}

func (t Transfer) validate() error {
	var c checks
	t.check(&c)
	oneOf(&c, "--method", t.Method, Methods()...)
	switch t.Method {
	case FinetuneOnly:
		c.require(len(t.Labeled) > 0, "--method finetune needs --labeled")
	case DirectMean:
	default:
		c.require(len(t.Labeled)+len(t.Unlabeled) > 0, "--labeled, --unlabeled or both are needed")
	}
	m := t.MultiView
	c.require(len(t.Sources) > 0 || t.Method == FinetuneOnly, "--source is needed")
	c.require(t.MaxUnlabeled >= 0, "--max-unlabeled must not be negative")
	c.require(m.RefineSteps >= 0 && m.RefineSteps <= 1e6, "--refine-steps must be from 0 to 1000000")
	c.require(m.Mu >= 0 && m.Mu <= 0.99, "--mu must be from 0 to 0.99")
	c.require(m.AggregatorWarmup >= 0 && m.AggregatorWarmup <= 1, "--aggregator-warmup must be from 0 to 1")
	c.require(m.Consensus != aggregation.NoConsensus || len(t.Labeled) > 0, "--consensus none needs --labeled")
	oneOf(&c, "--consensus", m.Consensus, aggregation.Measures...)
	requireAmount(&c, "--lambda-source", m.LambdaSource)
	requireAmount(&c, "--lambda-target", m.LambdaTarget)
	requireAmount(&c, "--lambda-consensus", m.LambdaConsensus)
	requireAmount(&c, "--aggregator-lr", m.AggregatorRate)
	return c.err()
}

// transferRun is the state of a running job.
type transferRun struct {
	Transfer
	data      *dataset
	labels    []string
	sources   []*source
	encoder   *checkpoint.Checkpoint // nil if the method doesn't train
	network   network.Network
	precision graphs.Precision // of training
	out       *outFolder
	result    *Result
}

func (t Transfer) run(ctx context.Context) (result *Result, err error) {
	r := &transferRun{Transfer: t, result: &Result{FormatVersion: formatVersion, Task: t.Task, Method: t.Method}}
	r.network.Head = task.HeadFor(t.Task)
	if err := checkOutFolder(t.Out); err != nil {
		return nil, err
	}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if r.out, err = claimOutFolder(t.Out); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.out.release(), closeSources(r.sources)) }()

	if err := r.extract(ctx); err != nil {
		return nil, err
	}
	if r.encoder != nil {
		if err := r.train(ctx); err != nil {
			return nil, err
		}
	}
	// The model is complete before the scoring, which may be long, begins.
	if err := r.save(); err != nil {
		return nil, err
	}
	if err := r.score(ctx); err != nil {
		return nil, err
	}
	return r.result, checkpoint.WriteJSON(r.out.path(metricsFile), r.result)
}

// prepare reads and checks everything that can be, before any long work.
func (r *transferRun) prepare(ctx context.Context) (err error) {
	recipe := recipes[r.Method]
	if r.data, err = r.readData(); err != nil {
		return err
	}
	if err := r.selectDevice(ctx); err != nil {
		return err
	}
	if r.sources, err = r.openSources(ctx, r.Sources); err != nil {
		return err
	}
	if r.labels, err = r.targetLabels(); err != nil {
		return err
	}
	if err := r.mapSources(); err != nil {
		return err
	}
	hidden := 0
	if recipe.trains {
		if err := r.openEncoder(ctx); err != nil {
			return err
		}
		hidden = r.encoder.Config.Hidden
	}
	if recipe.level == "" {
		return nil
	}
	view := &aggregation.View{Task: r.Task, Labels: r.labels, Level: recipe.level, SharedAttention: r.SharedAttention}
	if len(r.data.labeled) == 0 && view.Level != aggregation.Uniform {
		r.notify("no labelled sentences: the sources are weighed equally")
		view.Level = aggregation.Uniform
	}
	for _, source := range r.sources {
		view.Sources = append(view.Sources, source.Source)
	}
	r.network.Sources = view
	r.MultiView.AggregatorRate = cmp.Or(r.MultiView.AggregatorRate, defaultAggregatorRate(view.Level, hidden))
	return view.Initialize(hidden)
}

// extract gives soft labels to the sentences that the method trains on or that are scored.
func (r *transferRun) extract(ctx context.Context) error {
	_, wanted := r.data.scored()
	if r.network.Sources != nil && r.encoder != nil {
		wanted = slices.Concat(r.data.labeled, r.data.unlabeled, r.data.dev, r.data.test)
	}
	return r.label(ctx, r.sources, wanted)
}
