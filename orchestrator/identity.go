package orchestrator

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/settings"
)

// keepRecorded returns the job's settings, and the keys of those that it leaves at their defaults. A run
// that was begun keeps the value of any that it left at its default too, whatever that has become since.
func keepRecorded(given, defaults settings.All, recorded *folder.Run) (_ settings.All, defaulted []string) {
	rows, byDefault := settings.Of(&given), settings.Of(&defaults).Values()
	rows.FillEmpty()
	for _, row := range rows {
		if row.Affects == "" || row.String() != byDefault[row.Key] {
			continue
		}
		defaulted = append(defaulted, row.Key)
		if recorded != nil && slices.Contains(recorded.Defaulted, row.Key) && recorded.Training[row.Key] != "" {
			_ = row.Restore(recorded.Training[row.Key]) // a damaged value stays as a difference between the runs
		}
	}
	return given, defaulted
}

// settingRows are those that decide the job's result.
func (j job) settingRows() settings.Rows { return settings.Of(&j.Settings).Affecting(j.Scopes...) }

// identify describes the run by its settings, and by the content of its sentences and models.
func (j job) identify(defaulted []string) (folder.Run, error) {
	described := map[string]string{
		"task": string(j.Task), "method": string(j.Name), "scores_only": fmt.Sprint(j.scoresOnly),
		"labels": folder.Digest(j.Labels), "sources": digestSources(j.Spec),
		"labeled": folder.DigestOf(j.Data.Labeled), "unlabeled": folder.DigestOf(j.Data.Unlabeled), "dev": folder.DigestOf(j.Data.Dev),
	}
	maps.Copy(described, j.settingRows().Values())
	for _, data := range j.Data.SourceData {
		described["source_data"] = folder.Digest(described["source_data"], folder.DigestOf(data.Sentences))
	}
	run := folder.Run{Training: described, Test: folder.DigestOf(j.Data.Test)}
	run.Defaulted = slices.DeleteFunc(defaulted, func(key string) bool { return described[key] == "" })
	if j.Encoder == nil {
		return run, nil
	}
	run.ModelFiles = j.Encoder.SavedFiles()
	if j.Choice != nil {
		run.Choice, _ = json.Marshal(j.Choice) // its scores are finite
	}
	if len(j.Members) > 0 && len(j.Choice.Sources) > 0 {
		described["encoder"] = folder.Digest(j.Choice.Sources) // their fingerprints stand for it
		return run, nil
	}
	fingerprint, err := j.Encoder.EncoderFingerprint()
	described["encoder"] = folder.Digest(fingerprint)
	if len(j.Members) > 0 { // an earlier model counts by its content, not by its name
		fingerprint, err = j.Encoder.Fingerprint()
		described["start"] = folder.Digest(fingerprint)
	}
	return run, err
}

func digestSources(spec method.Spec) string {
	var sources []any
	for k, aligned := range spec.Aligned {
		sources = append(sources, spec.Sources[k].About().Fingerprint, aligned)
	}
	return folder.Digest(sources...)
}

// recordedChoice returns the start that a run with these sources has chosen, if any.
func recordedChoice(spec method.Spec, recorded *folder.Run) *method.Choice {
	var choice method.Choice
	if recorded == nil || recorded.Training["sources"] != digestSources(spec) || json.Unmarshal(recorded.Choice, &choice) != nil {
		return nil
	}
	if slices.ContainsFunc(choice.Sources, func(k int) bool { return k < 0 || k >= len(spec.Sources) }) {
		return nil
	}
	return &choice
}
