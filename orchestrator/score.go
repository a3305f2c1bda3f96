package orchestrator

import (
	"context"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/assess"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// trustSample is how many sentences give the mean weights when nothing is scored. The labelled ones have soft labels already.
const trustSample = 50

// score makes the final table, and writes the report from the same predictions.
func (j job) score(ctx context.Context, model network.Network, history training.History) (*Result, error) {
	result := j.newResult(history)
	var heldOut []corpus.Sentence
	result.ScoredOn, heldOut = j.Data.Scored()

	var alone [][]corpus.Prediction
	var err error
	if len(heldOut) > 0 {
		alone, err = j.Alone(ctx, heldOut)
		if err != nil {
			return nil, err
		}
	}
	read, err := j.readViews(ctx, model, heldOut, alone)
	if err != nil {
		return nil, err
	}
	if len(heldOut) > 0 {
		result.Scores = read.Scores(j.Task, heldOut)
	}
	for k, source := range j.Sources {
		row := SourceResult{Name: source.About().Name}
		if alone != nil {
			row.Scores = new(eval.ScoreSentences(j.Task, heldOut, alone[k]))
		}
		if row.Scores != nil && source.About().Model == nil && assess.TooGood(row.Scores.Headline()) {
			row.HoldsLabels = true
		}
		if read.Trust != nil {
			row.Weight = new(read.MeanTrust(k, len(j.Sources)))
		}
		result.Sources = append(result.Sources, row)
	}
	if j.name.IsOracle() {
		return result, nil
	}
	if err := j.addOutlook(ctx, result); err != nil {
		return nil, err
	}
	return result, j.writeReport(result, read, alone)
}

// readViews runs the model on the held-out sentences. Without any, it runs it on others for the sources' weights.
func (j job) readViews(ctx context.Context, model network.Network, heldOut []corpus.Sentence, alone [][]corpus.Prediction) (infer.Readout, error) {
	switch {
	case j.name.IsOracle():
		said, err := assess.Oracle(ctx, j.Runner, j.name, heldOut, alone)
		return infer.Readout{Aggregated: said}, err
	case len(heldOut) > 0:
		if model.Target != nil && j.Host.Precision == graphs.INT8 { // as eval would have it
			model.Target = model.TargetIn(graphs.INT8).Target
		}
		return j.Read(ctx, model, heldOut, "scoring")
	case model.Sources != nil && model.Target != nil:
		trained := slices.Concat(j.Data.Labeled, j.Data.Unlabeled)
		return j.Read(ctx, model, trained[:min(trustSample, len(trained))], "")
	}
	return infer.Readout{}, nil
}
