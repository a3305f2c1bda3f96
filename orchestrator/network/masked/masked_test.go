package masked_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network/masked"
	"github.com/polyview/polyview/runtime"
)

func open(t *testing.T) *checkpoint.Checkpoint {
	dir := t.TempDir()
	writeErr := checkpointtest.Model{Hidden: 16, Masked: true}.Write(dir)
	model, err := checkpoint.Open(t.Context(), dir, nil)
	if err := errors.Join(writeErr, err); err != nil {
		t.Fatal(err)
	}
	return model
}

func TestHidingChangesOnlyTheGuessedPiecesAndLabelsThemAsTheyWere(t *testing.T) {
	model := open(t)
	rapid.Check(t, func(t *rapid.T) {
		sentences := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`[a-z]{1,5}|ɛ|\x{200b}`), 1, 30), 1, 12).Draw(t, "sentences")
		text, err := masked.Read(model, sentences)
		if err != nil {
			t.Fatal(err)
		}
		for _, window := range text.Windows {
			whole := slices.Clone(window.Pieces[0].Pieces)
			hidden := text.Hide(window, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
			restored, places := slices.Clone(hidden.Pieces[0].Pieces), hidden.Pieces[0].Firsts
			for i, place := range places {
				restored[place] = int32(hidden.Gold[0].Labels[i])
			}
			isInside := slices.Min(places) > 0 && int(slices.Max(places)) < len(whole)-1
			if !slices.Equal(restored, whole) || !slices.Equal(window.Pieces[0].Pieces, whole) || !isInside || math.Abs(float64(len(places))-float64(len(whole)-2)/4) > 0.75 {
				t.Fatalf("%v became %+v", whole, hidden)
			}
		}
	})
}

func TestAnEncoderWithNoOpinionGuessesAmongTheTextsPiecesAlone(t *testing.T) {
	var sentences [][]string
	for length := range 20 {
		sentences = append(sentences, strings.Fields(strings.Repeat("a ", length)+"b c"))
	}
	text, err := masked.Read(open(t), slices.Concat(sentences, sentences))
	if err != nil {
		t.Fatal(err)
	}
	clear(text.Network.Target.Weights[encoder.PieceTable].Floats())
	clear(text.Network.Target.Weights[encoder.PieceBias].Floats())
	grasp, err := text.Grasp(t.Context(), runtime.Options{}, graphs.FP32)
	const pieces = 6 // the three letters, the mask, and the two ends of a sentence
	if err != nil || math.Abs(grasp.Loss-math.Log(pieces)) > 1e-6 || grasp.Chance >= grasp.Loss || len(text.Windows) >= len(sentences) {
		t.Errorf("%+v from %d windows: %v", grasp, len(text.Windows), err)
	}
}
