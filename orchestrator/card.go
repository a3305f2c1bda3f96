package orchestrator

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/card"
)

// writeCard describes the model for those whom it is shared with. It leaves a README.md that the user has put there.
func (j job) writeCard(ctx context.Context, result *Result, language string) error {
	if j.scoresOnly || j.out.Has(folder.CardFile) {
		return nil
	}
	c := card.Card{
		Task: j.Task, Language: language, Method: string(j.Name), Labels: j.Labels, Facts: j.reportFacts(result),
		ScoredOn: result.ScoredOn, Target: result.Target, Aggregated: result.Aggregated,
	}
	for k, row := range result.Sources {
		source := cardEntry(ctx, j.sharedName(k), j.Sources[k].About().Model)
		source.Weight, source.Scores = row.Weight, row.Scores
		c.Sources = append(c.Sources, source)
	}
	if j.Choice != nil {
		for _, k := range j.Choice.Sources {
			c.Start = append(c.Start, c.Sources[k])
		}
	}
	if j.Encoder != nil && len(c.Start) == 0 {
		c.Start = []card.Model{cardEntry(ctx, j.sharedEncoderName(), j.Encoder)}
	}
	content, err := c.Markdown()
	if err != nil {
		return err
	}
	return checkpoint.WriteFile(j.out.Path(folder.CardFile), content)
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
