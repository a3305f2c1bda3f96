package lesson

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// poolFactor sentences are tried on the start for each that is taught.
const poolFactor = 2

// disputed finds sentences on which the two views disagree. The sources read only those that the start is least sure of.
func (f Finder) disputed(ctx context.Context, learner network.Network, count int) (Lesson, error) {
	pool := f.Data.Drawn(poolFactor*count, f.Seed)
	read, err := f.ReadFast(ctx, learner, dataset.Pick(f.Data.Unlabeled, pool), "choosing sentences")
	if err != nil {
		return Lesson{}, err
	}
	said, doubts := map[int]corpus.Prediction{}, map[int]float32{}
	for i, index := range pool {
		said[index], doubts[index] = read[i], doubt(read[i])
	}
	doubtful := slices.SortedStableFunc(slices.Values(pool), func(a, b int) int { return cmp.Compare(doubts[b], doubts[a]) })[:count]
	mean, err := f.Combine(ctx, aggregation.Uniform, dataset.Pick(f.Data.Unlabeled, doubtful))
	if err != nil {
		return Lesson{}, err
	}
	var lesson Lesson
	for i, index := range doubtful {
		if !agree(said[index], mean[i]) {
			lesson.Taught = append(lesson.Taught, index)
		}
	}
	return lesson, nil
}

// doubt is the errors that a prediction expects, for what its sentence costs. The constant keeps scraps from coming first.
func doubt(prediction corpus.Prediction) (errors float32) {
	for _, confidence := range prediction.Confidences {
		errors += 1 - confidence
	}
	return errors / float32(len(prediction.Confidences)+5)
}

func agree(a, b corpus.Prediction) bool {
	return slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Heads, b.Heads)
}
