package lesson

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// similaritySample is the most sentences of a language that tell its similarity.
const similaritySample = 1000

// weighBySimilarity sets the view's weights from the untrained encoder's reading of each language.
func (f Finder) weighBySimilarity(ctx context.Context, untrained network.Network, view *aggregation.View) (err error) {
	config := untrained.Encoder.Config
	frozen, err := f.Fast(untrained).Freeze(ctx, f.Host.Runtime, network.SentenceState)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()

	random, data := rand.New(rand.NewPCG(f.Seed, 3)), f.Data
	var languages []graphs.Tensor // the sources', then the target's
	for _, text := range append(slices.Clone(data.SourceData), dataset.Named{Sentences: slices.Concat(data.Labeled, data.Unlabeled)}) {
		drawn := dataset.Words(text.Sentences)
		random.Shuffle(len(drawn), func(a, b int) { drawn[a], drawn[b] = drawn[b], drawn[a] })
		drawn = drawn[:min(len(drawn), similaritySample)]
		vectors, advance := graphs.Zeros(len(drawn), config.Hidden), f.Host.Stage("comparing languages", len(drawn))
		err := frozen.Read(ctx, network.Examples(drawn, untrained.Encoder), func(i int, reading network.Reading) error {
			copy(vectors.Floats()[i*config.Hidden:], reading[network.SentenceState])
			advance(1)
			return nil
		})
		if err != nil {
			return err
		}
		languages = append(languages, vectors)
	}
	sources := len(view.Sources)
	weights, err := aggregation.Similarity(ctx, languages[:sources], languages[sources], random, f.Host.Runtime)
	for k, weight := range weights {
		view.Weights[aggregation.LangWeight].Floats()[k] = float32(math.Log(max(weight, 1e-30)))
	}
	return err
}
