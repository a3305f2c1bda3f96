package recipe

import (
	"fmt"

	"github.com/polyview/polyview/orchestrator/settings"
)

const (
	// An encoder knows a language if it leaves less than Known of a text unexplained. docs/results.md has the evidence.
	Known = 0.75
	// FewestWords of text are worth learning a language from.
	FewestWords = 10_000
	// LanguageShare of an encoder's change goes to the soups that were made from it. With all of it, they lose much of their task.
	LanguageShare = 0.5
)

// Language is the stage in which an encoder learns to guess the masked pieces of the unlabelled text. It comes before
// all others. No label, task or seed has a part in it, so every job on that text can use its result.
type Language struct {
	// It ends after Steps batches of BatchPieces, or sooner after Passes, if those are set.
	Steps       int `json:"steps"`
	Passes      int `json:"passes,omitempty"`
	BatchPieces int `json:"batch_pieces"`
	// TableRate is for the pieces' own rows, which have most to learn and are seldom met.
	Rate      float64 `json:"lr"`
	TableRate float64 `json:"table_lr"`
}

// LanguageFor returns that stage for an encoder of so many layers. Deep ones collapse at rates that shallow ones need.
func LanguageFor(given settings.Teaching, layers int) Language {
	work, depth := efforts[given.Effort], max(float64(layers)/6, 1)
	stage := Language{Steps: work.languageSteps, Passes: work.languagePasses, BatchPieces: 1024, Rate: 3e-4 / (depth * depth), TableRate: 1e-3}
	if given.AdaptSteps != settings.Auto {
		stage.Steps, stage.Passes = given.AdaptSteps, 0
	}
	return stage
}

// Describe says what the stage does to an encoder.
func (l Language) Describe(encoder string) string {
	said := fmt.Sprintf("%s learns to guess masked words of the text, for %d steps", encoder, l.Steps)
	if l.Passes > 0 {
		said += fmt.Sprintf(" or %d passes, whichever is less", l.Passes)
	}
	return said + "."
}
