package encoder

import (
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
)

// UsedRows is the part of the embedding table that a corpus reads. The other rows never
// get a gradient and the table is not decayed, so training this part alone is exact,
// and it spares the optimizer up to two thirds of a multilingual model's weights.
// The zero value leaves the table whole.
type UsedRows struct {
	// Table stands in for the weight PieceTable.
	Table graphs.Tensor
	full  graphs.Tensor
	rowOf map[int64]int64
}

// NewUsedRows copies the rows of full that the sentences read.
func NewUsedRows(full graphs.Tensor, sentences []subword.Sentence) (used UsedRows, err error) {
	used = UsedRows{full: full, rowOf: numberPieces(sentences)}
	used.Table, err = full.Rows(graphs.Convert[int64](used.Pieces()))
	return used, err
}

// CountPieces returns how many rows such a table has.
func CountPieces(sentences []subword.Sentence) int { return len(numberPieces(sentences)) }

// numberPieces gives each its row, in the order of first use.
func numberPieces(sentences []subword.Sentence) map[int64]int64 {
	rowOf := map[int64]int64{}
	for _, sentence := range sentences {
		for _, window := range sentence {
			for _, id := range window.Pieces {
				if _, seen := rowOf[int64(id)]; !seen {
					rowOf[int64(id)] = int64(len(rowOf))
				}
			}
		}
	}
	return rowOf
}

// Adopt returns a copy of a tensor like Table, with the rows that it shares with the table of other sentences taken from that.
func (u UsedRows) Adopt(own graphs.Tensor, other []byte, sentences []subword.Sentence) graphs.Tensor {
	own, size := own.Clone(), int64(len(own.Bytes)/len(u.rowOf))
	for id, theirs := range numberPieces(sentences) {
		if position, shared := u.rowOf[id]; shared && (theirs+1)*size <= int64(len(other)) {
			copy(own.Bytes[position*size:][:size], other[theirs*size:])
		}
	}
	return own
}

// Rows returns those of Table for some pieces.
func (u UsedRows) Rows(pieces []int32) []int32 {
	rows := make([]int32, len(pieces))
	for i, id := range pieces {
		rows[i] = int32(u.rowOf[int64(id)])
	}
	return rows
}

// Pieces returns the piece of each row of Table.
func (u UsedRows) Pieces() []int32 {
	pieces := make([]int32, len(u.rowOf))
	for id, row := range u.rowOf {
		pieces[row] = int32(id)
	}
	return pieces
}

// Renumber replaces the piece ids among a batch's inputs by rows of Table.
func (u UsedRows) Renumber(inputs graphs.Tensors) {
	if u.rowOf == nil {
		return
	}
	ids := graphs.View[int64](inputs["ids"].Bytes)
	for i, id := range ids {
		ids[i] = u.rowOf[id]
	}
}

// WriteBack copies the trained rows into the full table. One that is stored is frozen.
func (u UsedRows) WriteBack() {
	if u.full.Stored != nil {
		return
	}
	for id, position := range u.rowOf {
		copy(row(u.full, id), row(u.Table, position))
	}
}

func row(table graphs.Tensor, number int64) []float32 {
	width := int64(table.Dims[1])
	return table.Floats()[number*width : (number+1)*width]
}
