package selection

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/x448/float16"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// doubtfulWords are as many as the table has, and batchWords are compared with them at a time.
const doubtfulWords, batchWords = 4096, 512

// NewTable compares every word with some doubtful ones. A sentence covers such a word by the
// fourth power of the best cosine between their centred states.
func NewTable(ctx context.Context, task corpus.Task, sentences []Sentence, precision graphs.Precision, options runtime.Options) (t Table, err error) {
	width := len(sentences[0].States) / len(sentences[0].Doubts)
	var all []word
	for _, s := range sentences {
		t.words = append(t.words, len(s.Doubts))
		for i, doubt := range s.Doubts {
			all = append(all, word{doubt, s.States[i*width:][:width]})
		}
	}
	centre := meanState(all)
	doubtful := mostDoubtful(all)
	if task == corpus.Dep {
		doubtful = drawnByDoubt(all)
	}
	for _, w := range doubtful {
		t.doubts = append(t.doubts, w.doubt)
	}

	states := graphs.Input("states", graphs.Float32, graphs.Free("words"), graphs.Fixed(width))
	cosines := states.FrozenLinear(precision, graphs.Parameter("doubtful", directions(doubtful, centre)), graphs.Parameter("zeros", graphs.Zeros(len(doubtful))))
	session, err := runtime.Open(ctx, options.Target().Compile(graphs.Output{Name: "cosines", Value: cosines}), options)
	if err != nil {
		return Table{}, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	best, left := make([]float32, len(doubtful)), t.words[0]
	for batch := range slices.Chunk(all, batchWords) {
		outputs, err := session.Run(graphs.Tensors{"states": directions(batch, centre)})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Table{}, err
		}
		for row := range slices.Chunk(outputs["cosines"].Floats(), len(doubtful)) {
			for i, cosine := range row {
				if cosine > best[i] {
					best[i] = cosine
				}
			}
			left--
			if left == 0 {
				t.covers = append(t.covers, fourthPowers(best))
				left = t.words[min(len(t.covers), len(t.words)-1)]
				clear(best)
			}
		}
	}
	return t, nil
}

type word struct {
	doubt float32
	state []float16.Float16
}

func mostDoubtful(words []word) []word {
	sorted := slices.SortedStableFunc(slices.Values(words), func(a, b word) int { return cmp.Compare(b.doubt, a.doubt) })
	return sorted[:min(doubtfulWords, len(sorted))]
}

// drawnByDoubt takes words at even steps of the doubt's running sum, each with the number of steps that it spans.
// A parser doubts most words, and the most doubtful of them are oddities.
func drawnByDoubt(words []word) (drawn []word) {
	var total, running float64
	for _, w := range words {
		total += float64(w.doubt)
	}
	for _, w := range words {
		running += float64(w.doubt) * doubtfulWords / total
		if steps := math.Floor(running); steps >= 1 {
			drawn, running = append(drawn, word{float32(steps), w.state}), running-steps
		}
	}
	if drawn == nil { // there is no doubt at all
		return words[:1]
	}
	return drawn
}

// meanState takes a spread of the words, which is as good as all.
func meanState(words []word) []float32 {
	mean, step := make([]float32, len(words[0].state)), 1+len(words)/doubtfulWords
	for at := 0; at < len(words); at += step {
		for i, element := range words[at].state {
			mean[i] += (element.Float32() - mean[i]) / float32(1+at/step)
		}
	}
	return mean
}

// directions returns the words' states about the centre, at length one.
func directions(words []word, centre []float32) graphs.Tensor {
	rows := graphs.Zeros(len(words), len(centre))
	for at, w := range words {
		row := blas32.Vector{N: len(centre), Inc: 1, Data: rows.Floats()[at*len(centre):][:len(centre)]}
		for i, element := range w.state {
			row.Data[i] = element.Float32() - centre[i]
		}
		blas32.Scal(1/float32(math.Sqrt(blas32.DDot(row, row)+1e-12)), row)
	}
	return rows
}

func fourthPowers(cosines []float32) []uint8 {
	powers := make([]uint8, len(cosines))
	for i, cosine := range cosines {
		powers[i] = uint8(min(cosine*cosine*cosine*cosine, 1)*255 + 0.5)
	}
	return powers
}
