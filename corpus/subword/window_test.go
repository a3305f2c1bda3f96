package subword

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const testStart, testEnd = -1, -2

// drawSentence numbers its pieces from zero, so that a piece tells its own place.
func drawSentence(t *rapid.T, positions int) (sentence Sentence, firsts []int, total int) {
	var pieces []int32
	for _, length := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 3), rapid.IntRange(1, 90)), 1, 60).Draw(t, "lengths") {
		firsts = append(firsts, len(pieces))
		for range length {
			pieces = append(pieces, int32(len(pieces)))
		}
	}
	return windows(pieces, firsts, positions, testStart, testEnd), firsts, len(pieces)
}

func TestWindowsHoldEveryWordOnceWithContext(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		positions := rapid.IntRange(3, 70).Draw(t, "positions")
		sentence, firsts, total := drawSentence(t, positions)
		var found []int
		for _, window := range sentence {
			last := len(window.Pieces) - 1
			if len(window.Pieces) > positions || window.Pieces[0] != testStart || window.Pieces[last] != testEnd || len(window.Firsts) == 0 {
				t.Fatalf("window %v", window)
			}
			for _, at := range window.Firsts {
				piece, context := int(window.Pieces[at]), (positions-2)/8
				if int(at)-1 < min(context, piece) || last-1-int(at) < min(context, total-1-piece) {
					t.Fatalf("piece %d lacks context in %v", piece, window)
				}
				found = append(found, piece)
			}
		}
		if !slices.Equal(found, firsts) || total <= positions-2 && len(sentence) != 1 {
			t.Fatalf("%d windows read %v, want %v", len(sentence), found, firsts)
		}
	})
}

func TestTheGridKeepsWindowsApartWithLittlePadding(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		var sentences []Sentence
		for range rapid.IntRange(1, 8).Draw(t, "sentences") {
			sentence, _, _ := drawSentence(t, 64)
			sentences = append(sentences, sentence)
		}
		batch := NewBatch(sentences)
		grid, seen := batch.Grid, map[int64]bool{0: true}
		for piece, slot := range grid.Slots {
			window := grid.Windows[slot]
			if batch.Positions[piece] == 0 {
				if seen[window] {
					t.Fatalf("piece %d opens window %d again", piece, window)
				}
				seen[window] = true
			} else if before := grid.Slots[piece-1]; window != grid.Windows[before] || slot != before+1 || slot%int64(grid.Length) == 0 {
				t.Fatalf("piece %d leaves its window or row", piece)
			}
		}
		filled := len(slices.DeleteFunc(slices.Clone(grid.Windows), func(window int64) bool { return window == 0 }))
		if filled != len(batch.IDs) || (grid.Rows-1)*grid.Length >= 2*filled {
			t.Fatalf("%d pieces fill %d of %d × %d slots", len(batch.IDs), filled, grid.Rows, grid.Length)
		}
	})
}

func TestSplitRespectsBothLimits(t *testing.T) {
	got := Split([]int{0, 1, 2, 3, 4, 5, 6}, []int{3, 3, 3, 50, 6, 5, 4}, 2, 10)
	if want := [][]int{{0, 1}, {2}, {3}, {4}, {5, 6}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDecomposedWordsAreReadAsComposed(t *testing.T) {
	tokenizer := modelFolder{"vocab.txt": "[CLS]\n[SEP]\n[UNK]\ncaf\u00e9\n", settingsFile: step{"do_lower_case": false}}.load(t)
	decomposed := []string{"cafe\u0301"}
	if pieces := tokenizer.Encode(decomposed, 10)[0].Pieces; !slices.Equal(pieces, []int32{0, 3, 1}) {
		t.Errorf("got the pieces %v", pieces)
	}
	if share := tokenizer.UnknownShare([][]string{decomposed}); share != 0 {
		t.Errorf("%v of the words are unknown", share)
	}
}

// The example is that of PackedMultiHeadAttention in ONNX Runtime's list of operators.
func TestPackedBatchesAreAsTheRuntimeDescribesThem(t *testing.T) {
	window := func(length int) Window { return Window{Pieces: make([]int32, length)} }
	slots, starts := NewBatch([]Sentence{{window(1)}, {window(2), window(4)}}).Packed()
	if !slices.Equal(slots, []int32{0, 4, 5, 8, 9, 10, 11, 1, 2, 3, 6, 7}) || !slices.Equal(starts, []int32{0, 1, 3, 7}) {
		t.Errorf("slots %v, starts %v", slots, starts)
	}
}

func TestLaterPiecesLeaveOutTheEndTokenAndAWindowsContext(t *testing.T) {
	whole := Sentence{{Pieces: make([]int32, 7), Firsts: []int32{1, 3, 4}}}
	cut := Sentence{{Pieces: make([]int32, 7), Firsts: []int32{1, 3}}, {Pieces: make([]int32, 6), Firsts: []int32{3}}}
	want := [][]int64{{2}, nil, {5}, {9}, nil, {18}}
	if got := LaterPieces([]Sentence{whole, cut}); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v", got)
	}
}
