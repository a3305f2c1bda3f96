package graphs

import (
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"
)

func TestThreadsHalveEveryNumberOfALargeTable(t *testing.T) {
	table := Normal(rand.New(rand.NewPCG(1, 1)), 1, 3001, 1051)
	for _, threads := range []int{0, 2, 16} {
		halves := View[float16.Float16](Target{Threads: threads}.halve(table).Bytes)
		for i, number := range table.Floats() {
			if halves[i] != float16.Fromfloat32(number) {
				t.Fatalf("on %d threads, number %d is %v, want %v", threads, i, halves[i], number)
			}
		}
	}
}
