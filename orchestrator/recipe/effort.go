package recipe

import (
	"slices"

	"github.com/polyview/polyview/orchestrator/settings"
)

// DefaultEncoder is the model that training starts from unless another is named.
const DefaultEncoder = "FacebookAI/xlm-roberta-base"

// Small learns a language that no encoder knows. In the same time it learns more than a larger one does.
var Small = Encoder{"distilbert/distilbert-base-multilingual-cased", 6, 540e6, 2.5e9}

// Encoder is one that an effort considers for the student.
type Encoder struct {
	Name string
	// Layers tells whether a source has such an encoder already.
	Layers int
	// DownloadBytes is the size of its weights, and MemoryBytes what a job that trains it needs.
	DownloadBytes, MemoryBytes int64
}

var (
	base  = Encoder{DefaultEncoder, 12, 1120e6, 2.7e9}
	large = Encoder{"FacebookAI/xlm-roberta-large", 24, 2240e6, 5.7e9}
)

// effort sets amounts of work, and never a time, so that a command gives the same recipe on every machine.
type effort struct {
	// encoders are the best first. The later ones are for a machine that can't have the earlier.
	encoders []Encoder
	// A stage that ends by itself takes these steps at the most.
	teachingSteps, refiningSteps int
	// An encoder learns a language for these steps or these passes, whichever is less.
	languageSteps, languagePasses int
}

var efforts = map[string]effort{
	settings.Quick:    {nil, 100, 240, 300, 6},
	settings.Standard: {[]Encoder{base}, 300, 240, 1200, 12},
	settings.Best:     {[]Encoder{large, base}, 400, 320, 4000, 24},
}

// fewestAdapted labelled sentences leave each fold something to learn from.
const fewestAdapted = 2 * folds

// MayAdapt reports whether the job can adapt soups, teach another model with them, and compare the two.
func (m Method) MayAdapt(given settings.All, labeled, unlabeled int) bool {
	return m.hasDefaultRun(given) && m.StartOf(given) == settings.StartAuto && len(efforts[given.Effort].encoders) > 0 &&
		labeled >= fewestAdapted && unlabeled > 0 && given.MultiView.RefineSteps != 0
}

// MayLearnLanguage reports whether the job asks if its encoder knows the language. A job that is not free to choose its encoder does so only when told to.
func (m Method) MayLearnLanguage(given settings.All, isFree bool) bool {
	return m.hasDefaultRun(given) && m.StartOf(given) == settings.StartAuto && (given.AdaptSteps > 0 || isFree && given.Effort != settings.Quick)
}

// Encoders returns those that the effort considers for a student that starts bare, the best first.
func (m Method) Encoders(given settings.All) []Encoder {
	if !m.hasDefaultRun(given) || given.Effort == settings.Quick {
		return []Encoder{base}
	}
	return efforts[given.Effort].encoders
}

// hasDefaultRun is false for the paper's course and for the baselines' own.
func (m Method) hasDefaultRun(given settings.All) bool {
	return slices.Contains(m.Scopes, settings.Consensus) && m.SourceTexts == Unused &&
		m.StartOf(given) != settings.StartEncoder && given.Effort != settings.NoEffort
}
