package task

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// Each of a treebank's further columns has a tagger of its own.

const (
	columnPrefix = "columns."
	// editBarrier is added to the logits of a lemma's edits. So each word chooses only among those that fit it.
	editBarrier = columnPrefix + "barrier"
)

// ColumnHead returns the tagger of the column with that name.
func ColumnHead(name string) Head {
	if name == ud.Lemma {
		return editor{tagger{columnPrefix + name}}
	}
	return tagger{columnPrefix + name}
}

// With returns the heads and then those of a scheme's columns. The scheme may be nil.
func (heads Heads) With(scheme *ud.Scheme) Heads {
	all := slices.Clone(heads)
	for _, column := range scheme.All() {
		all = append(all, ColumnHead(column.Name))
	}
	return all
}

// ColumnShapes lists the weights of those heads.
func ColumnShapes(scheme *ud.Scheme, hidden int) map[string][]int {
	shapes := map[string][]int{}
	for _, column := range scheme.All() {
		maps.Copy(shapes, ColumnHead(column.Name).Shapes(hidden, len(column.Labels)))
	}
	return shapes
}

// FeedColumns adds the inputs of those heads, for the words of a batch.
func FeedColumns(inputs graphs.Tensors, scheme *ud.Scheme, words []string) {
	for _, column := range scheme.All() {
		if fits := column.Fits(words); fits != nil {
			FeedFits(inputs, fits, len(words))
		}
	}
}

// FeedFits tells a head that chooses edits or cuts which of them fit each word: [words, labels].
func FeedFits(inputs graphs.Tensors, fits []bool, words int) {
	barrier := graphs.Zeros(words, len(fits)/words)
	for at, fit := range fits {
		if !fit {
			barrier.Floats()[at] = barred
		}
	}
	inputs[editBarrier] = barrier
}

// editor chooses the edit that makes a word's lemma, or the cut that makes a token's words.
type editor struct{ tagger }

func (h editor) Forward(e encoder.Encoder, states encoder.States) Tagged {
	tagged := h.tagger.Forward(e, states)
	tagged.Logits = tagged.Logits.Add(graphs.Input(editBarrier, graphs.Float32, tagged.Logits.Shape()...))
	return tagged
}
