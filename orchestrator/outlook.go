package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/assess"
	"github.com/polyview/polyview/runtime"
)

// Expected is a model's score on the unlabelled text, in percent, with a 90% interval.
type Expected = assess.Expected

// addOutlook adds what the labelled sentences tell of the sources and of the model. The labels that
// are worth another look go to the user alone, since the result is shared.
func (j job) addOutlook(ctx context.Context, result *Result) error {
	if j.folds() == 0 {
		return nil
	}
	alone, err := j.Alone(ctx, j.Data.Labeled)
	if err != nil {
		return err
	}
	scores := make([]float64, len(alone))
	for k, predictions := range alone {
		scores[k] = eval.Test{Task: j.Task, Gold: j.Data.Labeled, SkipsOpen: true}.Score(predictions).Headline()
		result.Sources[k].Labeled = &scores[k]
	}
	if result.Unexpected, err = assess.Flatterer(ctx, j.Course, scores); err != nil || result.Unexpected != "" {
		return err
	}
	evidence, err := assess.CrossValidate(ctx, j.Course, result.History, j.folds(), j.given.Settings.Seed)
	if errors.Is(err, runtime.ErrNotFinite) {
		result.Unexpected = "a fold's training diverged"
		return nil
	} else if err != nil {
		return err
	}
	result.Expected = new(evidence.Estimate())
	j.noteSuspects(evidence)
	return nil
}

func (j job) noteSuspects(evidence assess.Evidence) {
	var lines []string
	for _, s := range evidence.Suspects() {
		gold, said := evidence.Gold[s.Sentence], evidence.Folded[s.Sentence]
		spell := func(tags []string, heads []int) string {
			if heads == nil {
				return strings.Join(tags[s.Start:s.End], " ")
			}
			return fmt.Sprintf("%s of word %d", tags[s.Start], heads[s.Start])
		}
		lines = append(lines, fmt.Sprintf("  %s: %q has %s; the model says %s (%.0f%%)", j.Data.Place(s.Sentence, s.Start),
			strings.Join(gold.Words[s.Start:s.End], " "), spell(gold.Tags, gold.Heads), spell(said.Tags, said.Heads), 100*s.Confidence))
	}
	if len(lines) > 0 {
		j.Host.Say("labels to look at again, where a model that had not seen them firmly disagrees:\n%s", strings.Join(lines, "\n"))
	}
}
