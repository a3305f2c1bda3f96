package training

import (
	"iter"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/orttraining"
)

// Export writes into dir what ONNX Runtime's training API takes to train the network: in
// float32, without dropout, and with the whole embedding table.
func (r Run) Export(dir string) error {
	return orttraining.Export(dir, r.optimizer().Artifacts(r.exportedGraph().Loss))
}

// ExportedInputs yields the exported training model's inputs for each of the run's steps.
func (r Run) ExportedInputs() iter.Seq[graphs.Tensors] {
	return func(yield func(graphs.Tensors) bool) {
		graph := r.exportedGraph()
		for step := range r.Steps {
			inputs := graph.Feed(r.Examples, r.Steps[step].Examples, step, r.terms(step))
			inputs[graphs.ScheduleInput] = graphs.Vector(float32(r.share(step)))
			if !yield(inputs) {
				return
			}
		}
	}
}

func (r Run) exportedGraph() Graph {
	target := *r.Network.Target
	target.Frozen, target.Precision = r.Settings.FreezeLayers, graphs.FP32
	r.Network.Target = &target
	return NewGraph(r.Network, r.MultiView.Consensus)
}
