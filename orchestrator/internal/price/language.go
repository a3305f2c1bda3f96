package price

import (
	"context"

	"github.com/polyview/polyview/orchestrator/internal/language"
	"github.com/polyview/polyview/orchestrator/training"
)

// Language prices that stage alone. It costs nothing if the store has its result.
func Language(ctx context.Context, stage language.Stage) (*Estimate, error) {
	steps, vocabulary, err := stage.Work()
	if err != nil || steps == 0 {
		return &Estimate{}, err
	}
	config, batch := stage.Base.Config, stage.Recipe.BatchPieces
	// The last layer computes a quarter of the pieces, and the head about makes up for half of the rest.
	layersShare := 1 - 0.4/float64(config.Layers)
	taken, err := stage.Host.Clock().Forward(ctx, config, stage.TrainedIn(config), steps*int(float64(batch)*trainedLayerCost*layersShare+updateCost))

	weights := floatBytes * elements(config.MaskedShapes())
	trained := floatBytes * int64(training.TrainedWeights(config, 0)+vocabulary*config.Hidden)
	state := (2 + moments(stage.TrainedIn(config))) * trained // with the best weights so far
	const logitCopies = 8
	step := int64(batch * (config.Layers*activationBytes*config.Hidden + logitCopies*vocabulary))
	return &Estimate{Adapting: taken, StoreBytes: state + max(state, weights), MemoryBytes: processBytes + weights + state + trained + step}, err
}
