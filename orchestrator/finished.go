package orchestrator

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
)

// finishedResult returns that of a run which had ended, if its folder still has the model.
func (j job) finishedResult(ctx context.Context) (*Result, error) {
	var result Result
	if err := j.out.ReadMetrics(&result); err != nil {
		return nil, err
	}
	if err := j.keeping(result.History).checkSaved(ctx); err != nil {
		return nil, err
	}
	for k := range min(len(result.Sources), len(j.Sources)) {
		result.Sources[k].Name = j.Sources[k].About().Name
	}
	if !j.scoresOnly && j.Recipe.Level != "" {
		j.rememberSources() // they may have moved
	}
	j.Host.Say("%s already holds the result of this run", j.out)
	return &result, nil
}

func (j job) checkSaved(ctx context.Context) error {
	if err := j.openSaved(ctx); err != nil {
		return fmt.Errorf("the run in %s has finished, but its model is no longer whole; restore it, or remove the folder to train again: %w", j.out, err)
	}
	return nil
}

func (j job) openSaved(ctx context.Context) error {
	if j.scoresOnly {
		return nil
	}
	files := []string{folder.ManifestFile}
	if j.Trains() {
		files = append(files, j.kept.Encoder.SavedFiles()...)
	}
	for _, file := range files {
		if !j.out.Has(file) {
			return fmt.Errorf("%s is missing", file)
		}
	}
	if j.Recipe.Level.Learns() {
		if _, err := checkpoint.ReadTensors(j.out.Path(folder.AggregatorFile)); err != nil {
			return err
		}
	}
	if !j.Trains() {
		return nil
	}
	saved, err := j.Host.Open(ctx, string(j.out))
	if err != nil {
		return err
	}
	return cmp.Or(saved.CheckTagger(), saved.Verify())
}
