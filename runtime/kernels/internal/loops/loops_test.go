package loops_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// trial makes a loop's arguments, and remembers all that the loop could have written.
type trial struct {
	*loops.Set
	random *rand.Rand
	seen   seen
}

type seen struct {
	Floats [][]float32
	Bytes  [][]byte
	Wholes [][]int32
}

const guard = 64 // elements past each slice's end, which must stay as they are

func (t *trial) floats(count int) []float32 {
	numbers := make([]float32, count+guard)
	for i := range numbers {
		numbers[i] = float32(t.random.NormFloat64())
	}
	t.seen.Floats = append(t.seen.Floats, numbers)
	return numbers[:count]
}

func (t *trial) scaled(count int, change func(float32) float32) []float32 {
	numbers := t.floats(count)
	for i := range numbers {
		numbers[i] = change(numbers[i])
	}
	return numbers
}

func (t *trial) positive(count int) []float32 {
	return t.scaled(count, func(x float32) float32 { return x * x })
}

func (t *trial) wide(count int) []float32 {
	return t.scaled(count, func(x float32) float32 { return 3 * x * x * x })
}

// bytes are within reach of the centre.
func (t *trial) bytes(count, centre, reach int) []byte {
	numbers := make([]byte, count+guard)
	for i := range numbers {
		numbers[i] = byte(centre - reach + t.random.IntN(2*reach+1))
	}
	t.seen.Bytes = append(t.seen.Bytes, numbers)
	return numbers[:count]
}

func (t *trial) offsets(panels []byte, depth int) []int32 {
	count := t.OffsetCount(depth)
	offsets := make([]int32, loops.GroupPanels*count+guard)
	for panel := range loops.GroupPanels {
		t.Offsets(offsets[panel*count:][:count], panels[panel*t.Lanes*depth:][:t.Lanes*depth])
	}
	t.seen.Wholes = append(t.seen.Wholes, offsets)
	return offsets
}

func (t *trial) returned(results ...float32) { t.seen.Floats = append(t.seen.Floats, results) }
func (t *trial) upTo(most int) int           { return 1 + t.random.IntN(most) }
func (t *trial) flip() uint32                { return 0x80808080 * t.random.Uint32N(2) }

// Each case gets a size from 0 to 100.
var cases = map[string]func(t *trial, n int){
	"Add":          func(t *trial, n int) { t.Add(t.floats(n), t.floats(n), t.floats(n)) },
	"Multiply":     func(t *trial, n int) { t.Multiply(t.floats(n), t.floats(n), t.floats(n)) },
	"Gelu":         func(t *trial, n int) { t.Gelu(t.floats(n), t.wide(n)) },
	"GeluGradient": func(t *trial, n int) { t.GeluGradient(t.floats(n), t.wide(n), t.floats(n)) },
	"Sum":          func(t *trial, n int) { t.returned(t.Sum(t.floats(n))) },
	"Squares":      func(t *trial, n int) { t.returned(t.Squares(t.floats(n), 0.3)) },
	"Normalize":    func(t *trial, n int) { t.Normalize(t.floats(n), t.floats(n), t.floats(n), t.floats(n), 0.3, 0.7) },
	"NormShares": func(t *trial, n int) {
		t.returned(t.NormShares(t.floats(n), t.floats(n), t.floats(n), t.floats(n), t.floats(n), 0.3, 0.7))
	},
	"NormGradient": func(t *trial, n int) {
		t.NormGradient(t.floats(n), t.floats(n), t.floats(n), t.floats(n), 0.3, 0.7, 0.2, 0.4)
	},
	"PairedAdamW": func(t *trial, n int) {
		// Numbers of a few bits make the new moments exact, so that their rounding must agree too.
		coarse := func(x float32) float32 { return float32(math.Round(float64(x)*512)) / 512 }
		moments := t.scaled(n, func(x float32) float32 { return graphs.PairMoments([]float32{coarse(x)}, []float32{coarse(x * x)})[0] })
		t.PairedAdamW(t.floats(n), moments, t.scaled(n, coarse), 0.5, 0.3, 0.1, 0.8, 0.5, 0.75)
		t.seen.Bytes = append(t.seen.Bytes, graphs.Vector(moments...).Bytes)
	},
	"AdamW": func(t *trial, n int) {
		t.AdamW(t.floats(n), t.floats(n), t.positive(n), t.floats(n), 0.5, 0.3, 0.1, 0.8, 0.9, 0.99)
	},
	"CopyRows": func(t *trial, n int) { t.CopyRows(t.floats(3*110), 110, t.floats(3*101), 101, t.upTo(3), n) },
	"Transpose": func(t *trial, n int) {
		square := t.floats(t.Lanes * t.Lanes)
		t.Transpose(square, t.Lanes, square, t.Lanes)
		t.Transpose(t.floats(t.Lanes*(t.Lanes+n)), t.Lanes+n, t.floats(t.Lanes*20), 20)
	},
	"FloatTile": func(t *trial, n int) {
		width := t.Lanes * t.upTo(t.FloatTileWidth()/t.Lanes)
		t.FloatTile(t.floats(6*70), 70, t.floats(20*(n+1)), t.upTo(3), t.upTo(20), t.floats(n*66), 66, width, n, n%2 == 0)
	},
	"Softmax": func(t *trial, n int) { t.Softmax(t.wide((n+1)*loops.Band), n+1, 0.5) },
	"SoftmaxGradient": func(t *trial, n int) {
		t.SoftmaxGradient(t.floats(n*loops.Band), t.floats(n*loops.Band), n, 0.125)
	},
	"Rotate":     func(t *trial, n int) { t.Rotate(t.floats(n%4*loops.Rotation), t.floats(n%4*loops.Rotation)) },
	"MeasureRow": func(t *trial, n int) { t.returned(t.MeasureRow(t.floats(n%9*loops.Block), float32(n%2))) },
	"RoundRow": func(t *trial, n int) {
		t.RoundRow(t.bytes(n%4*loops.Rotation*t.Lanes, 0, 0), t.floats(n%4*loops.Rotation), 20, t.flip())
	},
	"MeasureColumns": func(t *trial, n int) {
		statistics := t.positive(5 * loops.Strip)
		copy(statistics[2*loops.Strip:], statistics[3*loops.Strip:4*loops.Strip])
		t.MeasureColumns(statistics, t.floats(4*200), 200, n%12*t.Lanes, float32(t.upTo(2)-1))
	},
	"RoundColumns": func(t *trial, n int) {
		t.RoundColumns(t.bytes(12*100, 0, 0), 100, t.floats(4*200), 200, t.scaled(n%12*t.Lanes, func(x float32) float32 { return 15 + x }), t.flip())
	},
	"Offsets and Int8Tiles": func(t *trial, n int) {
		depth, rows := loops.Block*t.upTo(5), n%5*t.TileRows()
		leftReach, rightReach := 127, 127
		if t.Narrow {
			leftReach, rightReach = 127>>(n%3), 16<<(n%3)
		}
		left, right := t.bytes(2*t.Lanes*depth, 128, leftReach), t.bytes(t.Group()*depth, 0, rightReach)
		scales := t.scaled(rows, func(x float32) float32 { return x / 1e4 })
		t.returned(t.Int8Tiles(t.floats(rows*50), 50, left, right, t.offsets(right, depth), scales, t.floats(t.Group()), t.floats(t.Group()), depth, 64))
	},
}

func TestEachLoopEqualsItsDefinition(t *testing.T) {
	near := cmp.FilterValues(func(a, b []float32) bool { return len(a) == len(b) }, cmp.Comparer(func(a, b []float32) bool {
		for i := range a {
			if x, y := float64(a[i]), float64(b[i]); !(math.Abs(x-y) <= 2e-5*(1+math.Abs(x+y))) {
				return false
			}
		}
		return true
	}))
	for _, set := range loops.Supported() {
		for name, run := range cases {
			t.Run(set.Name+"/"+name, rapid.MakeCheck(func(r *rapid.T) {
				n, seed := rapid.IntRange(0, 100).Draw(r, "size"), rapid.Uint64().Draw(r, "seed")
				outcome := func(set *loops.Set) seen {
					trial := &trial{Set: set, random: rand.New(rand.NewPCG(seed, 0))}
					run(trial, n)
					return trial.seen
				}
				got, want := outcome(set), outcome(loops.Definition(set.Layout))
				if !cmp.Equal(got.Floats, want.Floats, near) {
					r.Fatal(cmp.Diff(want.Floats, got.Floats, cmpopts.EquateApprox(2e-5, 2e-5)))
				}
				if !reflect.DeepEqual(got.Bytes, want.Bytes) || !reflect.DeepEqual(got.Wholes, want.Wholes) {
					r.Fatal("the integers differ")
				}
			}))
		}
	}
}

func TestGeluIsNearlyExactAndKeepsANaN(t *testing.T) {
	x := []float32{float32(math.NaN()), -1e4, 1e4}
	for number := float32(-12); number < 12; number += 1. / 64 {
		x = append(x, number)
	}
	for _, set := range loops.Supported() {
		got, want := make([]float32, len(x)), make([]float32, len(x))
		set.Gelu(got, x)
		loops.Definition(set.Layout).Gelu(want, x)
		if difference := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateApprox(5e-7, 5e-7)); difference != "" {
			t.Error(set.Name, difference)
		}
	}
}
