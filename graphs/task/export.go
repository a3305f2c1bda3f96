package task

import (
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// byPiece gives a [pieces, ...] value the axes [batch, sequence, inner...].
type byPiece func(x graphs.Value, inner ...graphs.Dim) graphs.Value

func export(e encoder.Encoder, head func(states graphs.Value, byPiece byPiece) []graphs.Output) graphs.Standalone {
	inputs, states := e.Padded()
	byPiece := func(x graphs.Value, inner ...graphs.Dim) graphs.Value {
		return x.Unflatten(inputs[0], append(graphs.Shape{encoder.Batch, encoder.Sequence}, inner...)...)
	}
	outputs := head(states, byPiece)
	return graphs.Export(inputs, append(outputs, graphs.Output{Name: "last_hidden_state", Value: byPiece(states, states.Shape().Last())})...)
}

func (tagger) Export(e encoder.Encoder) graphs.Standalone {
	return exportTagger(e, func(states graphs.Value) graphs.Value {
		return states.Linear(e.Weights.Parameter(HeadWeight), e.Weights.Parameter(HeadBias))
	})
}

func exportTagger(e encoder.Encoder, classify func(states graphs.Value) graphs.Value) graphs.Standalone {
	return export(e, func(states graphs.Value, byPiece byPiece) []graphs.Output {
		logits := classify(states)
		return []graphs.Output{{Name: "logits", Value: byPiece(logits, logits.Shape().Last())}}
	})
}

func (parser) Export(e encoder.Encoder) graphs.Standalone {
	return export(e, denseLayers{weights: e.Weights}.parseAllPairs)
}

// parseAllPairs is the parser and [Relations] for every pair of pieces, so that one run gives all that a
// decoder needs: head_logits [batch, dependent, head] and relation_logits [batch, dependent, head, labels].
func (layers denseLayers) parseAllPairs(states graphs.Value, byPiece byPiece) []graphs.Output {
	project := func(name string) graphs.Value { return layers.apply(name, states).Gelu() }
	arc, width := graphs.Fixed(arcWidth), graphs.Fixed(relationWidth)
	arcs := byPiece(layers.apply(arcDense, project(dependentDense)), arc).MatMulT(byPiece(project(headDense), arc))

	roles := project(rolesDense)
	dependent, head := roles.Columns(0, relationWidth), byPiece(roles.Columns(relationWidth, RolesWidth), width)
	prior := layers.apply(priorDense, dependent)
	labels := prior.Shape().Last()
	perLabel := byPiece(layers.apply(relationDense, dependent), labels, width).Reshape(encoder.Batch, graphs.Free("merged"), width)
	relations := byPiece(perLabel.MatMulT(head), labels, encoder.Sequence).Transpose(0, 1, 3, 2)
	return []graphs.Output{
		{Name: "head_logits", Value: arcs},
		{Name: "relation_logits", Value: relations.Add(byPiece(prior, graphs.Fixed(1), labels))},
	}
}
