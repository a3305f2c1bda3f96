package recipe

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

var textInWords = map[Use]string{
	Sampled:          "its teachers' opinions of %d unlabelled sentences",
	Informative:      "its teachers' opinions of up to %d unlabelled sentences that hold something to learn",
	Disputed:         "its teachers' opinions of up to %d unlabelled sentences on which one disagrees with it",
	SourcesLabel:     "%d sentences that the sources label together",
	EachSourceLabels: "%d sentences as each source labels them",
	SurestLabels:     "the %d sentences that it labels most surely",
	AgreedLabels:     "the sentences on which the other two models agree, about %d",
	SameAsBefore:     "the sentences on which the other two models agree, about %d",
}

var untilInWords = map[Until]string{
	Fits:   "for twice as long as it takes to fit them, and %s at the most",
	Agrees: "for as long as it gets closer to them on other text, and %s at the most",
	"":     "for %s",
}

// Describe lists the stages for a user. nameOf names a learner.
func (r Recipe) Describe(nameOf func(learner int) string) string {
	lines := []string{"recipe " + r.Hash() + ":"}
	if r.Language != nil {
		lines = append(lines, "  1. language: "+r.Language.Describe("the encoder"))
	}
	for _, stage := range r.Stages {
		lines = append(lines, fmt.Sprintf("  %d. %s: %s", len(lines), stage.Name, stage.describe(nameOf)))
	}
	if len(r.Stages) == 0 {
		lines = append(lines, "  nothing is trained")
	}
	return strings.Join(lines, "\n")
}

func (s Stage) describe(nameOf func(learner int) string) string {
	if s.Fold.Of > 0 {
		return fmt.Sprintf("a copy of %s learns from the labelled sentences outside this fold, and is tried on those in it.", nameOf(s.Learner))
	}
	var examples []string
	if s.Loss == nil || s.Loss.Target > 0 || s.Text.Use == "" {
		examples = append(examples, "the labelled sentences")
	}
	if s.Borrows {
		examples = append(examples, "the sources' own corpora")
	}
	if s.Text.Use != "" {
		examples = append(examples, fmt.Sprintf(textInWords[s.Text.Use], s.Text.Count))
	}
	length := english.Plural(s.Epochs, "pass", "passes")
	if s.Steps > 0 {
		length = english.Plural(s.Steps, "step", "")
	}
	said := fmt.Sprintf("%s learns from %s, %s.", nameOf(s.Learner), english.WordSeries(examples, "and"), fmt.Sprintf(untilInWords[s.Until], length))
	if s.Rivals != nil {
		said += fmt.Sprintf(" If it then does worse than %s, the run ends with that.", nameOf(s.Rivals[0]))
	}
	return said
}
