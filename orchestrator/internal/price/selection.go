package price

import (
	"context"
	"slices"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// Selection prices the choice of sentences: that many steps on any labelled ones, and a reading of the text. Without a trained start the sources read it.
func (j Job) Selection(ctx context.Context, steps int) (*Estimate, error) {
	j.Recipe.Stages = nil
	if len(j.Data.Labeled) > 0 && j.Student.Kind.IsTrained() {
		j.Recipe.Stages = []recipe.Stage{{Steps: steps}}
	}
	work, clock, text := j.Work(ctx), j.Host.Clock(), slices.Concat(j.Data.Unlabeled, j.Data.Labeled)
	if j.Student.Kind.IsTrained() {
		work.Learners[0].ReadsFast = text
	} else {
		work.SourcesRead = text
	}
	extraction, err := j.Sources.Cost(ctx, clock, dataset.Words(work.SourcesRead))
	if err != nil {
		return nil, err
	}
	e := &Estimate{Steps: work.Steps, Extraction: extraction.Time, StoreBytes: extraction.StoreBytes, MemoryBytes: j.peakMemory(work, extraction.MemoryBytes)}
	e.Scoring, _, err = j.learners(work)[0].time(ctx, clock)
	return e, err
}
