package network

import (
	"context"
	"maps"
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// These parts leave the graph as the store keeps them: [nodes, width] in float16. Beside a GPU,
// the host would take longer to round and arrange them than the network takes to compute them.
const storedStates, storedRoles Part = "stored_states", "stored_roles"

// ChunkSentences is how many sentences an extraction reads at a time. After a full chunk, another is likely to follow.
const ChunkSentences = 256

// FreezeSource opens a graph for [ReadSoftLabels].
func (n Network) FreezeSource(ctx context.Context, options runtime.Options) (*Frozen, error) {
	n.Heads, n.Scheme = n.Heads[:1], nil
	switch {
	case n.Imported != nil:
		return n.Freeze(ctx, options, Target, SentenceState, WordStates)
	case n.Head().Roles() > 0:
		return n.Freeze(ctx, options, Target, storedStates, storedRoles)
	default:
		return n.Freeze(ctx, options, Target, storedStates)
	}
}

// ReadSoftLabels runs sources that stand on the same lower layers, or one alone with nil.
// It calls use with the indices of each source and example, in no particular order.
func ReadSoftLabels(ctx context.Context, lower *Lower, uppers []*Frozen, examples []Example, use func(upper, index int, labels aggregation.SoftLabels)) error {
	first := uppers[0]
	if first.network.Imported != nil {
		return first.readImported(ctx, examples, func(index int, reading Reading) error {
			states := graphs.Halve(slices.Concat(reading[SentenceState], reading[WordStates]))
			use(0, index, aggregation.SoftLabels{Probabilities: reading[Target], States: states})
			return nil
		})
	}
	feed := func(batch []int) graphs.Tensors {
		inputs := first.network.Feed(examples, batch)
		for _, upper := range uppers[1:] { // their heads may differ
			upper.network.Head().Table(Words(examples, batch)).Feed(inputs)
		}
		return inputs
	}
	compute := func(batch []int, inputs graphs.Tensors, on reach) (byUpper [][]aggregation.SoftLabels, err error) {
		if lower != nil {
			states, err := lower.sessions[on].Run(inputs)
			if err != nil {
				return nil, err
			}
			maps.Copy(inputs, states)
		}
		for _, upper := range uppers {
			labels, err := upper.labelBatch(inputs, Words(examples, batch), on)
			if err != nil {
				return nil, err
			}
			byUpper = append(byUpper, labels)
		}
		return byUpper, nil
	}
	deliver := func(batch []int, byUpper [][]aggregation.SoftLabels) error {
		for k, labels := range byUpper {
			for sentence, index := range batch {
				use(k, index, labels[sentence])
			}
		}
		return nil
	}
	streamed := len(examples) >= ChunkSentences
	return batchWork[[][]aggregation.SoftLabels]{feed, compute, deliver, streamed}.run(ctx, first, examples)
}

// labelBatch takes the number of words in each sentence.
func (f *Frozen) labelBatch(inputs graphs.Tensors, words []int, on reach) ([]aggregation.SoftLabels, error) {
	hidden, width, nodes := f.network.Target.Config.Hidden, f.network.Head().Roles(), len(words)
	for _, count := range words {
		nodes += count
	}
	states, roles := make([]float16.Float16, nodes*hidden), make([]float16.Float16, nodes*width)
	outputs, err := f.sessions[on].RunInto(inputs, graphs.Tensors{
		string(storedStates): graphs.NewTensor(states, nodes, hidden),
		string(storedRoles):  graphs.NewTensor(roles, nodes, width),
	})
	if err != nil {
		return nil, err
	}
	probabilities := outputs[string(Target)]
	if slices.ContainsFunc(probabilities.Floats(), isNaN) || hasNaN(states) || hasNaN(roles) {
		return nil, ErrNotANumber
	}
	labels, table, first := make([]aggregation.SoftLabels, len(words)), f.network.Head().Table(words), 0
	for sentence, count := range words {
		end := first + 1 + count
		labels[sentence] = aggregation.SoftLabels{
			Probabilities: table.Cut(probabilities, sentence), States: states[first*hidden : end*hidden], Roles: roles[first*width : end*width],
		}
		first = end
	}
	return labels, nil
}

// hasNaN looks at four halves at once. A NaN's magnitude is above infinity's, and so carries into the sign's bit.
func hasNaN(halves []float16.Float16) bool {
	const each = 0x0001_0001_0001_0001
	var carries int64
	for _, four := range graphs.View[int64](graphs.Vector(halves...).Bytes) {
		carries |= four&(0x7fff*each) + 0x03ff*each
	}
	return uint64(carries)&(0x8000*each) != 0 || slices.ContainsFunc(halves[len(halves)/4*4:], float16.Float16.IsNaN)
}
