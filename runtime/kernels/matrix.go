package kernels

import "github.com/polyview/polyview/runtime/kernels/internal/loops"

// matrix has element (i, j) at data[i · down + j · across].
type matrix struct {
	data         []float32
	down, across int
}

func (m matrix) flipped() matrix     { return matrix{m.data, m.across, m.down} }
func (m matrix) from(row int) matrix { return matrix{m.data[row*m.down:], m.down, m.across} }

// workbench computes on small float32 matrices in scratch memory. They have room for whole
// tiles and vectors beyond their last row and column, so no loop needs a case for an edge.
// What stands in that room is arbitrary, and is never part of a sum that counts.
type workbench struct {
	*loops.Set
	*scratch
}

func (w workbench) newMatrix(rows, width int) matrix {
	width = roundUp(width, w.Lanes)
	return matrix{w.floats((rows + w.Lanes) * width), width, 1}
}

// transposed takes a matrix of at most Band rows, and returns [width, Band].
func (w workbench) transposed(m matrix, rows, width int) matrix {
	result := w.newMatrix(width, loops.Band)
	for i := 0; i < rows; i += w.Lanes {
		for j := 0; j < width; j += w.Lanes {
			w.Transpose(result.data[j*result.down+i:], result.down, m.data[i*m.down+j:], m.down)
		}
	}
	return result
}

// multiply sets c [rows, width] to a · b, or adds that to it. Only a may be flipped.
func (w workbench) multiply(c, a, b matrix, rows, width, depth int, adding bool) {
	width = roundUp(width, w.Lanes)
	for j := 0; j < width; j += w.FloatTileWidth() {
		tileWidth := min(w.FloatTileWidth(), width-j)
		for i := 0; i < rows; i += loops.FloatTileRows {
			w.FloatTile(c.data[i*c.down+j:], c.down, a.data[i*a.down:], a.down, a.across, b.data[j:], b.down, tileWidth, depth, adding)
		}
	}
}
