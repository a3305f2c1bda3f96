// Package recipe has every method's stages and every default. A recipe is a value, which a pure function
// makes from the settings and a few measurements.
package recipe

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Recipe is all that a run will do. Without stages it trains nothing.
type Recipe struct {
	// Level is that of the aggregated view, if the model has one.
	Level           aggregation.Level `json:"level,omitempty"`
	SharedAttention bool              `json:"shared_attention,omitempty"`
	Engine          settings.Engine   `json:"engine,omitempty"`
	// Settings and MultiView have every value that the job had to choose.
	Settings  settings.Steps     `json:"settings"`
	MultiView settings.MultiView `json:"multi_view"`
	Stages    []Stage            `json:"stages,omitempty"`
}

// Stage is a stretch of training with one kind of examples and one loss. Its rates warm up and decay by themselves.
type Stage struct {
	Name string `json:"name"`
	// Learner numbers its model, for a method that trains several. The last stage's is the result.
	Learner int `json:"learner,omitempty"`
	// GoesOn keeps the optimizer, the graph and the order of the sentences from the stage before.
	GoesOn bool `json:"goes_on,omitempty"`

	// Beside the labelled sentences it learns from Text, and if it Borrows, from the sources' own corpora.
	Text    Text `json:"text,omitzero"`
	Borrows bool `json:"borrows,omitempty"`
	// Loss is nil for the target view's cross-entropy alone.
	Loss *Loss `json:"loss,omitempty"`

	// It ends after Epochs passes over all that, or after Steps batches of the labelled sentences alone.
	Epochs int `json:"epochs,omitempty"`
	Steps  int `json:"steps,omitempty"`
	// Averages ends it on the mean of the weights over its steps.
	Averages bool `json:"averages,omitempty"`
}

// Loss holds the learner to the aggregated view, with these terms in a labelled batch.
type Loss struct {
	aggregation.Terms
	// BySimilarity fixes α by how like the target each source's language is.
	BySimilarity bool `json:",omitempty"`
}

// Text is a use of the unlabelled sentences.
type Text struct {
	Use Use `json:"use"`
	// Count is how many are used, at the most.
	Count int `json:"count"`
	// Combiner joins the sources for SourcesLabel.
	Combiner aggregation.Level `json:"combiner,omitempty"`
}

// Use says which unlabelled sentences a stage takes, and where their labels come from.
type Use string

// The uses. In the first two the consensus is the loss; in the others a model gives labels.
const (
	Sampled          Use = "sampled"
	Disputed         Use = "disputed"
	SourcesLabel     Use = "sources label"
	EachSourceLabels Use = "each source labels"
	SurestLabels     Use = "surest labels"
	AgreedLabels     Use = "agreed labels"
	// SameAsBefore takes what an earlier stage found for all the learners.
	SameAsBefore Use = "same as before"
)

// IsTaught reports whether the sentences stay without labels.
func (u Use) IsTaught() bool { return u == Sampled || u == Disputed }

// Start says whose weights a learner begins with.
type Start string

// The starts.
const (
	Bare      Start = "bare"      // the pretrained encoder's, as the settings ask
	Fallback  Start = "fallback"  // the same, since no source can be the start
	Continued Start = "continued" // those of a model that the user names
	Soup      Start = "soup"      // the mean of some sources'
)

// IsTrained reports whether the start knows the task already.
func (s Start) IsTrained() bool { return s == Continued || s == Soup }

// Measured is what a recipe needs to know of the inputs.
type Measured struct {
	// These count sentences. Borrowed are those of the sources' corpora.
	Labeled, Unlabeled, Borrowed int
	Parser                       bool

	Start Start
	// Lack is the share of the start's errors that teaching may mend, from 0 to 1.
	Lack float64
	// These describe the start's encoder.
	Hidden, Layers int
	PiecesPerWord  float64
}

// Learners counts the models that the stages train.
func (r Recipe) Learners() (count int) {
	for _, stage := range r.Stages {
		count = max(count, stage.Learner+1)
	}
	return count
}

// Hash is the same for two recipes only if they are.
func (r Recipe) Hash() string { return hashOf(r) }

// kindsOfJob differ in every measurement, and between them meet every rule.
var kindsOfJob = []Measured{
	{Labeled: 50, Unlabeled: 300, Hidden: 768, Layers: 12, PiecesPerWord: mostPieces, Lack: 0.01},
	{Labeled: 5000, Unlabeled: 20_000, Borrowed: 9000, Hidden: 384, Layers: 6, PiecesPerWord: 3, Lack: 0.5},
	{Labeled: 10, Hidden: 1024, Layers: 24},
	{Unlabeled: 1000, Hidden: 256, Layers: 4, Lack: 1},
}

// Fingerprint stands for the recipes that the settings give, before anything is measured. Settings that spell out
// a default share one, and a changed default gives another.
func (m Method) Fingerprint(given settings.All, parser bool) string {
	starts := []Start{Bare}
	if m.StartOf(given) != settings.StartEncoder {
		starts = []Start{Fallback, Soup}
	}
	var hashes []string
	for _, measured := range kindsOfJob {
		for _, measured.Start = range starts {
			measured.Parser = parser
			hashes = append(hashes, m.Make(given, measured).Hash())
		}
	}
	if len(starts) > 1 {
		hashes = append(hashes, fmt.Sprint(UsefulShare, SoupShare))
	}
	return hashOf(hashes)
}

func hashOf(value any) string {
	encoded, _ := json.Marshal(value) // its numbers have been checked to be finite
	return fmt.Sprintf("%.10x", sha256.Sum256(encoded))
}
