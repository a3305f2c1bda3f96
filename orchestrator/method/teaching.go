package method

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

const (
	// mostTaught is how many sentences teaching reads when the start lacks everything. In the paper's
	// table 8, more than 4,000 different ones gain little.
	mostTaught = training.DefaultEpochs * 4000
	// leastTaught is how many it reads when the start seems to lack nothing, since 50 sentences can't be sure of that.
	leastTaught = 48
	// poolFactor sentences are tried on the start for each that is taught.
	poolFactor = 2
)

// PacesTeaching reports whether the length of teaching follows from what the start lacks, unless the settings give it.
func (s Spec) PacesTeaching() bool {
	refiningSuffices := len(s.Members) > 0 && s.Settings.MultiView.RefineSteps > 0
	return s.Choice != nil && slices.Contains(s.Scopes, settings.Consensus) && (len(s.Data.Unlabeled) > 0 || refiningSuffices)
}

// teaching holds the learner to the aggregated view: on all the text, or where that has most to give.
func teaching(spec Spec) training.Stage {
	stage, text := spec.firstStage(0), spec.Data.Unlabeled
	stage.Sources = spec.NewView()
	lesson := training.Lesson{Taught: indices(len(text))}
	if stage.Epochs == 0 && len(text) > 0 {
		lesson = pacedLesson(spec)
	}
	stage.Expected = lesson
	stage.Choose = func(context.Context, []*encoder.Encoder) (training.Lesson, error) { return lesson, nil }
	if count := len(lesson.Taught); count < len(text) && len(spec.Members) > 0 {
		pool := shuffled(spec)[:min(poolFactor*count, len(text))]
		stage.LearnersRead = pick(text, pool)
		stage.Choose = func(ctx context.Context, learners []*encoder.Encoder) (training.Lesson, error) {
			return disputed(ctx, spec, learners[0], pool, count)
		}
	}
	return stage
}

// pacedLesson takes a share of the paper's length: all of it for a bare encoder, and next to none for a start that has what its teachers have.
func pacedLesson(spec Spec) training.Lesson {
	text, batch := len(spec.Data.Unlabeled), spec.Settings.Settings.BatchSize
	full := min(training.DefaultEpochsFor(text, batch)*text, mostTaught)
	if len(spec.Members) > 0 {
		full = max(int(spec.Choice.Lack()*float64(min(training.DefaultEpochs*text, mostTaught))), leastTaught)
	}
	if full >= text || spec.Settings.MaxUnlabeled != settings.Auto {
		return training.Lesson{Taught: indices(text), Epochs: max((full+text/2)/text, 1)}
	}
	return training.Lesson{Taught: shuffled(spec)[:full], Epochs: 1}
}

// disputed finds sentences on which the two views disagree. The sources read only those that the start is least sure of.
func disputed(ctx context.Context, spec Spec, learner *encoder.Encoder, pool []int, count int) (training.Lesson, error) {
	read, err := spec.readFast(ctx, network.Network{Target: learner}, pick(spec.Data.Unlabeled, pool), "choosing sentences")
	if err != nil {
		return training.Lesson{}, err
	}
	said, doubts := map[int]corpus.Prediction{}, map[int]float32{}
	for i, index := range pool {
		said[index], doubts[index] = read[i], doubt(read[i])
	}
	doubtful := slices.SortedStableFunc(slices.Values(pool), func(a, b int) int { return cmp.Compare(doubts[b], doubts[a]) })[:count]
	mean, err := spec.Combine(ctx, aggregation.Uniform, pick(spec.Data.Unlabeled, doubtful))
	if err != nil {
		return training.Lesson{}, err
	}
	var lesson training.Lesson
	for i, index := range doubtful {
		if !agree(said[index], mean[i]) {
			lesson.Taught, lesson.Epochs = append(lesson.Taught, index), 1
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

func shuffled(spec Spec) []int {
	return rand.New(rand.NewPCG(spec.Settings.Settings.Seed, 4)).Perm(len(spec.Data.Unlabeled))
}

func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
