package checkpoint

import (
	"slices"

	"github.com/nlpodyssey/safetensors"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/polyview/polyview/graphs"
)

// lowRank is what LoRA adds to a weight: scale · BA, or for a table of embeddings its transpose.
type lowRank struct {
	factors     [2]graphs.Tensor // A [rank, inputs] and B [outputs, rank]
	ofEmbedding bool
	config      adapterConfig
}

func (l *lowRank) fits(weight []int) bool {
	a, b := l.factors[0].Dims, l.factors[1].Dims
	if len(a) != 2 || len(b) != 2 || a[0] != b[1] || a[0] == 0 {
		return false
	}
	if l.ofEmbedding {
		return slices.Equal(weight, []int{a[1], b[0]})
	}
	return slices.Equal(weight, []int{b[0], a[1]})
}

func (l *lowRank) addTo(weight graphs.Tensor) {
	a, b := matrix(l.factors[0]), matrix(l.factors[1])
	if l.ofEmbedding {
		blas32.Gemm(blas.Trans, blas.Trans, l.config.scale(a.Rows), a, b, 1, matrix(weight))
	} else {
		blas32.Gemm(blas.NoTrans, blas.NoTrans, l.config.scale(a.Rows), b, a, 1, matrix(weight))
	}
}

func matrix(t graphs.Tensor) blas32.General {
	return blas32.General{Rows: t.Dims[0], Cols: t.Dims[1], Stride: t.Dims[1], Data: t.Floats()}
}

// mergedView is a weight with its change, in float32. It computes nothing until Data is called.
type mergedView struct {
	safetensors.View
	change *lowRank
}

func (m mergedView) DType() safetensors.DType { return safetensors.F32 }

func (m mergedView) DataLen() uint64 {
	return m.View.DataLen() / m.View.DType().Size() * safetensors.F32.Size()
}

func (m mergedView) Data() []byte {
	weight, _ := toFloat32(m.View) // visit has checked its type
	m.change.addTo(weight)
	return weight.Bytes
}
