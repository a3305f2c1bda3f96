package experiment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

// recipe is all that decides a run's result. Sentences and models are in it by their digests, never by name.
type recipe struct {
	Task     corpus.Task `json:"task"`
	Method   method.Name `json:"method"`
	Revision int         `json:"revision"`
	// Values are those of the settings.
	Values map[string]string `json:"values"`
	// TrainedIn is what the precision that was asked for came to on the machine.
	TrainedIn graphs.Precision `json:"trained_in"`
	Encoder   string           `json:"encoder"`
	Labels    []string         `json:"labels"`
	Labeled   string           `json:"labeled"`
	Unlabeled string           `json:"unlabeled"`
	Dev       string           `json:"dev"`
	Scored    string           `json:"scored"`
	Sources   []sourceUse      `json:"sources"`
}

// sourceUse has only what the method reads of a source.
type sourceUse struct {
	LabelMap  map[string]string `json:"label_map"`
	Model     string            `json:"model,omitempty"`
	Sentences string            `json:"sentences,omitempty"`
}

// key is the same for recipes of one computation. A setting that is newer than a stored recipe counts at its default.
func (r recipe) key() string {
	stored := r.Values
	r.Values = valuesFor(r.Method, settings.Defaults())
	for name := range r.Values {
		if text, found := stored[name]; found {
			r.Values[name] = text
		}
	}
	return hashOf(r)
}

// asInThePaper gives a run from the bare encoder one key, whether or not the plan spells out what such a run chooses.
func asInThePaper(name method.Name, given settings.All) settings.All {
	if originName(name, given).start == settings.StartEncoder {
		given.Settings.FreezeLayers = max(given.Settings.FreezeLayers, 0)
		if given.MultiView.RefineSteps == settings.Auto {
			given.MultiView.RefineSteps = settings.DefaultRefineSteps
		}
		given.MaxUnlabeled = settings.Auto // it teaches on all that it gets, which counts by its digest
		if given.MultiView.Ending == settings.LastEnding {
			given.MultiView.Ending = ""
		}
	}
	return given
}

func valuesFor(name method.Name, given settings.All) map[string]string {
	return settings.Of(&given).Affecting(name.Method().Scopes...).Values()
}

func hashOf(content any) string {
	encoded, _ := json.Marshal(content) // its numbers have been checked to be finite
	return fmt.Sprintf("%.10x", sha256.Sum256(encoded))
}

func (s *study) recipeOf(r *run) recipe {
	made := recipe{
		Task: s.task, Method: r.Method, Revision: r.Method.Method().Revision, Values: valuesFor(r.Method, asInThePaper(r.Method, r.given)), Labels: r.labels,
		Labeled: r.labeled.digest, Unlabeled: r.unlabeled.digest, Dev: r.dev.digest, Scored: r.scored.digest,
	}
	if r.Method.Trains() {
		from, device := s.origins[originName(r.Method, r.given)], s.host.Runtime
		if r.given.Precision == graphs.INT8 { // which takes the CPU
			device = runtime.Options{}
		}
		made.Encoder, made.Values["start"] = from.encoder, from.start
		made.TrainedIn = training.ChoosePrecision(r.given.Engine, r.given.Precision, from.config, device)
	}
	for _, source := range r.sources {
		used := sourceUse{LabelMap: source.labelMap}
		if r.Method.NeedsSources() {
			used.Model = source.key
		}
		if r.Method.NeedsSourceData() {
			used.Sentences = source.text.digest
		}
		made.Sources = append(made.Sources, used)
	}
	return made
}
