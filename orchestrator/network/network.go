// Package network joins the target view and the aggregated source view, and runs them on sentences.
package network

import (
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Network has one view or both.
type Network struct {
	Heads task.Heads
	// Scheme, if set, describes the heads after the first.
	Scheme *ud.Scheme
	// Cuts are the labels of task.Cutter, if that is the head.
	Cuts corpus.Cuts
	// Encoder gives the architecture and the tokenizer. It is nil without a target view.
	Encoder *checkpoint.Checkpoint
	// Target is the tagger or parser. Its weights include the heads'.
	Target *encoder.Encoder
	// Sources is the aggregated source view of the first head.
	Sources *aggregation.View
	// Taggers, while a parser is taught UPOS too, is that of the second head. It plays no part in a frozen network.
	Taggers *aggregation.View
	// Imported stands in for both views. It can only be frozen.
	Imported *Imported
}

// Head returns the one that gives the predictions.
func (n Network) Head() task.Head { return n.Heads[0] }

// TargetIn returns the target view alone, to be run in some precision.
func (n Network) TargetIn(precision graphs.Precision) Network {
	n.Sources, n.Taggers, n.Target = nil, nil, new(*n.Target)
	n.Target.Precision = precision
	return n
}

// TaggerIn returns a parser's head for UPOS as a tagger of its own.
func (n Network) TaggerIn(precision graphs.Precision) Network {
	n.Heads, n.Scheme = task.Heads{task.ColumnHead(ud.UPOS)}, nil
	return n.TargetIn(precision)
}

// ViewOf returns a head's aggregated view, or nil.
func (n Network) ViewOf(head int) *aggregation.View {
	return map[int]*aggregation.View{0: n.Sources, 1: n.Taggers}[head]
}

// Example is a sentence as a network reads it.
type Example struct {
	Words  int
	Text   []string                 // its words, which a Scheme and Cuts need
	Pieces subword.Sentence         // for the target view
	Soft   []aggregation.SoftLabels // by source, and then by tagger
	Gold   []Gold                   // by head; nil if unlabelled
	// Borrowed marks labels that are another language's or a model's. Refining steps leave them out.
	Borrowed bool
}

// Gold is what one head should say of each word, or -1 where that is open.
type Gold struct {
	// Labels are tags or relations. Parents, for a parser, are the words' heads; 0 is the root.
	Labels, Parents []int
}

// GoldOf returns nil for a sentence without labels.
func GoldOf(sentence corpus.Sentence, labels []string, scheme *ud.Scheme) []Gold {
	if sentence.Tags == nil {
		return nil
	}
	gold := Gold{Parents: sentence.Heads}
	for _, tag := range sentence.Tags {
		gold.Labels = append(gold.Labels, slices.Index(labels, tag))
	}
	all := []Gold{gold}
	for _, ofColumn := range scheme.Encode(sentence) {
		all = append(all, Gold{Labels: ofColumn})
	}
	return all
}

// Examples prepares sentences for a network whose target view, if it has one, reads as model does.
func Examples(sentences [][]string, model *checkpoint.Checkpoint) []Example {
	examples := make([]Example, len(sentences))
	for i, words := range sentences {
		examples[i].Words, examples[i].Text = len(words), words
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

// Forward builds the graph of the views that the network has, for each head.
func (n Network) Forward() []Views {
	views := make([]Views, len(n.Heads))
	var target *task.Tagged
	if n.Target != nil {
		states := n.Target.Forward()
		for h, head := range n.Heads {
			views[h].Tagged = head.Forward(*n.Target, states)
		}
		target = &views[0].Tagged
	}
	if n.Sources != nil {
		views[0].Aggregated = n.Sources.Forward(target)
	}
	if n.Taggers != nil {
		views[1].Aggregated = n.Taggers.Forward(&views[1].Tagged)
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
	inputs, words := graphs.Tensors{}, Words(examples, chosen)
	if n.Target != nil {
		inputs = n.Target.Config.Feed(subword.NewBatch(pieces))
	}
	if n.Sources != nil {
		n.Sources.Feed(inputs, soft, n.Head().Table(words))
	}
	for _, head := range n.Heads {
		head.Table(words).Feed(inputs)
	}
	var text []string
	for i := 0; i < len(chosen) && (n.Scheme != nil || n.Cuts != nil); i++ {
		text = append(text, examples[chosen[i]].Text...)
	}
	task.FeedColumns(inputs, n.Scheme, text)
	if n.Cuts != nil {
		task.FeedFits(inputs, n.Cuts.Fits(text), len(text))
	}
	if n.Taggers != nil {
		for i := range soft {
			soft[i] = soft[i][len(soft[i])-len(n.Taggers.Sources):]
		}
		n.Taggers.Feed(inputs, soft, n.Heads[1].Table(words))
	}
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
