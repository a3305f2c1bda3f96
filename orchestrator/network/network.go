// Package network joins the target view and the aggregated source view, and runs them on sentences.
package network

import (
	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Network has one view or both.
type Network struct {
	// Target is the tagger. Its weights include the head's.
	Target *encoder.Encoder
	// Sources is the aggregated source view.
	Sources *aggregation.View
}

// Example is a sentence as a network reads it.
type Example struct {
	Words  int
	Pieces subword.Sentence         // for the target view
	Soft   []aggregation.SoftLabels // for the aggregated view, by source
	Gold   []int                    // each word's label; nil if unlabelled
}

// Views is a network's reading of a batch. The part of an absent view is empty.
type Views struct {
	task.Tagged
	aggregation.Aggregated
}

// Forward builds the graph of the views that the network has.
func (n Network) Forward() Views {
	var views Views
	var target *task.Tagged
	if n.Target != nil {
		views.Tagged = task.Tag(*n.Target)
		target = &views.Tagged
	}
	if n.Sources != nil {
		views.Aggregated = n.Sources.Forward(target)
	}
	return views
}

// Feed returns the inputs of Forward for the chosen examples.
func (n Network) Feed(examples []Example, chosen []int) graphs.Tensors {
	pieces, soft := make([]subword.Sentence, len(chosen)), make([][]aggregation.SoftLabels, len(chosen))
	for i, index := range chosen {
		pieces[i], soft[i] = examples[index].Pieces, examples[index].Soft
	}
	inputs := graphs.Tensors{}
	if n.Target != nil {
		inputs = n.Target.Config.Feed(subword.NewBatch(pieces))
	}
	if n.Sources != nil {
		n.Sources.Feed(inputs, soft)
	}
	return inputs
}

// Pieces returns each example's pieces.
func Pieces(examples []Example) []subword.Sentence {
	pieces := make([]subword.Sentence, len(examples))
	for i, example := range examples {
		pieces[i] = example.Pieces
	}
	return pieces
}
