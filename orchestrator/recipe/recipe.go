// Package recipe has every method's stages and every default. A recipe is a value, which a pure function
// makes from the settings and a few measurements.
package recipe

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Recipe is all that a run will do. Without stages it trains nothing.
type Recipe struct {
	// Level is that of the aggregated view, if the model has one.
	Level           aggregation.Level `json:"level,omitempty"`
	SharedAttention bool              `json:"shared_attention,omitempty"`
	Engine          settings.Engine   `json:"engine,omitempty"`
	// Language, if set, comes before the stages.
	Language *Language `json:"language,omitempty"`
	// Learners are the models that it trains. The first is the result, unless a rival beats it.
	Learners []Learner `json:"learners,omitempty"`
	Stages   []Stage   `json:"stages,omitempty"`
}

// Learner is a model in training.
type Learner struct {
	// Soup numbers the one that it starts from, from 1. With 0 it has the student's start.
	Soup int `json:"soup,omitempty"`
	// Settings and MultiView have the values that the job had to choose.
	Settings  settings.Steps     `json:"settings"`
	MultiView settings.MultiView `json:"multi_view"`
}

// Stage is a stretch of training with one kind of examples and one loss. Its rates warm up and decay by themselves.
type Stage struct {
	Name    string `json:"name"`
	Learner int    `json:"learner,omitempty"`
	// GoesOn keeps the optimizer, the graph and the order of the sentences from the stage before.
	GoesOn bool `json:"goes_on,omitempty"`
	// With a Fold it trains a copy of the learner, which then reads the labelled sentences that were left out.
	Fold Fold `json:"fold,omitzero"`

	// Beside the labelled sentences it learns from Text, and if it Borrows, from the sources' own corpora.
	Text    Text `json:"text,omitzero"`
	Borrows bool `json:"borrows,omitempty"`
	// Mu is the chance that a step takes labelled sentences, where others are taught.
	Mu float64 `json:"mu,omitempty"`
	// Loss is nil for the target view's cross-entropy alone.
	Loss *Loss `json:"loss,omitempty"`

	// It ends after Epochs passes, or after Steps batches. Until may end it sooner, but not before Least steps.
	Epochs int   `json:"epochs,omitempty"`
	Steps  int   `json:"steps,omitempty"`
	Until  Until `json:"until,omitempty"`
	Least  int   `json:"least,omitempty"`
	// Averages ends it on the mean of the weights over its steps.
	Averages bool `json:"averages,omitempty"`
	// Rivals are the learners that its own is then compared with. If one does better, that is the result, and the run ends.
	Rivals []int `json:"rivals,omitempty"`
}

// Fold is one of the parts of the labelled sentences, counted from 1.
type Fold struct {
	Number int `json:"number"`
	Of     int `json:"of"`
}

// Loss holds the learner to an aggregated view, with these terms in a labelled batch.
type Loss struct {
	aggregation.Terms
	// Teachers, if set, make a view for this stage alone. Otherwise it is the model's own view of the job's sources.
	Teachers *Teachers `json:",omitempty"`
	// BySimilarity fixes α by how like the target each source's language is.
	BySimilarity bool `json:",omitempty"`
}

// Teachers are some of the sources, some learners, and all word lists.
type Teachers struct {
	Level            aggregation.Level
	Sources, Adapted []int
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

// The uses. In the first three the consensus is the loss; in the others a model gives labels.
const (
	Sampled          Use = "sampled"
	Informative      Use = "informative" // those that hold something for a bare encoder to learn
	Disputed         Use = "disputed"    // those on which a teacher disagrees with the learner
	SourcesLabel     Use = "sources label"
	EachSourceLabels Use = "each source labels"
	SurestLabels     Use = "surest labels"
	AgreedLabels     Use = "agreed labels"
	// SameAsBefore takes what an earlier stage found for all the learners.
	SameAsBefore Use = "same as before"
)

// IsTaught reports whether the sentences stay without labels.
func (u Use) IsTaught() bool { return u == Sampled || u == Informative || u == Disputed }

// Start says whose weights a learner begins with.
type Start string

// The starts.
const (
	Bare      Start = "bare"      // the pretrained encoder's, as the settings ask
	Fresh     Start = "fresh"     // the same, as the job has chosen
	Continued Start = "continued" // those of a model that the user names
	Soup      Start = "soup"      // the mean of some sources'
)

// IsTrained reports whether the start knows the task already.
func (s Start) IsTrained() bool { return s == Continued || s == Soup }

// Measured is what a recipe needs to know of the inputs.
type Measured struct {
	// These count sentences. Borrowed are those of the sources' corpora.
	Labeled, Unlabeled, Borrowed int
	Sources, WordLists           int
	// Taggers teach UPOS beside the sources of a tree.
	Taggers int
	// Dev is set if there is a development set.
	Parser, Dev bool

	// LearnerLayers are those of the encoder that is first to learn the language, if any. IsUnknown is set if no
	// encoder came with it, so that the lowest layers have something to learn.
	LearnerLayers int
	IsUnknown     bool
	// Competes is set if the student would gain nothing over its only teacher by being taught, and that may be the result.
	Competes bool

	// Student is the start of the model that is taught. Soups has one for each family of sources that can be trained, the best first.
	Student Candidate
	Soups   []Candidate
}

// Candidate describes a start.
type Candidate struct {
	Kind Start
	// Members are the sources in a soup. It is Eligible if the result may have its encoder.
	Members  []int
	Eligible bool

	Hidden, Layers int
}

// Hash is the same for two recipes only if they are.
func (r Recipe) Hash() string { return HashOf(r) }

// kindsOfJob differ in every measurement, and between them meet every rule.
var kindsOfJob = []Measured{
	{Labeled: 50, Unlabeled: 300, Sources: 1, Student: Candidate{Hidden: 768, Layers: 12}},
	{Labeled: 5000, Unlabeled: 20_000, Borrowed: 9000, Sources: 3, Student: Candidate{Hidden: 384, Layers: 6}, IsUnknown: true},
	{Labeled: 40, Unlabeled: 5000, Sources: 1, Student: Candidate{Hidden: 768, Layers: 6}, LearnerLayers: 6, Competes: true},
	{Labeled: 10, Sources: 2, Dev: true, Student: Candidate{Hidden: 1024, Layers: 24}},
	{Unlabeled: 1000, Sources: 2, Student: Candidate{Hidden: 256, Layers: 4}},
}

// Fingerprint stands for the recipes that the settings give, before anything is measured. Settings that spell out
// a default share one, and a changed default gives another.
func (m Method) Fingerprint(given settings.All, parser bool) string {
	starts, parts := []Start{Bare}, []any{}
	if m.StartOf(given) != settings.StartEncoder {
		starts = []Start{Fresh, Soup}
		parts = append(parts, UsefulShare, SoupShare, m.Encoders(given)[0].Name)
	}
	if m.MayLearnLanguage(given, true) {
		parts = append(parts, Known, FewestWords, LanguageShare, Small.Name, LanguageFor(given.Teaching, base.Layers))
	}
	for _, measured := range kindsOfJob {
		measured.Parser, measured.Soups = parser, []Candidate{{Soup, []int{0}, true, 512, 8}}
		for _, measured.Student.Kind = range starts {
			made := m.Make(given, measured)
			parts = append(parts, made)
			if slices.ContainsFunc(made.Stages, func(stage Stage) bool { return stage.Until != "" }) {
				parts = append(parts, Fitted, progress, begun, Fits.Interval(), Agrees.Interval())
			}
		}
	}
	return HashOf(parts)
}

// HashOf stands for a value by its JSON. Experiments store such hashes as the keys of their runs.
func HashOf(value any) string {
	encoded, _ := json.Marshal(value) // its numbers have been checked to be finite
	return fmt.Sprintf("%.10x", sha256.Sum256(encoded))
}
