package task

import (
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// Export returns the encoder and the head as a model with the usual inputs. Its outputs are by
// piece; those of a word are at its first piece, and those of a parser's root at the start token.
func (h Head) Export(e encoder.Encoder) graphs.Standalone {
	inputs, states := e.Padded()
	byPiece := func(x graphs.Value, inner ...graphs.Dim) graphs.Value {
		return x.Unflatten(inputs[0], append(graphs.Shape{encoder.Batch, encoder.Sequence}, inner...)...)
	}
	var outputs []graphs.Output
	if h == Parser {
		outputs = exportParser(denseLayers{weights: e.Weights}, states, byPiece)
	} else {
		logits := states.Linear(e.Weights.Parameter(HeadWeight), e.Weights.Parameter(HeadBias))
		outputs = []graphs.Output{{Name: "logits", Value: byPiece(logits, logits.Shape().Last())}}
	}
	return graphs.Export(inputs, append(outputs, graphs.Output{Name: "last_hidden_state", Value: byPiece(states, states.Shape().Last())})...)
}

// exportParser is [Parse] and [Relations] for every pair of pieces, so that one run gives all that a
// decoder needs: head_logits [batch, dependent, head] and relation_logits [batch, dependent, head, labels].
func exportParser(layers denseLayers, states graphs.Value, byPiece func(graphs.Value, ...graphs.Dim) graphs.Value) []graphs.Output {
	project := func(name string) graphs.Value { return layers.apply(name, states).Gelu() }
	arcWidth, width := graphs.Fixed(ArcWidth), graphs.Fixed(relationWidth)
	arcs := byPiece(layers.apply(arcDense, project(dependentDense)), arcWidth).MatMulT(byPiece(project(headDense), arcWidth))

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
