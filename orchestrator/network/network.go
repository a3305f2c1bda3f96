// Package network joins the target view and the aggregated source view, and runs them on sentences.
package network

import (
	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Network has one view or both.
type Network struct {
	Head task.Head
	// Target is the tagger or parser. Its weights include the head's.
	Target *encoder.Encoder
	// Sources is the aggregated source view.
	Sources *aggregation.View
	// Imported stands in for both views. It can only be frozen.
	Imported *Imported
}

// Example is a sentence as a network reads it.
type Example struct {
	Words  int
	Pieces subword.Sentence         // for the target view
	Soft   []aggregation.SoftLabels // for the aggregated view, by source
	Gold   []int                    // each word's tag or relation, or -1; nil if unlabelled
	Heads  []int                    // for a parser, each word's head, or -1; 0 is the root
	// Borrowed marks labels that are another language's or a model's. Refining steps leave them out.
	Borrowed bool
}

// Examples prepares sentences for a network whose target view, if it has one, reads as model does.
func Examples(sentences [][]string, model *checkpoint.Checkpoint) []Example {
	examples := make([]Example, len(sentences))
	for i, words := range sentences {
		examples[i].Words = len(words)
		if model != nil {
			examples[i].Pieces = model.Encode(words)
		}
	}
	return examples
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
		views.Tagged = n.Head.Forward(*n.Target)
		target = &views.Tagged
	}
	if n.Sources != nil {
		views.Aggregated = n.Sources.Forward(target)
	}
	return views
}

// Relate continues a parser's graph. It returns the same views of each word's relation to its head among the arcs.
func (n Network) Relate(read Views, arcs task.Arcs) Views {
	var target *graphs.Value
	if n.Target != nil {
		read.Logits = task.Relations(n.Target.Weights, "", read.Roles, arcs)
		target = &read.Logits
	}
	if n.Sources != nil {
		read.Distribution = n.Sources.Relations(arcs, read.Trust, target)
	}
	return read
}

// Feed returns the inputs of Forward for the chosen examples.
func (n Network) Feed(examples []Example, chosen []int) graphs.Tensors {
	pieces, soft := make([]subword.Sentence, len(chosen)), make([][]aggregation.SoftLabels, len(chosen))
	for i, index := range chosen {
		pieces[i], soft[i] = examples[index].Pieces, examples[index].Soft
	}
	inputs, table := graphs.Tensors{}, n.Head.Table(Words(examples, chosen))
	if n.Target != nil {
		inputs = n.Target.Config.Feed(subword.NewBatch(pieces))
	}
	if n.Sources != nil {
		n.Sources.Feed(inputs, soft, table)
	}
	table.Feed(inputs)
	return inputs
}

// Words counts those of each chosen example.
func Words(examples []Example, chosen []int) []int {
	words := make([]int, len(chosen))
	for i, index := range chosen {
		words[i] = examples[index].Words
	}
	return words
}

// Sizes returns what each example counts against a batch's budget: its pieces, or without a target view its words.
func Sizes(examples []Example) []int {
	sizes := make([]int, len(examples))
	for i, example := range examples {
		sizes[i] = max(example.Pieces.Pieces(), example.Words)
	}
	return sizes
}

// Pieces returns each example's pieces.
func Pieces(examples []Example) []subword.Sentence {
	pieces := make([]subword.Sentence, len(examples))
	for i, example := range examples {
		pieces[i] = example.Pieces
	}
	return pieces
}
