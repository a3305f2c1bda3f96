package folder

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

const runVersion = 3

// Run is run.json: all that decides a run's weights, so that only the same run continues in its folder.
type Run struct {
	FormatVersion int `json:"format_version"`
	// Training has each setting's value, and a digest of each corpus and model.
	Training map[string]string `json:"training"`
	// Defaulted names the settings that were left at their defaults. They keep their values if a later release has others.
	Defaulted []string `json:"defaulted"`
	// Choice is how the run chose its start, which it does only once.
	Choice json.RawMessage `json:"start,omitempty"`
	// Recipe is what the run follows, whatever a later release would make of its settings. Before version 3, Training
	// has the values that the job chose, and the recipe follows from those.
	Recipe  *recipe.Recipe `json:"recipe,omitempty"`
	Closing Closing        `json:"closing,omitzero"`
	// Card is the digest of the model card as the run wrote it.
	Card string `json:"card,omitempty"`
	// Test is the digest of the test set, which may change until the run has finished.
	Test string `json:"test"`
	// Diverged is set once the loss has not been finite. The rates may then change.
	Diverged bool `json:"diverged,omitempty"`

	// ModelFiles are those that the run writes in the Hugging Face layout.
	ModelFiles []string `json:"-"`
}

// Closing has what may change without new training, where it is not at its default.
type Closing struct {
	Language string `json:"language,omitempty"`
	Folds    string `json:"folds,omitempty"`
	Splitter string `json:"splitter,omitempty"`
}

var rateKeys = []string{"lr", "head_lr", "aggregator_lr"}

func (r Run) writes(file string) bool {
	return slices.Contains(ownFiles, file) || slices.Contains(r.ModelFiles, file)
}

func readRun(path string) (*Run, error) {
	var run Run
	if err := readVersioned(path, runVersion, &run); err != nil {
		return nil, err
	}
	if run.Training == nil {
		return nil, damagedFile(path, errors.New("training is missing"))
	}
	if run.FormatVersion == 1 {
		run.upgrade()
	}
	if run.FormatVersion < 3 {
		run.Training["effort"], run.Training["adapt_steps"] = settings.NoEffort, "0"
		run.Defaulted = append(run.Defaulted, "effort", "adapt_steps")
	}
	return &run, nil
}

// firstDefaults are the values that version 1 left out, or gave a setting by default. A rate or a
// number of epochs may have been the job's choice at any value.
var firstDefaults = map[string]string{
	"start": "encoder", "ending": "last", "first_pieces": "true", "keep_apostrophes": "false", "precision": "auto", "engine": "session", "scores_only": "false", "decode": "viterbi", "batch_size": "16", "head_lr": "0.001",
	"freeze_layers": "0", "seed": "1", "shared_attention": "false", "rounds": "3", "mu": "0.2", "lambda_source": "1", "lambda_target": "1",
	"lambda_consensus": "1", "consensus": "kl", "aggregator_warmup": "1", "aggregator_entropy": "0.1", "refine_steps": "60",
}

func (r *Run) upgrade() {
	r.Defaulted = []string{"epochs", "lr", "aggregator_lr"}
	for key, value := range firstDefaults {
		r.Training[key] = cmp.Or(r.Training[key], value)
		if r.Training[key] == value {
			r.Defaulted = append(r.Defaulted, key)
		}
	}
}

// differences names what the recorded run has that this one doesn't.
func (r Run) differences(this Run) (found []string) {
	for _, key := range slices.Sorted(maps.Keys(this.Training)) {
		value, flag := r.Training[key], "--"+strings.ReplaceAll(strings.Replace(key, "sources", "source", 1), "_", "-")
		switch {
		case value == this.Training[key] || r.Diverged && slices.Contains(rateKeys, key):
		case value == "" && key == "max_unlabeled": // version 1 has only the digest of the sample
		case (value == "0" || value == "-1") && slices.Contains(r.Defaulted, key):
			found = append(found, "the default "+flag)
		case value == "" || strings.HasPrefix(value, digestPrefix):
			found = append(found, "another "+flag)
		default:
			found = append(found, flag+" "+value)
		}
	}
	return found
}

const digestPrefix = "sha256:"

// Digest stands for values that are made of strings and integers.
func Digest(values ...any) string {
	hash := sha256.New()
	for _, value := range values {
		_ = json.NewEncoder(hash).Encode(value) // those always encode
	}
	return fmt.Sprintf("%s%.16x", digestPrefix, hash.Sum(nil))
}

// DigestOf stands for the words and labels of some sentences.
func DigestOf(sentences []corpus.Sentence) string {
	values := make([]any, len(sentences))
	for i, s := range sentences {
		values[i] = []any{s.Words, s.Tags, s.Heads}
	}
	return Digest(values...)
}
