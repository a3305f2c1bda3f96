package recipe

import "github.com/polyview/polyview/orchestrator/settings"

// cuttingSteps fit fifty sentences about twice over.
const cuttingSteps = 100

// Cutting is how a copy of a finished model's upper third learns to cut tokens into words. It takes one in so many parts of the steps.
func Cutting(trained settings.Steps, layers, hidden, sentences, parts int) (Stage, settings.Steps) {
	trained.FreezeLayers, trained.LearningRate = layers-max(layers/3, 1), parserPace*baseRate(hidden)
	steps := max(cuttingSteps/parts, defaultEpochs*sentences/trained.BatchSize)
	return Stage{Name: "cut", Steps: steps, Until: Fits, Averages: true}, trained
}
