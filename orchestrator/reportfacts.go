package orchestrator

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/graphs/checkpoint"
)

// reportedSettings returns keys of run.json. The device and the threads may change on resuming, so the report has neither.
func (r *transferRun) reportedSettings() []string {
	keys := []string{"seed", "epochs", "batch_size", "lr", "head_lr", "weight_decay", "freeze_layers", "rounds", "refine_steps", "decode"}
	if view := r.network.Sources; view != nil {
		keys = append(keys, "mu", "lambda_source", "lambda_target", "lambda_consensus", "consensus")
		if view.Level.Learns() {
			keys = append(keys, "aggregator_lr", "aggregator_warmup")
		}
	}
	return keys
}

func (r *transferRun) reportFacts() (facts []report.Fact) {
	if r.encoder != nil {
		facts = append(facts, report.Fact{Name: "encoder", Value: shareableNames(r.encoder)[0]})
	}
	addCount := func(name string, count int) {
		if count > 0 {
			facts = append(facts, report.Fact{Name: name, Value: humanize.Comma(int64(count))})
		}
	}
	addCount("labelled sentences", len(r.data.labeled))
	addCount("unlabelled sentences", len(r.data.unlabeled))
	addCount("sentences of the sources", len(slices.Concat(r.data.sourceData...)))
	addCount("development sentences", len(r.data.dev))
	addCount("labels", len(r.labels))
	addCount("steps", r.result.Steps)
	for _, key := range r.reportedSettings() {
		if value := r.out.run.Training[key]; value != "" {
			facts = append(facts, report.Fact{Name: "--" + strings.ReplaceAll(key, "_", "-"), Value: withoutNoise(value)})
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

// shareableNames names a local model by no more of its path than tells it from the others,
// so that a shared report says nothing of the user's folders.
func shareableNames(models ...*checkpoint.Checkpoint) (names []string) {
	folders := make([][]string, len(models))
	for i, model := range models {
		if model.Snapshot.Name == "" {
			absolute, _ := filepath.Abs(model.Snapshot.Dir) // the model was opened by this path
			folders[i] = strings.Split(filepath.ToSlash(absolute), "/")
		}
	}
	for i, model := range models {
		names = append(names, cmp.Or(model.Snapshot.Name, distinctEnding(folders[i], folders)))
	}
	return names
}

// distinctEnding joins the fewest last parts of a path in which no different path ends.
func distinctEnding(path []string, all [][]string) string {
	for start := len(path) - 1; start > 0; start-- {
		ending := path[start:]
		endsAlike := func(other []string) bool {
			return !slices.Equal(other, path) && slices.Equal(other[max(len(other)-len(ending), 0):], ending)
		}
		if !slices.ContainsFunc(all, endsAlike) {
			return strings.Join(ending, "/")
		}
	}
	return strings.Join(path, "/")
}
