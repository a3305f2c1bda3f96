package method

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// similaritySample is the most sentences of a language that tell its similarity.
const similaritySample = 1000

// soft-sim is the paper's loss with α fixed by how like the target each source's language is.
func init() {
	similar := multiView(aggregation.Lang)
	similar.SourceTexts = Required
	similar.Stages = func(spec Spec) []training.Stage {
		stage := teaching(spec)
		lesson := stage.Choose
		stage.Choose = func(ctx context.Context, learners []*encoder.Encoder) (training.Lesson, error) {
			if err := weighBySimilarity(ctx, spec, *learners[0], stage.Sources); err != nil {
				return training.Lesson{}, err
			}
			return lesson(ctx, learners)
		}
		return []training.Stage{stage}
	}
	methods["soft-sim"] = similar
}

// weighBySimilarity sets the view's weights from the untrained encoder's reading of each language.
func weighBySimilarity(ctx context.Context, spec Spec, untrained encoder.Encoder, view *aggregation.View) (err error) {
	untrained.Precision = spec.TrainedIn
	frozen, err := network.Network{Head: spec.Head(), Target: &untrained}.Freeze(ctx, spec.Host.Runtime, network.SentenceState)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()

	random, data := rand.New(rand.NewPCG(spec.Settings.Settings.Seed, 3)), spec.Data
	var languages []graphs.Tensor // the sources', then the target's
	for _, text := range append(slices.Clone(data.SourceData), dataset.Named{Sentences: slices.Concat(data.Labeled, data.Unlabeled)}) {
		drawn := dataset.Words(text.Sentences)
		random.Shuffle(len(drawn), func(a, b int) { drawn[a], drawn[b] = drawn[b], drawn[a] })
		drawn = drawn[:min(len(drawn), similaritySample)]
		vectors, advance := graphs.Zeros(len(drawn), untrained.Config.Hidden), spec.Host.Stage("comparing languages", len(drawn))
		err := frozen.Read(ctx, network.Examples(drawn, spec.Encoder), func(i int, reading network.Reading) error {
			copy(vectors.Floats()[i*untrained.Config.Hidden:], reading[network.SentenceState])
			advance(1)
			return nil
		})
		if err != nil {
			return err
		}
		languages = append(languages, vectors)
	}
	sources := len(view.Sources)
	weights, err := aggregation.Similarity(ctx, languages[:sources], languages[sources], random, spec.Host.Runtime)
	for k, weight := range weights {
		view.Weights[aggregation.LangWeight].Floats()[k] = float32(math.Log(max(weight, 1e-30)))
	}
	return err
}
