package experiment

import (
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// identity is all that decides a run's result. Sentences and models are in it by their digests, never by name.
type identity struct {
	Task   corpus.Task `json:"task"`
	Method recipe.Name `json:"method"`
	// Recipe is the fingerprint of the method's recipes with these settings.
	Recipe string `json:"recipe"`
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

// key is the same for runs of one computation. Most settings count through the recipe, so a default may be spelt out.
func (id identity) key() string {
	id.Values = map[string]string{"precision": id.Values["precision"], "decode": id.Values["decode"], "start": id.Values["start"]}
	return recipe.HashOf(id)
}

// fingerprint takes a setting that is newer than a stored run at its default.
func (id identity) fingerprint() string {
	given := settings.Defaults()
	for _, row := range settings.Of(&given) {
		if text, found := id.Values[row.Key]; found {
			_ = row.Restore(text) // a damaged one stays at its default
		}
	}
	return id.Method.Method().Fingerprint(given, mainTask(id.Task) == corpus.Dep)
}

func valuesFor(name recipe.Name, given settings.All) map[string]string {
	return settings.Of(&given).Affecting(name.Method().Scopes...).Values()
}

func (s *study) identify(r *run) identity {
	made := identity{
		Task: s.task, Method: r.Method, Values: valuesFor(r.Method, r.given), Labels: r.labels,
		Labeled: r.labeled.digest, Unlabeled: r.unlabeled.digest, Dev: r.dev.digest, Scored: r.scored.digest,
	}
	if r.Method.Trains() {
		from, device := s.origins[originName(r.Method, r.given)], s.host.Runtime
		if r.given.Precision == graphs.INT8 { // which takes the CPU
			device = runtime.Options{}
		}
		made.Encoder, made.Values["start"] = from.encoder, from.start
		made.TrainedIn = network.TrainingPrecision(r.given.Engine, r.given.Precision, from.config, device)
	}
	made.Recipe = made.fingerprint()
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
