package task

import (
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// Candidates is the width of a distribution over heads.
var Candidates = graphs.Free("candidates")

const (
	gridInput       = "parser.grid"       // the node in each slot
	slotsInput      = "parser.slots"      // each word's slot
	barrierInput    = "parser.barrier"    // added to the scores
	basesInput      = "parser.bases"      // for each word, the node that column 0 would be
	dependentsInput = "parser.dependents" // each word's node
	headsInput      = "parser.heads"      // the node of each word's head
)

// barred makes a probability exactly zero, and a gradient through its logarithm no larger than this.
const barred = -1e4

func index(name string, shape ...graphs.Dim) graphs.Value {
	return graphs.Input(name, graphs.Int64, shape...)
}

// Layout places the nodes of a batch in rows as long as its longest sentence's. Short sentences
// share a row, so that one long sentence doesn't square the cost of each of the others. A word's
// candidate heads are a stretch of the columns: its sentence's root, then its words.
type Layout struct {
	words, firstWords []int // by sentence
	total             int
	grid              subword.Grid
}

// NewLayout takes the number of words in each sentence.
func NewLayout(words []int) Layout {
	l, nodes := Layout{words: words}, make([]int, len(words))
	for sentence, count := range words {
		l.firstWords, l.total, nodes[sentence] = append(l.firstWords, l.total), l.total+count, 1+count
	}
	l.grid = subword.NewGrid(nodes)
	return l
}

// Width is the length of Candidates.
func (l Layout) Width() int { return l.grid.Length }

func (l Layout) root(sentence int) int { return l.firstWords[sentence] + sentence }

// Column returns the place of one of a sentence's heads, of which 0 is the root.
func (l Layout) Column(sentence, head int) int {
	return int(l.grid.Slots[l.root(sentence)])%l.Width() + head
}

// candidates returns the part of a [words, candidates] table that is about one word's heads.
func (l Layout) candidates(table []float32, sentence, word int) []float32 {
	return table[(l.firstWords[sentence]+word)*l.Width()+l.Column(sentence, 0):][:1+l.words[sentence]]
}

// Spread lays out each sentence's [words, 1 + words] as one [words, candidates], with zeros elsewhere.
func (l Layout) Spread(sentences [][]float32) graphs.Tensor {
	table := graphs.Zeros(l.total, l.Width())
	for sentence, words := range l.words {
		for word := range words {
			copy(l.candidates(table.Floats(), sentence, word), sentences[sentence][word*(1+words):])
		}
	}
	return table
}

// Cut returns one sentence's [words, 1 + words] of a table.
func (l Layout) Cut(table graphs.Tensor, sentence int) []float32 {
	words := l.words[sentence]
	cut := make([]float32, 0, words*(1+words))
	for word := range words {
		cut = append(cut, l.candidates(table.Floats(), sentence, word)...)
	}
	return cut
}

// Feed adds the inputs of the parser and [LikeliestArcs].
func (l Layout) Feed(inputs graphs.Tensors) {
	var slots, bases, dependents []int64
	barrier := slices.Repeat([]float32{barred}, l.total*l.Width())
	for sentence, words := range l.words {
		for word := range words {
			node := l.root(sentence) + 1 + word
			slots = append(slots, l.grid.Slots[node])
			bases, dependents = append(bases, int64(l.root(sentence)-l.Column(sentence, 0))), append(dependents, int64(node))
			open := l.candidates(barrier, sentence, word)
			clear(open)
			open[1+word] = barred
		}
	}
	grid := make([]int64, l.grid.Rows*l.Width()) // padding reads node 0
	for node, slot := range l.grid.Slots {
		grid[slot] = int64(node)
	}
	inputs[gridInput], inputs[barrierInput] = graphs.NewTensor(grid, l.grid.Rows, l.Width()), graphs.NewTensor(barrier, l.total, l.Width())
	inputs[slotsInput] = graphs.Vector(slots...)
	inputs[basesInput], inputs[dependentsInput] = graphs.Vector(bases...), graphs.Vector(dependents...)
}

// Arcs joins each word of a batch to one head.
type Arcs struct{ dependents, heads graphs.Value } // nodes, [words]

// LikeliestArcs takes each word's largest column of weights, [words, candidates].
func LikeliestArcs(weights graphs.Value) Arcs {
	return Arcs{index(dependentsInput, encoder.Words), weights.ArgMax().Add(index(basesInput, encoder.Words))}
}

// GivenArcs are those that [FeedArcs] describes.
func GivenArcs() Arcs {
	return Arcs{index(dependentsInput, encoder.Words), index(headsInput, encoder.Words)}
}

// FeedArcs adds the inputs of GivenArcs for a batch of one sentence.
func FeedArcs(inputs graphs.Tensors, heads []int) {
	dependents, nodes := make([]int64, len(heads)), make([]int64, len(heads))
	for word, head := range heads {
		dependents[word], nodes[word] = int64(1+word), int64(head)
	}
	inputs[dependentsInput], inputs[headsInput] = graphs.Vector(dependents...), graphs.Vector(nodes...)
}
