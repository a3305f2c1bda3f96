package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/card"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// writeCard describes the model for those whom it is shared with. It returns the card's digest, if the card is its own.
func (j job) writeCard(ctx context.Context, result *Result) (string, error) {
	if j.scoresOnly || j.usersCard() != "" {
		return "", nil
	}
	c := card.Card{
		Task: j.Task, Language: j.language, Method: string(j.name), Labels: j.Labels, Facts: j.reportFacts(result),
		ScoredOn: result.ScoredOn, Target: result.Target, Aggregated: result.Aggregated, Adapted: result.Adapted,
	}
	for k, row := range result.Sources {
		source := cardEntry(ctx, j.sharedName(k), j.Sources[k].About().Model)
		source.Weight, source.Scores = row.Weight, row.Scores
		c.Sources = append(c.Sources, source)
	}
	c.Start = dataset.Pick(c.Sources, j.kept.Sources())
	if j.Trains() && len(c.Start) == 0 {
		c.Start = []card.Model{cardEntry(ctx, j.sharedEncoderName(), j.kept.Encoder)}
	}
	content, err := c.Markdown()
	if err != nil {
		return "", err
	}
	return folder.Digest(string(content)), checkpoint.WriteFile(j.out.Path(folder.CardFile), content)
}

// usersCard returns the folder's README.md if the user may have written in it. That is never overwritten.
func (j job) usersCard() string {
	content, _ := os.ReadFile(j.out.Path(folder.CardFile))
	if j.recorded != nil && j.recorded.Card == folder.Digest(string(content)) {
		return ""
	}
	return string(content)
}

func (j job) checkCard() error {
	isNew := j.recorded != nil && j.language != "" && j.language != j.recorded.Closing.Language
	if own := j.usersCard(); isNew && own != "" && !strings.Contains(own, "`"+j.language+"`") {
		return fmt.Errorf("%s may hold your own words, so --language can't change it; edit it, or move it away to have it written anew", j.out.Path(folder.CardFile))
	}
	return nil
}

// cardEntry takes nil for a source that is no checkpoint.
func cardEntry(ctx context.Context, name string, model *checkpoint.Checkpoint) card.Model {
	if model == nil {
		return card.Model{Name: name}
	}
	return card.Model{Name: name, Revision: model.Snapshot.Revision, Licence: model.Licence(ctx)}
}

// exportCard copies the model's card, if it has one, with a note on the export.
func exportCard(from, to string, precision graphs.Precision) error {
	content, err := os.ReadFile(filepath.Join(from, folder.CardFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return checkpoint.WriteFile(filepath.Join(to, folder.CardFile), card.Exported(content, string(precision)))
}
