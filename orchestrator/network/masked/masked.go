// Package masked hides pieces of a text for an encoder to guess. That shows how well it knows the language, and teaches it.
package masked

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

const (
	// One piece in hiddenShare is guessed. Of those, one in decoyShare stays and one becomes another piece, as in BERT.
	hiddenShare, decoyShare = 4, 10
	// heldOutPieces are kept from training, or half of a text that is shorter than twice that.
	heldOutPieces = 2048
	// maskRow is the mask's row in the table of a text.
	maskRow = 0
)

// Text is a text with an encoder whose vocabulary has been cut down to its pieces. The softmax is over
// those alone, and no other piece's row is ever changed.
type Text struct {
	Network network.Network
	// Windows are for training. Each has its pieces as rows of the network's table, and counts as its words those that Hide hides.
	Windows []network.Example

	heldOut     []network.Example
	counts      []float64 // of each row in the Windows
	whole       graphs.Tensors
	table, bias encoder.UsedRows
}

// Read loads the model's weights. Copies of a sentence count once, so that none is both held out and trained on.
func Read(model *checkpoint.Checkpoint, sentences [][]string) (*Text, error) {
	whole, err := model.MaskedWeights()
	if err != nil {
		return nil, err
	}
	mask, _ := model.Tokenizer.Mask() // the head has been checked
	windows := differentWindows(model, sentences)
	used := []subword.Sentence{{{Pieces: []int32{mask}}}, windows}
	table, tableErr := encoder.NewUsedRows(whole[encoder.PieceTable], used)
	bias, biasErr := encoder.NewUsedRows(graphs.NewTensor(whole[encoder.PieceBias].Floats(), model.Config.Vocabulary, 1), used)
	if err := errors.Join(tableErr, biasErr); err != nil {
		return nil, err
	}
	t := &Text{whole: whole, table: table, bias: bias}

	target := encoder.Encoder{Config: model.Config, Weights: maps.Clone(whole)}
	target.Weights[encoder.PieceTable], target.Weights[encoder.PieceBias] = t.table.Table, graphs.Vector(t.bias.Table.Floats()...)
	target.Config.Vocabulary = t.table.Table.Dims[0]
	target.Config.HiddenDropout, target.Config.AttentionDropout, target.Config.ClassifierDropout = 0, 0, nil // the masks are noise enough
	t.Network = network.Network{Heads: task.Heads{task.MaskedWords}, Encoder: model, Target: target.Tied()}
	t.divide(windows)
	return t, nil
}

// differentWindows returns them in an order that does not depend on that of the sentences.
func differentWindows(model *checkpoint.Checkpoint, sentences [][]string) (windows subword.Sentence) {
	for _, words := range sentences {
		windows = append(windows, model.Encode(words)...)
	}
	slices.SortFunc(windows, func(a, b subword.Window) int { return slices.Compare(a.Pieces, b.Pieces) })
	windows = slices.CompactFunc(windows, func(a, b subword.Window) bool { return slices.Equal(a.Pieces, b.Pieces) })
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(windows), func(a, b int) { windows[a], windows[b] = windows[b], windows[a] })
	return windows
}

func (t *Text) divide(windows subword.Sentence) {
	random, wanted := rand.New(rand.NewPCG(1, 2)), min(heldOutPieces, windows.Pieces()/2)
	t.counts = make([]float64, t.Network.Target.Config.Vocabulary)
	for _, window := range windows {
		rows := t.table.Rows(window.Pieces)
		own := rows[1 : len(rows)-1]
		example := network.Example{Words: max((len(own)+hiddenShare/2)/hiddenShare, 1), Pieces: subword.Sentence{{Pieces: rows}}}
		if wanted > 0 {
			t.heldOut, wanted = append(t.heldOut, t.Hide(example, random)), wanted-len(rows)
			continue
		}
		t.Windows = append(t.Windows, example)
		for _, row := range own {
			t.counts[row]++
		}
	}
}

// Hide returns a window whose words are some of its pieces, drawn at random, with what they were as their labels.
func (t *Text) Hide(window network.Example, random *rand.Rand) network.Example {
	hidden, gold := subword.Window{Pieces: slices.Clone(window.Pieces[0].Pieces)}, network.Gold{}
	for _, place := range random.Perm(len(hidden.Pieces) - 2)[:window.Words] {
		piece := &hidden.Pieces[1+place]
		hidden.Firsts, gold.Labels = append(hidden.Firsts, int32(1+place)), append(gold.Labels, int(*piece))
		switch random.IntN(decoyShare) {
		case 0:
		case 1:
			*piece = int32(random.IntN(len(t.counts)))
		default:
			*piece = maskRow
		}
	}
	return network.Example{Words: window.Words, Pieces: subword.Sentence{hidden}, Gold: []network.Gold{gold}}
}

// Grasp is how well the hidden pieces of held-out sentences are guessed, in nats a piece.
type Grasp struct {
	// Loss is the encoder's, and Chance that of guessing by how often each piece occurs in the rest of the text.
	Loss   float64 `json:"loss"`
	Chance float64 `json:"chance"`
}

// Unexplained is near 0 for an encoder that knows the language, and near 1 for one that knows no more than the pieces' frequencies.
func (g Grasp) Unexplained() float64 { return g.Loss / g.Chance }

// Grasp tries the network's present weights.
func (t *Text) Grasp(ctx context.Context, options runtime.Options, precision graphs.Precision) (Grasp, error) {
	frozen, err := t.Network.TargetIn(precision).Freeze(ctx, options, network.Logits)
	if err != nil {
		return Grasp{}, err
	}
	const unseen = 0.5 // the count that every piece has in addition
	var sum Grasp
	hidden, total, logits := 0.0, floats.Sum(t.counts)+unseen*float64(len(t.counts)), make([]float64, len(t.counts))
	err = frozen.Read(ctx, t.heldOut, func(i int, reading network.Reading) error {
		for word, row := range t.heldOut[i].Gold[0].Labels {
			for column := range logits {
				logits[column] = float64(reading[network.Logits][word*len(logits)+column])
			}
			sum.Loss += floats.LogSumExp(logits) - logits[row]
			sum.Chance -= math.Log((t.counts[row] + unseen) / total)
			hidden++
		}
		return nil
	})
	return Grasp{sum.Loss / hidden, sum.Chance / hidden}, errors.Join(err, frozen.Close())
}
