package encoder

import (
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
)

// The free dimensions of a batch.
var (
	Words     = graphs.Free("words")
	Sentences = graphs.Free("sentences")
	// Nodes counts each sentence and then its words.
	Nodes = graphs.Free("nodes")

	pieces       = graphs.Free("pieces")
	rows, length = graphs.Free("rows"), graphs.Free("length")
)

// inputs describe a batch to the graph.
type inputs struct {
	ids, positions, types graphs.Value
	layout                layout
	// read, if set, lists the pieces whose last state is wanted; words, sentences and nodes index it.
	read, words, sentences, nodes graphs.Value
	owners                        graphs.Value
}

// layout knows which pieces attend to each other.
type layout interface {
	Attention(query, key, value graphs.Value, dropout *graphs.Dropout, rate float64) graphs.Value
}

// firstType is the token type of every piece of a single sentence.
func firstType() graphs.Value { return graphs.Constant(graphs.Vector[int64](0)) }

func (c Config) inputs() inputs {
	index := func(name string, shape ...graphs.Dim) graphs.Value { return graphs.Input(name, graphs.Int64, shape...) }
	heads := graphs.Fixed(c.Heads)
	packing := graphs.Packing{
		Slots:  graphs.Input("packed_slots", graphs.Int32, graphs.Free("windows"), length),
		Starts: graphs.Input("packed_starts", graphs.Int32, graphs.Free("bounds")),
	}
	return inputs{
		ids:       index("ids", pieces),
		positions: index("positions", pieces),
		types:     firstType(),
		layout:    graphs.NewGrid(index("windows", rows, length), index("to_grid", rows, heads, length), index("from_grid", pieces, heads), packing),
		read:      index("read", graphs.Free("read")),
		words:     index("words", Words),
		sentences: index("sentences", Sentences),
		nodes:     index("nodes", Nodes),
		owners:    index("owners", Words),
	}
}

// Feed returns the inputs of [Encoder.Forward] for a batch.
func (c Config) Feed(batch subword.Batch) graphs.Tensors {
	grid, heads := batch.Grid, int64(c.Heads)
	rowLength, firstPosition := int64(grid.Length), int64(c.firstPosition())
	toGrid := make([]int64, len(grid.Windows)*c.Heads) // padding reads row 0
	fromGrid := make([]int64, len(grid.Slots)*c.Heads)
	positions := make([]int64, len(grid.Slots))
	for piece, slot := range grid.Slots {
		positions[piece] = batch.Positions[piece] + firstPosition
		for head := range heads {
			flat, placed := int64(piece)*heads+head, (slot/rowLength*heads+head)*rowLength+slot%rowLength
			toGrid[placed], fromGrid[flat] = flat, placed
		}
	}
	read := slices.Concat(batch.Firsts, batch.Starts)
	numbers := make([]int64, len(read))
	for i := range numbers {
		numbers[i] = int64(i)
	}
	slots, starts := batch.Packed()
	return graphs.Tensors{
		"packed_slots":  graphs.NewTensor(slots, len(starts)-1, grid.Length),
		"packed_starts": graphs.Vector(starts...),

		"ids":       graphs.Vector(batch.IDs...),
		"positions": graphs.Vector(positions...),
		"windows":   graphs.NewTensor(grid.Windows, grid.Rows, grid.Length),
		"to_grid":   graphs.NewTensor(toGrid, grid.Rows, c.Heads, grid.Length),
		"from_grid": graphs.NewTensor(fromGrid, len(grid.Slots), c.Heads),
		"read":      graphs.Vector(read...),
		"words":     graphs.Vector(numbers[:len(batch.Firsts)]...),
		"sentences": graphs.Vector(numbers[len(batch.Firsts):]...),
		"nodes":     graphs.Vector(nodeOrder(batch)...),
		"owners":    graphs.Vector(batch.Owners...),
	}
}

// nodeOrder lists the rows of [States.Read] by sentence: its own, and then its words'.
func nodeOrder(batch subword.Batch) []int64 {
	words, word := len(batch.Owners), 0
	order := make([]int64, 0, words+len(batch.Starts))
	for sentence := range batch.Starts {
		order = append(order, int64(words+sentence))
		for ; word < words && batch.Owners[word] == int64(sentence); word++ {
			order = append(order, int64(word))
		}
	}
	return order
}

// ReadAlso adds pieces to those whose last states a fed batch wants, and returns their rows of [States.Read].
func ReadAlso(inputs graphs.Tensors, more []int64) graphs.Tensor {
	read, rows := graphs.View[int64](inputs["read"].Bytes), make([]int64, len(more))
	for i := range rows {
		rows[i] = int64(len(read) + i)
	}
	inputs["read"] = graphs.Vector(slices.Concat(read, more)...)
	return graphs.Vector(rows...)
}
