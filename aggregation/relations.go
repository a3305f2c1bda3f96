package aggregation

import (
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Relations mixes the sources' distributions over each word's relation to its head among the arcs,
// with the α that mixes their heads. Each source's own biaffine layer gives them from its stored
// roles, exactly and for any head. target holds the target view's logits, if there is one.
func (v View) Relations(arcs task.Arcs, trust graphs.Value, target *graphs.Value) graphs.Value {
	sources := make([]graphs.Value, len(v.Sources))
	for k, source := range v.Sources {
		roles := graphs.Input(v.sourceInput(k, "roles"), graphs.Float16, encoder.Nodes, graphs.Fixed(task.RolesWidth))
		own := task.Relations(source.Biaffine, v.sourceInput(k, ""), roles.Float(), arcs).Detach().Softmax()
		aligned := own.Shift(labels.Floor).MatMul(graphs.Constant(mappingMatrix(source.Mapping, v.Labels)))
		sources[k] = aligned.Div(aligned.SumLast())
	}
	return v.orTarget(v.mix(v.complete(sources, target), trust), v.say(relationsSayInput), target)
}

// FeedRoles adds the inputs of Relations. batch holds the soft labels by sentence, then by source.
func (v View) FeedRoles(inputs graphs.Tensors, batch [][]SoftLabels) {
	v.feedSay(inputs, relationsSayInput, batch)
	for k := range v.Sources {
		var roles []float16.Float16
		for _, sentence := range batch {
			roles = append(roles, sentence[k].Roles...)
		}
		inputs[v.sourceInput(k, "roles")] = graphs.NewTensor(roles, len(roles)/task.RolesWidth, task.RolesWidth)
	}
}

// mappingMatrix is [the source's labels, the target's], with a one where the first maps to the second.
func mappingMatrix(m labels.Mapping, target []string) graphs.Tensor {
	matrix := graphs.Zeros(len(m), len(target))
	for own, label := range m {
		if to := slices.Index(target, label); to >= 0 {
			matrix.Floats()[own*len(target)+to] = 1
		}
	}
	return matrix
}
