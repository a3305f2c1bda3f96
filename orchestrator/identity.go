package orchestrator

import (
	"fmt"
	"maps"
	"slices"

	"github.com/polyview/polyview/orchestrator/folder"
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
	var sources []any
	for k, source := range j.Sources {
		sources = append(sources, source.About().Fingerprint, j.Aligned[k])
	}
	described := map[string]string{
		"task": string(j.Task), "method": string(j.Name), "scores_only": fmt.Sprint(j.scoresOnly),
		"labels": folder.Digest(j.Labels), "sources": folder.Digest(sources...),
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
	fingerprint, err := j.Encoder.EncoderFingerprint()
	described["encoder"], run.ModelFiles = folder.Digest(fingerprint), j.Encoder.SavedFiles()
	return run, err
}
