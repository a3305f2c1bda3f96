package price

import (
	"context"
	"slices"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// Selection prices the choice of sentences: the course's steps, and a reading of the text. Without a trained start the sources read it.
func (j Job) Selection(ctx context.Context) (*Estimate, error) {
	work, clock, text := j.Work(ctx), j.Host.Clock(), slices.Concat(j.Data.Unlabeled, j.Data.Labeled)
	if j.Student.Kind.IsTrained() {
		work.Learners[0].ReadsFast = text
	} else {
		work.SourcesRead = text
	}
	extraction, err := j.AllSources().Cost(ctx, clock, dataset.Words(work.SourcesRead))
	if err != nil {
		return nil, err
	}
	e := &Estimate{Steps: work.Steps, Extraction: extraction.Time, StoreBytes: extraction.StoreBytes, MemoryBytes: j.peakMemory(work, extraction.MemoryBytes)}
	e.Scoring, _, err = j.learners(work)[0].time(ctx, clock)
	return e, err
}
