package training

import (
	"math/rand/v2"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
)

// splitWords returns sentences whose words have up to three pieces, the same with each piece as a word, and the pieces' tags.
func splitWords() (byWord, byPiece []network.Example, tags [][]string) {
	random := rand.New(rand.NewPCG(1, 1))
	kinds := []struct {
		label        int
		first, later string
	}{{0, "O", "O"}, {1, "B-PER", "I-PER"}, {3, "B-LOC", "I-LOC"}}
	for range 16 {
		words, pieces := subword.Window{Pieces: []int32{2}}, subword.Window{}
		var gold []int
		var wanted []string
		for range 6 {
			kind := random.IntN(len(kinds))
			words.Firsts, gold = append(words.Firsts, int32(len(words.Pieces))), append(gold, kinds[kind].label)
			id, tag := 10+kind, kinds[kind].first
			for range 1 + random.IntN(3) {
				pieces.Firsts = append(pieces.Firsts, int32(len(words.Pieces)))
				words.Pieces, wanted = append(words.Pieces, int32(id)), append(wanted, tag)
				id, tag = 20+kind, kinds[kind].later
			}
		}
		words.Pieces = append(words.Pieces, 3)
		pieces.Pieces = words.Pieces
		byWord = append(byWord, network.Example{Words: len(gold), Gold: []network.Gold{{Labels: gold}}, Pieces: subword.Sentence{words}})
		byPiece, tags = append(byPiece, network.Example{Words: len(wanted), Pieces: subword.Sentence{pieces}}), append(tags, wanted)
	}
	return byWord, byPiece, tags
}

func TestATaggerContinuesAWordsTagOnItsLaterPieces(t *testing.T) {
	labels := taskLabels[corpus.NER]
	byWord, byPiece, tags := splitWords()
	wrongPieces := func(continued []string) (wrong int) {
		n := testNetwork(corpus.NER, aggregation.Uniform)
		n.Sources = nil
		run := Run{
			Network: n, Examples: byWord, Continued: continued,
			Settings: settings.Steps{Epochs: 15, BatchSize: 4, LearningRate: 3e-3, HeadRate: 1e-2, Seed: 1},
		}
		run = planned(run)
		must(t, run.Train(t.Context()))
		predictor, err := n.Predictor(t.Context(), run.Runtime, task.NewDecoder(corpus.NER, labels, task.Argmax), network.Target)
		must(t, err)
		must(t, predictor.Predict(t.Context(), byPiece, func(i int, predicted network.Predicted) {
			for piece, tag := range predicted.Views[network.Target].Tags {
				if tag != tags[i][piece] {
					wrong++
				}
			}
		}))
		must(t, predictor.Close())
		return wrong
	}
	if taught, untaught := wrongPieces(labels), wrongPieces(nil); taught > 0 || untaught < 30 {
		t.Errorf("%d pieces are wrong with that loss, and %d without", taught, untaught)
	}
}
