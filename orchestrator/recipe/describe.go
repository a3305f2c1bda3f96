package recipe

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

var textInWords = map[Use]string{
	Sampled:          "the sources' opinions of %d unlabelled sentences",
	Disputed:         "the sources' opinions of up to %d unlabelled sentences on which it disagrees with them",
	SourcesLabel:     "%d sentences that the sources label together",
	EachSourceLabels: "%d sentences as each source labels them",
	SurestLabels:     "the %d sentences that it labels most surely",
	AgreedLabels:     "the sentences on which the other two models agree, about %d",
	SameAsBefore:     "the sentences on which the other two models agree, about %d",
}

// String lists the stages for a user.
func (r Recipe) String() string {
	lines := []string{"recipe " + r.Hash() + ":"}
	for i, stage := range r.Stages {
		lines = append(lines, fmt.Sprintf("  %d. %v", i+1, stage))
	}
	if len(r.Stages) == 0 {
		lines = append(lines, "  nothing is trained")
	}
	return strings.Join(lines, "\n")
}

func (s Stage) String() string {
	examples, length := []string{"any labelled sentences"}, english.Plural(s.Epochs, "pass", "passes")
	if s.Borrows {
		examples = append(examples, "the sources' own corpora")
	}
	if s.Text.Use != "" {
		examples = append(examples, fmt.Sprintf(textInWords[s.Text.Use], s.Text.Count))
	}
	if len(examples) == 1 {
		examples[0] = "the labelled sentences"
	}
	if s.Steps > 0 {
		length = english.Plural(s.Steps, "step", "")
	}
	if s.Averages {
		length += ", and keeps the mean of its weights over them"
	}
	return fmt.Sprintf("%s: the model learns from %s, for %s", s.Name, english.WordSeries(examples, "and"), length)
}
