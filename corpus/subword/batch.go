package subword

import (
	"cmp"
	"slices"
)

// Batch lays the pieces of several sentences end to end, with no padding.
type Batch struct {
	IDs, Positions []int64 // [pieces]; positions start again with each window
	Firsts         []int64 // [words]: each word's first piece
	Owners         []int64 // [words]: each word's sentence
	Starts         []int64 // [sentences]: the start token of each sentence's first window
	Grid           Grid
}

// Grid arranges a batch for attention, which needs rows of one length. Short windows share
// a row, so little of it is padding even when one window is far longer than the rest.
type Grid struct {
	Rows, Length int
	Slots        []int64 // [pieces]: row·Length + column
	Windows      []int64 // [Rows·Length]: the window in each slot, counted from 1; 0 is padding
}

// NewBatch joins sentences, in the order given.
func NewBatch(sentences []Sentence) Batch {
	var batch Batch
	var lengths []int
	for owner, sentence := range sentences {
		batch.Starts = append(batch.Starts, int64(len(batch.IDs)))
		for _, window := range sentence {
			offset := len(batch.IDs)
			lengths = append(lengths, len(window.Pieces))
			for position, id := range window.Pieces {
				batch.IDs = append(batch.IDs, int64(id))
				batch.Positions = append(batch.Positions, int64(position))
			}
			for _, first := range window.Firsts {
				batch.Firsts = append(batch.Firsts, int64(offset)+int64(first))
				batch.Owners = append(batch.Owners, int64(owner))
			}
		}
	}
	batch.Grid = NewGrid(lengths)
	return batch
}

// LaterPieces returns, for each word of a batch of those sentences, its pieces after the first.
// It has none for a word that ends a window in mid-sentence, where they can't be told from the context.
func LaterPieces(sentences []Sentence) (byWord [][]int64) {
	offset := int64(0)
	for _, sentence := range sentences {
		for number, window := range sentence {
			for word, first := range window.Firsts {
				end := first
				if word+1 < len(window.Firsts) {
					end = window.Firsts[word+1]
				} else if number == len(sentence)-1 {
					end = int32(len(window.Pieces) - 1)
				}
				var later []int64
				for piece := first + 1; piece < end; piece++ {
					later = append(later, offset+int64(piece))
				}
				byWord = append(byWord, later)
			}
			offset += int64(len(window.Pieces))
		}
	}
	return byWord
}

// Packed describes the batch as if each window had a row of the grid's length to itself. slots has the place
// of each piece there, and then those of the padding. starts has each window's first piece, and then the number of pieces.
func (b Batch) Packed() (slots, starts []int32) {
	for piece, position := range b.Positions {
		if position == 0 {
			starts = append(starts, int32(piece))
		}
	}
	starts = append(starts, int32(len(b.Positions)))
	length := int32(b.Grid.Length)
	slots = make([]int32, len(b.Positions), (len(starts)-1)*b.Grid.Length)
	for window, start := range starts[:len(starts)-1] {
		for column := range length {
			slot := int32(window)*length + column
			if start+column < starts[window+1] {
				slots[start+column] = slot
			} else {
				slots = append(slots, slot)
			}
		}
	}
	return slots, starts
}

// extent is a window's place among the pieces of a batch.
type extent struct{ offset, length int }

// NewGrid puts windows of the given lengths, longest first, each into the first row that has room for it.
func NewGrid(lengths []int) Grid {
	windows, pieces := make([]extent, len(lengths)), 0
	for i, length := range lengths {
		windows[i], pieces = extent{pieces, length}, pieces+length
	}
	slices.SortStableFunc(windows, func(a, b extent) int { return cmp.Compare(b.length, a.length) })
	grid := Grid{Length: windows[0].length, Slots: make([]int64, pieces)}
	var filled []int
	for number, window := range windows {
		row := slices.IndexFunc(filled, func(used int) bool { return used+window.length <= grid.Length })
		if row < 0 {
			row, filled = len(filled), append(filled, 0)
			grid.Windows = append(grid.Windows, make([]int64, grid.Length)...)
		}
		for i := range window.length {
			slot := row*grid.Length + filled[row] + i
			grid.Slots[window.offset+i], grid.Windows[slot] = int64(slot), int64(number+1)
		}
		filled[row] += window.length
	}
	grid.Rows = len(filled)
	return grid
}

// Split cuts order, a list of indices into sizes, into batches of at most the given
// numbers of sentences and pieces. A sentence with more pieces is a batch of its own.
func Split(order, sizes []int, maxSentences, maxPieces int) [][]int {
	var batches [][]int
	for len(order) > 0 {
		taken, pieces := 1, sizes[order[0]]
		for ; taken < min(maxSentences, len(order)); taken++ {
			pieces += sizes[order[taken]]
			if pieces > maxPieces {
				break
			}
		}
		batches, order = append(batches, order[:taken:taken]), order[taken:]
	}
	return batches
}
