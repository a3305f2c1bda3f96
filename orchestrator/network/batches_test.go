package network_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

// manyBatches returns a tagger on three cores, and a text of many batches. One sentence is too long for a core's.
func manyBatches(t *testing.T) (*network.Frozen, []network.Example) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	must(0, checkpointtest.Model{Hidden: hidden, Labels: labels}.Write(dir))
	model := must(checkpoint.Open(t.Context(), dir, nil))
	frozen := must(must(network.Load(model, graphs.FP32)).Freeze(t.Context(), runtime.Options{Threads: 3}, network.Target))
	t.Cleanup(func() { must(0, frozen.Close()) })
	text := make([][]string, 400)
	for i := range text {
		for range 1 + random.IntN(25) {
			text[i] = append(text[i], string(rune('a'+random.IntN(26))))
		}
	}
	return frozen, network.Examples(append(text, slices.Repeat([]string{"ab"}, 400)), model)
}

func TestCoresWithBatchesOfTheirOwnGiveEachSentenceItsReadingInOneOrder(t *testing.T) {
	frozen, examples := manyBatches(t)
	var orders [2][]int
	for turn := range orders {
		must(0, frozen.Read(t.Context(), examples, func(i int, among network.Reading) error {
			orders[turn] = append(orders[turn], i)
			return frozen.Read(t.Context(), examples[i:i+1], func(_ int, alone network.Reading) error {
				near(t, "a sentence among others", alone[network.Target], among[network.Target], 1e-6)
				return nil
			})
		}))
	}
	if once := slices.Compact(slices.Sorted(slices.Values(orders[0]))); len(once) != len(examples) || len(orders[0]) != len(examples) || !slices.Equal(orders[0], orders[1]) {
		t.Error(orders)
	}
}

func TestAnErrorOrAnInterruptionStopsAllCores(t *testing.T) {
	frozen, examples := manyBatches(t)
	refused := errors.New("refused")
	for _, want := range []error{refused, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		read := 0
		err := frozen.Read(ctx, examples, func(int, network.Reading) error {
			if read++; read != len(examples)/2 {
				return nil
			} else if errors.Is(want, refused) {
				return refused
			}
			cancel()
			return nil
		})
		if cancel(); !errors.Is(err, want) || read == len(examples) {
			t.Errorf("%d sentences were read, with the error %v", read, err)
		}
	}
}

func TestReadersThatShareTheCoresEachGetAllTheirReadings(t *testing.T) {
	frozen, examples := manyBatches(t)
	var readings [4]map[int]network.Reading
	read := func(reader int) error {
		readings[reader] = map[int]network.Reading{}
		return frozen.Read(t.Context(), examples, func(i int, reading network.Reading) error {
			readings[reader][i] = reading
			return nil
		})
	}
	must(0, read(0))
	var others errgroup.Group
	for reader := 1; reader < len(readings); reader++ {
		others.Go(func() error { return read(reader) })
	}
	must(0, others.Wait())
	for reader, own := range readings {
		if !reflect.DeepEqual(own, readings[0]) || len(own) != len(examples) {
			t.Errorf("reader %d got other readings than one alone", reader)
		}
	}
}
