package training

import (
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
)

const maxGradientNorm = 5

// Graph is the loss of a network in training.
type Graph struct {
	Loss graphs.Value

	network network.Network
	tagged  task.Tagged
	gold    graphs.Value
	later   bool
}

// The inputs that hold the gold labels.
const goldLabels, goldHeads = "gold.labels", "gold.heads"

// NewGraph builds the loss, with dropout and frozen layers as the network's encoder has them.
func NewGraph(n network.Network, consensus aggregation.Consensus) Graph {
	var distributions []aggregation.Distribution
	add := func(views network.Views, name string) (gold graphs.Value) {
		gold = graphs.Input(name, graphs.Float32, views.Logits.Shape()...)
		distributions = append(distributions, aggregation.Distribution{Logits: views.Logits, Aggregated: views.Distribution, Gold: gold})
		return gold
	}
	views := n.Forward()
	if n.Head.Roles() > 0 {
		// Relations are those to the gold head, or for a word without one, to the aggregated view's best.
		best := views.Distribution
		if n.Sources == nil {
			best = views.Logits.Softmax()
		}
		views = n.Relate(views, task.LikeliestArcs(add(views, goldHeads).Scale(2).Add(best)))
	}
	gold := add(views, goldLabels)

	graph := Graph{network: n, tagged: views.Tagged, gold: gold}
	graph.Loss = aggregation.TargetLoss(distributions...)
	if n.Sources != nil {
		graph.Loss = aggregation.Loss(consensus, distributions...)
		if n.Sources.Level.Attends() {
			graph.Loss = graph.Loss.Add(aggregation.Concentration(views.Trust))
		}
	}
	return graph
}

// withLaterPieces adds their loss, for a tagger with those labels.
func (g Graph) withLaterPieces(labels []string) Graph {
	g.Loss, g.later = g.Loss.Add(laterLoss(g.tagged, g.gold, labels)), true
	return g
}

// Feed returns the inputs of the loss for the chosen examples. The step decides the dropout masks.
func (g Graph) Feed(examples []network.Example, chosen []int, step int, terms aggregation.Terms) graphs.Tensors {
	var labels, heads []int
	var pieces []subword.Sentence
	layout := task.NewLayout(network.Words(examples, chosen))
	for sentence, index := range chosen {
		example := examples[index]
		pieces = append(pieces, example.Pieces)
		for word := range example.Words {
			label, head := -1, -1
			if example.Gold != nil {
				label = example.Gold[word]
			}
			if example.Heads != nil && example.Heads[word] >= 0 {
				head = layout.Column(sentence, example.Heads[word])
			}
			labels, heads = append(labels, label), append(heads, head)
		}
	}
	inputs := g.network.Feed(examples, chosen)
	inputs[goldLabels] = aggregation.OneHot(labels, g.gold.Shape().Last().Size())
	if g.network.Head.Roles() > 0 {
		inputs[goldHeads] = aggregation.OneHot(heads, layout.Width())
	}
	if g.later {
		feedLater(inputs, pieces)
	}
	terms.Feed(inputs)
	g.network.Target.Dropout.Feed(inputs, step)
	return inputs
}

func isAggregators(parameter graphs.Value) bool {
	return strings.HasPrefix(parameter.Name(), aggregation.WeightPrefix)
}

// newOptimizer clips each view by itself. The aggregator's gradient stays large once the target
// view has nearly learnt the gold labels, and in one norm it would shrink the target's steps.
func newOptimizer(steps settings.Steps, multiView settings.MultiView) graphs.AdamW {
	return graphs.AdamW{MaxNorm: maxGradientNorm, Apart: isAggregators, Group: func(parameter graphs.Value) (rate, decay float64) {
		name := parameter.Name()
		if isAggregators(parameter) {
			return multiView.AggregatorRate, 0
		}
		if len(parameter.Shape()) == 2 && !encoder.IsEmbedding(name) {
			decay = steps.WeightDecay
		}
		if task.IsHeadWeight(name) {
			return steps.HeadRate, decay
		}
		return steps.LearningRate, decay
	}}
}
