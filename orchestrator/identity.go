package orchestrator

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/training"
)

// identity is run.json: all that decides a run's weights, so that only the same run continues in its folder.
// A setting that is added later must be left out while it has its default, or old runs would count as others.
type identity struct {
	FormatVersion int `json:"format_version"`
	// Training has each setting's value, and a digest of each corpus and model.
	Training map[string]string `json:"training"`
	// Test is the digest of the test set, which may change until the run has finished.
	Test string `json:"test"`
	// Diverged is set once the loss has not been finite. The rates may then change.
	Diverged bool `json:"diverged,omitempty"`
}

var rateKeys = []string{"lr", "head_lr", "aggregator_lr"}

func (r *transferRun) identify() (identity, error) {
	var sources []any
	for _, source := range r.sources {
		sources = append(sources, source.fingerprint, source.Source)
	}
	decoding := cmp.Or(r.Decode, task.Viterbi)
	described := map[string]string{
		"task": string(r.Task), "method": string(r.Method), "precision": string(r.askedPrecision()), "decode": string(decoding),
		"shared_attention": fmt.Sprint(r.SharedAttention), "labels": digest(r.labels), "sources": digest(sources...),
		"labeled": digestOf(r.data.labeled), "unlabeled": digestOf(r.data.unlabeled), "dev": digestOf(r.data.dev),
	}
	for _, sentences := range r.data.sourceData {
		described["source_data"] = digest(described["source_data"], digestOf(sentences))
	}
	if r.lastStage() > 0 {
		described["rounds"] = fmt.Sprint(r.Rounds)
	}
	if r.ScoresOnly {
		described["scores_only"] = "true"
	}
	if r.encoder != nil {
		fingerprint, err := r.encoder.EncoderFingerprint()
		if err != nil {
			return identity{}, err
		}
		described["encoder"] = digest(fingerprint)
		addFields(described, r.Settings)
		if r.Engine == training.ORTTraining {
			described["engine"] = string(r.Engine)
		}
		if r.Method != FinetuneOnly {
			addFields(described, r.MultiView)
		}
	}
	return identity{FormatVersion: formatVersion, Training: described, Test: digestOf(r.data.test)}, nil
}

func addFields(described map[string]string, settings any) {
	var fields map[string]json.RawMessage
	content, _ := json.Marshal(settings) // they have been checked to be finite
	_ = json.Unmarshal(content, &fields)
	for name, value := range fields {
		described[name] = strings.Trim(string(value), `"`)
	}
}

const digestPrefix = "sha256:"

func digest(values ...any) string {
	hash := sha256.New()
	for _, value := range values {
		_ = json.NewEncoder(hash).Encode(value) // strings, integers and lists of them
	}
	return fmt.Sprintf("%s%.16x", digestPrefix, hash.Sum(nil))
}

func digestOf(sentences []*sentence) string {
	values := make([]any, len(sentences))
	for i, s := range sentences {
		values[i] = []any{s.Words, s.Tags, s.Heads}
	}
	return digest(values...)
}

// differences names what the stored run has that this one doesn't.
func (stored identity) differences(this identity) (found []string) {
	all := maps.Clone(this.Training)
	maps.Copy(all, stored.Training)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		value, flag := stored.Training[key], "--"+strings.ReplaceAll(strings.Replace(key, "sources", "source", 1), "_", "-")
		switch {
		case value == this.Training[key] || stored.Diverged && slices.Contains(rateKeys, key):
		case value == "" || strings.HasPrefix(value, digestPrefix):
			found = append(found, "another "+flag)
		default:
			found = append(found, flag+" "+value)
		}
	}
	return found
}
