package orchestrator

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// keepRecorded returns the keys of the settings that the job leaves at their defaults. A run
// that was begun keeps the value of any that it left at its default too, whatever that has become since.
func keepRecorded(given *settings.All, defaults settings.All, recorded *folder.Run) (defaulted []string) {
	rows, byDefault := settings.Of(given), settings.Of(&defaults).Values()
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
	return defaulted
}

// identify describes the run by its settings, and by the content of its sentences and models.
func (j job) identify(defaulted []string) (folder.Run, error) {
	described := map[string]string{
		"task": string(j.Task), "method": string(j.name), "scores_only": fmt.Sprint(j.scoresOnly),
		"labels": folder.Digest(j.Labels), "sources": digestSources(j.Inputs),
		"labeled": folder.DigestOf(j.Data.Labeled), "unlabeled": folder.DigestOf(j.Data.Unlabeled), "dev": folder.DigestOf(j.Data.Dev),
	}
	maps.Copy(described, settings.Of(&j.given).Affecting(j.method.Scopes...).Values())
	for _, data := range j.Data.SourceData {
		described["source_data"] = folder.Digest(described["source_data"], folder.DigestOf(data.Sentences))
	}
	described["word_list"] = ""
	for _, list := range j.WordLists {
		described["word_list"] = folder.Digest(described["word_list"], list.About().Fingerprint)
	}
	if j.Scheme != nil {
		described["task"], described["columns"] = string(corpus.UD), digestColumns(j.Inputs)
	}
	run := folder.Run{Training: described, Test: folder.DigestOf(j.Data.Test), Closing: j.closing()}
	run.Defaulted = slices.DeleteFunc(defaulted, func(key string) bool { return described[key] == "" })
	if !j.Trains() {
		return run, nil
	}
	run.Recipe = &j.Recipe
	for learner := range j.Recipe.Learners {
		run.ModelFiles = append(run.ModelFiles, j.StartOf(learner).Encoder.SavedFiles()...)
	}
	if j.Choice != nil {
		run.Choice, _ = json.Marshal(j.Choice) // its scores are finite
	}
	if j.Student.Kind == recipe.Soup {
		described["encoder"] = folder.Digest(j.Student.Sources()) // their fingerprints stand for it
		return run, nil
	}
	fingerprint, err := j.Student.Encoder.EncoderFingerprint()
	described["encoder"] = folder.Digest(fingerprint)
	if j.Student.Kind == recipe.Continued { // an earlier model counts by its content, not by its name
		fingerprint, err = j.Student.Encoder.Fingerprint()
		described["start"] = folder.Digest(fingerprint)
	}
	return run, err
}

func (j job) closing() (c folder.Closing) {
	c.Language = j.language
	if j.given.Folds != j.defaults.Folds {
		c.Folds = strconv.Itoa(j.given.Folds)
	}
	if splitter := j.inputs.Splitter; splitter.SplitLike.Path != "" || len(splitter.KeepWhole) > 0 {
		c.Splitter = folder.Digest(j.Data.Splitting)
	}
	return c
}

func digestSources(in inputs.Inputs) string {
	var sources []any
	for k, aligned := range in.Aligned {
		sources = append(sources, in.Sources[k].About().Fingerprint, aligned)
	}
	return folder.Digest(sources...)
}

// digestColumns stands for all that teaches a treebank's further columns.
func digestColumns(in inputs.Inputs) string {
	var teachers []any
	for _, sentence := range in.Data.Labeled {
		teachers = append(teachers, sentence.Morphology)
	}
	for k := 0; in.Taggers != nil && k < len(in.Taggers.Aligned); k++ {
		teachers = append(teachers, in.Taggers.Sources[k].About().Fingerprint, in.Taggers.Aligned[k])
	}
	return folder.Digest(teachers...)
}

// recordedChoice returns the start that a run with these sources has chosen, if any.
func recordedChoice(in inputs.Inputs, recorded *folder.Run) *start.Choice {
	var choice start.Choice
	if recorded == nil || recorded.Training["sources"] != digestSources(in) || json.Unmarshal(recorded.Choice, &choice) != nil {
		return nil
	}
	return &choice
}
