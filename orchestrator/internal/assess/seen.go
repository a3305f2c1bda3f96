package assess

import (
	"context"
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/training"
)

// TooGood reports whether a score is that of a system which has seen the labels.
func TooGood(score float64) bool { return score >= recipe.Fitted }

// Flatterer says which source or start has seen the labelled sentences, if any has. No fold could then forget them.
// alone has each source's score on those sentences.
func Flatterer(ctx context.Context, c training.Course, alone []float64) (string, error) {
	for k, source := range c.Sources {
		if how := hasSeen(source.About().Model, alone[k], c.Data.Labeled, c.Data.LabeledFiles()); how != "" {
			return fmt.Sprintf("source %d %s", k+1, how), nil
		}
	}
	if !c.Trains() || c.Student.Kind != recipe.Continued {
		return "", nil
	}
	start, err := c.NewLearner(0)
	if err != nil {
		return "", err
	}
	said, err := c.ReadFast(ctx, start, c.Data.Labeled, "")
	if err != nil {
		return "", err
	}
	score := eval.Test{Task: c.Task, Gold: c.Data.Labeled, SkipsOpen: true}.Score(said).Headline()
	if how := hasSeen(c.Student.Encoder, score, c.Data.Labeled, c.Data.LabeledFiles()); how != "" {
		return "the model of --start " + how, nil
	}
	return "", nil
}

func hasSeen(model *checkpoint.Checkpoint, score float64, labeled []corpus.Sentence, files [][]corpus.Sentence) string {
	for _, sentences := range append(files, labeled) {
		if model != nil && folder.Out(model.Snapshot.Dir).WasTrainedOnStartOf(sentences) {
			return "was trained on some of the labelled sentences"
		}
	}
	if TooGood(score) {
		return fmt.Sprintf("scores %.1f on the labelled sentences, and so has probably seen them", score)
	}
	return ""
}
