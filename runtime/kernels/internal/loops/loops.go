// Package loops holds the inner loops of polyview's operators, for each instruction set.
//
// [Definition] says in plain Go what each loop computes, and the program in gen writes it in
// assembly. The assembly checks no bounds and can't be preempted, so callers pass slices that
// are long enough, and no more than a millisecond of work.
package loops

//go:generate go run ./gen

// Sizes that are the same in every set.
const (
	// Quad is how many neighbouring bytes of a row one lane multiplies at a time.
	Quad = 4
	// Block is the unit of an int8 product's depth.
	Block = 32
	// Rotation is how many elements are rotated together.
	Rotation = 128
	// GroupPanels is how many panels of the right operand one tile of an int8 product spans.
	GroupPanels = 3
	// FloatTileRows is the height of a tile of a float32 product.
	FloatTileRows = 6
	// Band is the distance between the rows of a softmax's columns, and of [Set.MeasureColumns]' four statistics.
	Band, Strip = 64, 192
)

// Layout is what the code around the loops must know of an instruction set.
//
// An int8 operand is cut into panels of Lanes rows, each stored as [depth / Quad][Lanes][Quad].
// The instructions want one side unsigned, so a left operand is stored plus 128.
type Layout struct {
	// Lanes is the number of float32 in a vector.
	Lanes int
	// Narrow is for a set without VNNI, which sums in 16 bits: first each pair of neighbours, with
	// saturation, and then for a whole Block the first pairs of its quads, and apart the second.
	// Those two halves of a block are what the loops that measure call its halves.
	Narrow bool
}

// TileRows is how many rows of the left operand one tile of an int8 product spans.
func (l Layout) TileRows() int { return l.Lanes / 2 }

// Group is the width of a tile of an int8 product.
func (l Layout) Group() int { return GroupPanels * l.Lanes }

// FloatTileWidth is the most columns that a tile of a float32 product can keep in registers.
func (l Layout) FloatTileWidth() int { return l.Lanes * l.Lanes / 4 }

// OffsetCount is how many offsets a panel of the right operand has.
func (l Layout) OffsetCount(depth int) int {
	if l.Narrow {
		return depth / Block * l.Lanes
	}
	return l.Lanes
}

// Set is the loops of one instruction set.
type Set struct {
	Name string
	Layout

	// These run along slices that are as long as the first, which may have any length.
	Add          func(y, a, b []float32)
	Multiply     func(y, a, b []float32)
	Gelu         func(y, x []float32)
	GeluGradient func(forX, x, g []float32)
	Sum          func(x []float32) float32
	// Squares returns Σ (x − mean)².
	Squares   func(x []float32, mean float32) float32
	Normalize func(y, x, gain, bias []float32, mean, inverse float32)
	// NormShares adds a row's share to the gradients of gain and bias. It returns Σ h and Σ h·z, for h = g·gain and the standardized z.
	NormShares func(forGain, forBias, x, g, gain []float32, mean, inverse float32) (float32, float32)
	// NormGradient takes the means of those two sums.
	NormGradient func(forX, x, g, gain []float32, mean, inverse, level, slope float32)
	// AdamW updates the first three in place.
	AdamW func(weight, first, second, gradient []float32, clip, stepSize, epsilon, kept, beta1, beta2 float32)
	// PairedAdamW has both moments in each word, as bfloat16: the first in the upper half.
	PairedAdamW func(weight, moments, gradient []float32, clip, stepSize, epsilon, kept, beta1, beta2 float32)

	CopyRows func(to []float32, toStride int, from []float32, fromStride, rows, width int)
	// Transpose moves Lanes × Lanes elements, which it may do in place.
	Transpose func(to []float32, toStride int, from []float32, fromStride int)
	// FloatTile sets c [FloatTileRows, width] to a · b, or adds that to it. The width is whole vectors.
	FloatTile func(c []float32, cStride int, a []float32, aDown, aAcross int, b []float32, bStride, width, depth int, adding bool)
	// Softmax normalizes the first Lanes columns of p [rows, Band], after scaling them.
	Softmax func(p []float32, rows int, scale float32)
	// SoftmaxGradient turns d from the gradient of Softmax's result p into that of its input.
	SoftmaxGradient func(d, p []float32, rows int, scale float32)

	// Rotate multiplies each Rotation elements by a Hadamard matrix. The slices must not overlap.
	Rotate func(y, x []float32)
	// MeasureRow returns the largest magnitude among whole Blocks. If Narrow, each magnitude counts
	// its pair's times partner too, and the second result is the largest sum of a half's squares.
	MeasureRow func(x []float32, partner float32) (float32, float32)
	// RoundRow writes x · inverse, as bytes xor flip, to the first vector of each square of Lanes vectors.
	RoundRow func(to []byte, x []float32, inverse float32, flip uint32)
	// MeasureColumns takes Quad rows of whole vectors into the statistics [5][Strip]: each column's sum, its two
	// results of MeasureRow, and the running sums of its halves' squares, which the caller clears between Blocks.
	MeasureColumns func(statistics, x []float32, stride, width int, partner float32)
	// RoundColumns writes Quad rows times their columns' inverses, as one vector to each panel.
	RoundColumns func(to []byte, panelSize int, x []float32, stride int, inverses []float32, flip uint32)
	// Offsets finds what cancels the left operand's 128 for a panel of the right: an int32 for each
	// row or, if Narrow, an int16 for each half of each Block of each row.
	Offsets func(offsets []int32, panel []byte)
	// Int8Tiles multiplies whole tiles of left rows, one for each of leftScales, by one group of right rows,
	// and returns the sum of the results' squares. At each Block it prefetches pace bytes of the next group.
	Int8Tiles func(result []float32, stride int, left, right []byte, offsets []int32, leftScales, rightScales, bias []float32, depth, pace int) float32
}
