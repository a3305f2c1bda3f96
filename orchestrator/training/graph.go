package training

import (
	"fmt"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

const maxGradientNorm = 5

// Graph is the loss of a network in training.
type Graph struct {
	Loss graphs.Value

	network network.Network
	tagged  task.Tagged    // by the first head
	gold    []graphs.Value // the labels, by head
	later   bool
}

// goldInput names the input that holds a head's gold labels or heads.
func goldInput(part string, head int) string {
	return strings.TrimSuffix(fmt.Sprintf("gold.%s.%d", part, head), ".0")
}

// NewGraph builds the loss of all heads, with dropout and frozen layers as the network's encoder has them.
func NewGraph(n network.Network, consensus aggregation.Consensus) Graph {
	all := n.Forward()
	graph := Graph{network: n, tagged: all[0].Tagged}
	graph.Loss = graph.addHead(0, all[0], consensus)
	for h := 1; h < len(all); h++ {
		graph.Loss = graph.Loss.Add(graph.addHead(h, all[h], consensus))
	}
	return graph
}

// addHead returns that head's loss.
func (g *Graph) addHead(h int, views network.Views, consensus aggregation.Consensus) graphs.Value {
	n := g.network
	n.Sources = n.ViewOf(h)
	var distributions []aggregation.Distribution
	add := func(views network.Views, part string) (gold graphs.Value) {
		gold = graphs.Input(goldInput(part, h), graphs.Float32, views.Logits.Shape()...)
		distributions = append(distributions, aggregation.Distribution{Logits: views.Logits, Aggregated: views.Distribution, Gold: gold})
		return gold
	}
	if n.Heads[h].Roles() > 0 {
		// Relations are those to the gold head, or for a word without one, to the aggregated view's best.
		best := views.Distribution
		if n.Sources == nil {
			best = views.Logits.Softmax()
		}
		views = n.Relate(views, task.LikeliestArcs(add(views, "heads").Scale(2).Add(best)))
	}
	g.gold = append(g.gold, add(views, "labels"))
	switch {
	case n.Sources == nil && g.network.Sources != nil:
		return aggregation.WeighedTargetLoss(distributions...)
	case n.Sources == nil:
		return aggregation.TargetLoss(distributions...)
	case n.Sources.Level.Attends():
		return aggregation.Loss(consensus, distributions...).Add(aggregation.Concentration(views.Trust))
	default:
		return aggregation.Loss(consensus, distributions...)
	}
}

// withLaterPieces adds their loss, for a tagger with those labels.
func (g Graph) withLaterPieces(labels []string) Graph {
	g.Loss, g.later = g.Loss.Add(laterLoss(g.tagged, g.gold[0], labels)), true
	return g
}

// Feed returns the inputs of the loss for the chosen examples. The step decides the dropout masks.
func (g Graph) Feed(examples []network.Example, chosen []int, step int, terms aggregation.Terms) graphs.Tensors {
	inputs := g.network.Feed(examples, chosen)
	for h := range g.network.Heads {
		g.feedGold(inputs, h, examples, chosen)
	}
	if g.later {
		feedLater(inputs, network.Pieces(dataset.Pick(examples, chosen)), terms)
	}
	if target := g.network.Target; target.Skipped > 0 { // for lowerStates to fill
		inputs[encoder.LowerStates] = graphs.Zeros(inputs["ids"].Dims[0], target.Config.Hidden)
	}
	terms.Feed(inputs)
	g.network.Target.Dropout.Feed(inputs, step)
	return inputs
}

func (g Graph) feedGold(inputs graphs.Tensors, h int, examples []network.Example, chosen []int) {
	var labels, heads []int
	layout := task.NewLayout(network.Words(examples, chosen))
	for sentence, example := range dataset.Pick(examples, chosen) {
		for word := range example.Words {
			label, head := -1, -1
			if example.Gold != nil {
				label = example.Gold[h].Labels[word]
			}
			if example.Gold != nil && example.Gold[h].Parents != nil && example.Gold[h].Parents[word] >= 0 {
				head = layout.Column(sentence, example.Gold[h].Parents[word])
			}
			labels, heads = append(labels, label), append(heads, head)
		}
	}
	inputs[goldInput("labels", h)] = aggregation.OneHot(labels, g.gold[h].Shape().Last().Size())
	if g.network.Heads[h].Roles() > 0 {
		inputs[goldInput("heads", h)] = aggregation.OneHot(heads, layout.Width())
	}
}

func isAggregators(parameter graphs.Value) bool {
	return strings.HasPrefix(parameter.Name(), aggregation.WeightPrefix)
}

// optimizer clips each view by itself. The aggregator's gradient stays large once the target
// view has nearly learnt the gold labels, and in one norm it would shrink the target's steps.
func (r Run) optimizer() graphs.AdamW {
	steps, multiView := r.Settings, r.MultiView
	return graphs.AdamW{MaxNorm: maxGradientNorm, Apart: isAggregators, Group: func(parameter graphs.Value) (rate, decay float64) {
		name := parameter.Name()
		if isAggregators(parameter) {
			return multiView.AggregatorRate, 0
		}
		if len(parameter.Shape()) == 2 && !encoder.IsEmbedding(name) {
			decay = steps.WeightDecay
		}
		guessesPieces := r.Network.Head() == task.MaskedWords && (name == encoder.PieceTable || name == encoder.PieceBias)
		if task.IsHeadWeight(name) || guessesPieces {
			return steps.HeadRate, decay
		}
		return steps.LearningRate, decay
	}}
}
