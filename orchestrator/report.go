package orchestrator

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// writeReport draws the result, what the views read, and what each source predicted alone.
// Of the job's text it hands over the held-out sentences only.
func (r *transferRun) writeReport(read readout, alone [][]corpus.Prediction) error {
	run := report.Run{
		Task: r.Task, Method: string(r.Method), Facts: r.reportFacts(), ScoredOn: r.result.ScoredOn, Trust: read.trust,
		Loss: r.loggedLosses(), Dev: r.result.devCurve(), KeptStep: r.result.KeptStep,
	}
	_, heldOut := r.data.scored()
	for _, s := range heldOut {
		run.HeldOut = append(run.HeldOut, s.Sentence)
	}
	if r.network.Target != nil {
		run.Target = &report.Model{Scores: r.result.Target, Predictions: read.predictions[network.Target]}
	}
	if r.network.Sources != nil {
		run.Aggregated = &report.Model{Scores: r.result.Aggregated, Predictions: read.predictions[network.Aggregated]}
	}
	var models []*checkpoint.Checkpoint
	for _, source := range r.sources {
		models = append(models, source.checkpoint)
	}
	for k, name := range shareableNames(models...) {
		row := r.result.Sources[k]
		run.Sources = append(run.Sources, report.Model{Name: name, Weight: row.Weight, Scores: row.Scores, Predictions: alone[k]})
	}
	var page bytes.Buffer
	if err := run.Write(&page); err != nil {
		return err
	}
	return checkpoint.WriteFile(r.out.path(reportFile), page.Bytes())
}

// loggedLosses returns as much as the log gives: a damaged one is no reason to fail a finished training.
func (r *transferRun) loggedLosses() (losses report.Losses) {
	log, err := os.ReadFile(r.out.path(logFile))
	for lines := json.NewDecoder(bytes.NewReader(log)); err == nil; {
		var record training.Record
		if err = lines.Decode(&record); err != nil {
			break
		}
		kind := &losses.Unlabeled
		if record.Refining {
			kind = &losses.Refining
		} else if record.Labeled {
			kind = &losses.Labeled
		}
		*kind = append(*kind, report.Point{Step: record.Step, Value: record.Loss})
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		r.notify("the report's loss curves end where %s can't be read: %v", logFile, err)
	}
	return losses
}

func (r *Result) devCurve() (curve report.Curve) {
	for _, scores := range r.Dev {
		if scores.Target != nil {
			curve.Target = append(curve.Target, report.Point{Step: scores.Step, Value: scores.Target.Headline()})
		}
		if scores.Aggregated != nil {
			curve.Aggregated = append(curve.Aggregated, report.Point{Step: scores.Step, Value: scores.Aggregated.Headline()})
		}
	}
	return curve
}
