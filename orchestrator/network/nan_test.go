package network

import (
	"math"
	"testing"

	"github.com/x448/float16"
)

func TestEveryHalfIsKnownForANumberOrNoneInEveryPlace(t *testing.T) {
	for bits := range math.MaxUint16 + 1 {
		for place := range 5 {
			halves := []float16.Float16{float16.Inf(-1), float16.Inf(1), 0, float16.Inf(1), 1}
			halves[place] = float16.Frombits(uint16(bits))
			if hasNaN(halves) != halves[place].IsNaN() {
				t.Fatalf("%04x in place %d", bits, place)
			}
		}
	}
}
