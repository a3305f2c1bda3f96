package orchestrator

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// writeReport draws the result, what the views read, and what each source predicted alone.
// The page gets shared with the model, so it is given no word and no path.
func (j job) writeReport(result *Result, read infer.Readout, alone [][]corpus.Prediction) error {
	run := report.Run{
		Task: j.Task, Method: string(j.name), Facts: j.reportFacts(result), Trust: read.Trust,
		Loss: j.loggedLosses(), Dev: result.devCurve(), KeptStep: result.KeptStep, Expected: result.outlook(),
	}
	scoredOn, heldOut := j.Data.Scored()
	run.ScoredOn, run.HeldOut = scoredOn, report.LabelsOnly(heldOut)
	if j.Trains() {
		run.Target = &report.Model{Scores: result.Target, Predictions: read.Target}
	}
	if j.Recipe.Level != "" {
		run.Aggregated = &report.Model{Scores: result.Aggregated, Predictions: read.Aggregated}
	}
	for k, row := range result.Sources {
		run.Sources = append(run.Sources, report.Model{Name: j.sharedName(k), Weight: row.Weight, Scores: row.Scores})
		if alone != nil {
			run.Sources[k].Predictions = alone[k]
		}
	}
	var page bytes.Buffer
	if err := run.Write(&page); err != nil {
		return err
	}
	return checkpoint.WriteFile(j.out.Path(folder.ReportFile), page.Bytes())
}

// loggedLosses returns as much as the log gives: a damaged one is no reason to fail a finished training.
func (j job) loggedLosses() (losses report.Losses) {
	log, err := os.ReadFile(j.out.Path(folder.LogFile))
	for lines := json.NewDecoder(bytes.NewReader(log)); err == nil; {
		var record training.Record
		err = lines.Decode(&record)
		if err != nil {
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
		j.Host.Say("the report's loss curves end where %s can't be read: %v", folder.LogFile, err)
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

// reportFacts leaves out the device and the threads, which may change on resuming.
func (j job) reportFacts(result *Result) (facts []report.Fact) {
	if j.Trains() {
		facts = append(facts, report.Fact{Name: "start", Value: j.kept.Name(j.sharedEncoderName(), j.sharedName)})
	}
	if j.Scheme != nil {
		facts = append(facts, report.Fact{Name: "further columns", Value: j.Scheme.String()})
	}
	if result.Columns != nil {
		facts = append(facts, report.Fact{Name: "their accuracy", Value: result.Columns.String()})
	}
	addCount := func(name string, count int) {
		if count > 0 {
			facts = append(facts, report.Fact{Name: name, Value: humanize.Comma(int64(count))})
		}
	}
	addCount("labelled sentences", len(j.Data.Labeled))
	addCount("unlabelled sentences", len(j.Data.Unlabeled))
	addCount("sentences of the sources", len(j.Data.Pooled()))
	addCount("development sentences", len(j.Data.Dev))
	addCount("taggers among the teachers", len(j.AllSources())-len(j.Sources))
	addCount("labels", len(j.Labels))
	addCount("steps", result.Steps)
	chosen := j.given
	if j.Trains() {
		chosen.Settings, chosen.MultiView = j.Recipe.Learners[result.Kept].Settings, j.Recipe.Learners[result.Kept].MultiView
	}
	for _, row := range settings.Of(&chosen).Affecting(j.method.Scopes...) {
		if !row.IsAuto() && row.Key != "start" { // which may be a path
			facts = append(facts, report.Fact{Name: "--" + row.Name, Value: withoutNoise(row.String())})
		}
	}
	return facts
}

// withoutNoise rounds a computed rate such as 0.00009999999999999999, and leaves any other value as it is.
func withoutNoise(value string) string {
	if number, err := strconv.ParseFloat(value, 64); err == nil && strings.Contains(value, ".") {
		return strconv.FormatFloat(number, 'g', 6, 64)
	}
	return value
}
