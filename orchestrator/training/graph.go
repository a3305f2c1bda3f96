package training

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
)

const maxGradientNorm = 5

// Graph is the loss of a network in training.
type Graph struct {
	Loss graphs.Value

	network network.Network
	labels  int
}

// NewGraph builds the loss, with dropout and frozen layers as the network's encoder has them.
func NewGraph(n network.Network, consensus aggregation.Consensus) Graph {
	views := n.Forward()
	graph := Graph{network: n, labels: views.Logits.Shape().Last().Size(), Loss: aggregation.TargetLoss(views.Logits)}
	if n.Sources != nil {
		graph.Loss = aggregation.Loss(views.Logits, views.Distribution, consensus)
	}
	return graph
}

// Feed returns the inputs of the loss for the chosen examples. The step decides the dropout masks.
func (g Graph) Feed(examples []network.Example, chosen []int, step int, terms aggregation.Terms) graphs.Tensors {
	var gold []int
	for _, index := range chosen {
		if example := examples[index]; example.Gold != nil {
			gold = append(gold, example.Gold...)
		} else {
			gold = append(gold, slices.Repeat([]int{-1}, example.Words)...)
		}
	}
	inputs := g.network.Feed(examples, chosen)
	aggregation.FeedLoss(inputs, gold, g.labels, terms)
	g.network.Target.Dropout.Feed(inputs, step)
	return inputs
}

func newOptimizer(settings Settings, multiView MultiView) graphs.AdamW {
	return graphs.AdamW{MaxNorm: maxGradientNorm, Group: func(parameter graphs.Value) (rate, decay float64) {
		name := parameter.Name()
		if strings.HasPrefix(name, aggregation.WeightPrefix) {
			return multiView.AggregatorRate, 0
		}
		if len(parameter.Shape()) == 2 && !encoder.IsEmbedding(name) {
			decay = settings.WeightDecay
		}
		if name == task.HeadWeight || name == task.HeadBias {
			return settings.HeadRate, decay
		}
		return settings.LearningRate, decay
	}}
}
