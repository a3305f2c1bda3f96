package task

import (
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// byPiece gives a [pieces, ...] value the axes [batch, sequence, inner...].
type byPiece func(x graphs.Value, inner ...graphs.Dim) graphs.Value

// Export returns an encoder and its heads as a model with the usual inputs. Its outputs are by piece; those of a
// word are at its first piece, and those of a parser's root at the start token.
func (heads Heads) Export(e encoder.Encoder) graphs.Standalone {
	inputs, states := e.Padded()
	byPiece := func(x graphs.Value, inner ...graphs.Dim) graphs.Value {
		return x.Unflatten(inputs[0], append(graphs.Shape{encoder.Batch, encoder.Sequence}, inner...)...)
	}
	var outputs []graphs.Output
	for _, head := range heads {
		outputs = append(outputs, head.export(e, states, byPiece)...)
	}
	return graphs.Export(inputs, append(outputs, graphs.Output{Name: "last_hidden_state", Value: byPiece(states, states.Shape().Last())})...)
}

func (t tagger) export(e encoder.Encoder, states graphs.Value, byPiece byPiece) []graphs.Output {
	name, logits := "logits", denseLayers{weights: e.Weights}.apply(t.layer, states)
	if column, isColumn := strings.CutPrefix(t.layer, columnPrefix); isColumn {
		name = column + "_logits"
	}
	return []graphs.Output{{Name: name, Value: byPiece(logits, logits.Shape().Last())}}
}

func (parser) export(e encoder.Encoder, states graphs.Value, byPiece byPiece) []graphs.Output {
	return denseLayers{weights: e.Weights}.parseAllPairs(states, byPiece)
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
