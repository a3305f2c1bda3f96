package orchestrator

import (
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
	// SourceData has the sources' training corpora, in their order, for the methods that need them.
	SourceData []corpus.File
	// LabelMap, if set, is a YAML file that renames the sources' labels before they are mapped.
	LabelMap string
	// Without Labeled, the run is zero-shot: it takes the sources' labels and weighs them equally.
	Labeled, Unlabeled []corpus.File
	// MaxUnlabeled is the most unlabelled sentences to use; zero uses all.
	MaxUnlabeled int
	// MultiView with AggregatorRate at zero suits that to the method.
	MultiView       training.MultiView
	SharedAttention bool
	// Rounds is how often self-training and tri-training label the unlabelled sentences anew.
	Rounds int
	// Oracles allows the methods that read the test set's labels. They make no model.
	Oracles bool
	// ScoresOnly writes no model, only the run's record.
	ScoresOnly bool
}

// Run extracts the soft labels that the store lacks, trains, writes the model folder, and
// returns the scores of both views and of each source.
func (t Transfer) Run(ctx context.Context) (*Result, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t.run(ctx)
}

// Validate returns a [UsageError] if the settings are wrong. It reads no file.
func (t Transfer) Validate() error {
	var c checks
	t.check(&c)
	t.checkMethod(&c)
	m := t.MultiView
	c.require(t.MaxUnlabeled >= 0, "--max-unlabeled must not be negative")
	c.require(m.RefineSteps >= 0 && m.RefineSteps <= 1e6, "--refine-steps must be from 0 to 1000000")
	c.require(m.Mu >= 0 && m.Mu <= 0.99, "--mu must be from 0 to 0.99")
	c.require(m.AggregatorWarmup >= 0 && m.AggregatorWarmup <= 1, "--aggregator-warmup must be from 0 to 1")
	c.require(m.Consensus != aggregation.NoConsensus || len(t.Labeled) > 0, "--consensus none needs --labeled")
	oneOf(&c, "--consensus", m.Consensus, aggregation.Measures...)
	requireAmount(&c, "--lambda-source", m.LambdaSource)
	requireAmount(&c, "--lambda-target", m.LambdaTarget)
	requireAmount(&c, "--lambda-consensus", m.LambdaConsensus)
	requireAmount(&c, "--aggregator-entropy", m.AggregatorEntropy)
	requireAmount(&c, "--aggregator-lr", m.AggregatorRate)
	return c.err()
}

func (t Transfer) checkMethod(c *checks) {
	recipe, known := recipes[t.Method]
	if t.Method.IsOracle() {
		c.require(t.Oracles, "--method %s reads the test set's labels, so it is for experiments only", t.Method)
		c.require(t.Test.Path != "", "--method %s needs --test", t.Method)
	} else {
		oneOf(c, "--method", t.Method, slices.DeleteFunc(Methods(), Method.IsOracle)...)
	}
	c.require(len(t.Sources) > 0 || !t.Method.NeedsSources(), "--source is needed")
	c.require(len(t.Labeled) > 0 || t.Method != FinetuneOnly, "--method finetune needs --labeled")
	c.require(len(t.Unlabeled) > 0 || !recipe.labelsText(), "--method %s needs --unlabeled", t.Method)
	c.require(len(t.Labeled)+len(t.Unlabeled) > 0 || known && (!recipe.trains || recipe.level == ""), "--labeled, --unlabeled or both are needed")
	c.require(len(t.SourceData) > 0 || !recipe.pools, "--method %s needs the sources' labelled sentences as --source-data", t.Method)
	c.require(len(t.SourceData) == len(t.Sources) || !recipe.similar, "--method %s needs one --source-data for each --source, in their order", t.Method)
	c.require(t.Rounds >= 1 && t.Rounds <= 100 || recipe.learners == 0, "--rounds must be from 1 to 100")
}

// transferRun is the state of a running job.
type transferRun struct {
	Transfer
	data      *dataset
	labels    []string
	labelMap  labelMap
	sources   []*source
	encoder   *checkpoint.Checkpoint // nil if the method doesn't train
	network   network.Network
	precision graphs.Precision // of training
	out       *outFolder
	course    course
	savedStep int // of the state in the folder
	result    *Result
}

func (t Transfer) run(ctx context.Context) (result *Result, err error) {
	t.ScoresOnly = t.ScoresOnly || t.Method.IsOracle()
	r := &transferRun{Transfer: t, result: &Result{FormatVersion: formatVersion, Task: t.Task, Method: t.Method}}
	r.network.Head = task.HeadFor(t.Task)
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if r.out.finished() {
		r.notify("%s already holds the result of this run", r.Out)
		return r.result, readVersioned(r.out.path(metricsFile), r.result)
	}
	if r.result.Estimate, err = r.estimate(ctx); err != nil {
		return nil, err
	}
	if !r.DryRun {
		r.notify("%v", r.result.Estimate)
	}
	if err := r.checkRoom(r.result.Estimate); err != nil {
		return nil, err
	}
	if r.DryRun {
		return r.result, nil
	}
	if err := r.out.claim(); err != nil {
		return nil, err
	}
	if err := errors.Join(r.work(ctx), r.out.release(), closeSources(r.sources)); err != nil {
		return nil, err
	}
	return r.result, nil
}

// work does what the folder lacks. It may be killed at any point.
func (r *transferRun) work(ctx context.Context) error {
	if err := r.label(ctx, r.sources, r.toLabel()); err != nil {
		return err
	}
	// The model is complete before the scoring, which may be long, begins.
	if err := r.makeModel(ctx); err != nil {
		return err
	}
	score := r.score
	if r.Method.IsOracle() {
		score = r.scoreOracle
	}
	if err := score(ctx); err != nil {
		return err
	}
	if err := checkpoint.WriteJSON(r.out.path(metricsFile), r.result); err != nil {
		return err
	}
	if err := r.out.remove(stateFile); err != nil {
		return err
	}
	return r.out.remove(unfinishedFile)
}

func (r *transferRun) makeModel(ctx context.Context) error {
	if r.out.has(manifestFile) {
		return r.reload(ctx)
	}
	if r.encoder != nil {
		if err := r.train(ctx); err != nil {
			return err
		}
	}
	if r.ScoresOnly {
		return nil
	}
	return r.save()
}

// toLabel returns the sentences that need soft labels: those that the method trains on with them, or that are scored.
func (r *transferRun) toLabel() []*sentence {
	if r.network.Sources != nil && r.encoder != nil {
		return r.data.all()
	}
	_, scored := r.data.scored()
	if recipes[r.Method].teacher != "" {
		return slices.Concat(r.data.unlabeled, scored)
	}
	return scored
}
