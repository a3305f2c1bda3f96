package onnxfile

import (
	"cmp"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
)

// Fit returns how many of the windows, which are sorted longest first, make the next batch:
// at least one, and no more than fill the budget of pieces, padding included.
func (t Tagger) Fit(windows []subword.Window, budget int) int {
	longest := len(windows[0].Pieces)
	most := min(cmp.Or(t.rows, budget/cmp.Or(t.length, longest)), len(windows))
	taken := 1
	// A model without a mask would read padding as text.
	for taken < most && (t.inputs[maskInput] != 0 || len(windows[taken].Pieces) == longest) {
		taken++
	}
	return taken
}

// Feed returns the inputs for a batch that Fit chose.
func (t Tagger) Feed(windows []subword.Window) graphs.Tensors {
	rows, length := cmp.Or(t.rows, len(windows)), cmp.Or(t.length, len(windows[0].Pieces))
	tables := map[string][]int64{}
	for _, name := range []string{idsInput, maskInput, typesInput, positionsInput} {
		tables[name] = make([]int64, rows*length)
	}
	ids, mask, positions := tables[idsInput], tables[maskInput], tables[positionsInput]
	for row := range rows {
		pieces := windows[min(row, len(windows)-1)].Pieces // spare rows repeat the last, since a row of padding may give NaN
		for column := range length {
			if slot := row*length + column; column < len(pieces) {
				ids[slot], mask[slot], positions[slot] = int64(pieces[column]), 1, int64(t.FirstPosition+column)
			} else {
				ids[slot] = int64(t.PaddingID)
			}
		}
	}
	var read []int64
	for row, window := range windows {
		read = append(read, int64(row*length))
		for _, first := range window.Firsts {
			read = append(read, int64(row*length)+int64(first))
		}
	}
	inputs := graphs.Tensors{readInput: graphs.Vector(read...)}
	for name, kind := range t.inputs {
		inputs[name] = graphs.NewTensor(tables[name], rows, length)
		if kind == graphs.Int32 {
			inputs[name] = graphs.NewTensor(graphs.Convert[int32](tables[name]), rows, length)
		}
	}
	return inputs
}
