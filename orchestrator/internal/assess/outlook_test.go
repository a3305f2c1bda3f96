package assess_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/assess"
)

// simulate draws sentences of 20 words, of which that share is hard. The model is right on half the hard words and on 98% of the others.
func simulate(random *rand.Rand, sentences int, hard float64) (gold []corpus.Sentence, said []corpus.Prediction) {
	for range sentences {
		var prediction corpus.Prediction
		for range 20 {
			confidence, tag := float32(0.98), "NOUN"
			if random.Float64() < hard {
				confidence = 0.5
			}
			if random.Float32() > confidence {
				tag = "VERB"
			}
			prediction.Tags, prediction.Confidences = append(prediction.Tags, tag), append(prediction.Confidences, confidence)
		}
		nouns := slices.Repeat([]string{"NOUN"}, 20)
		gold, said = append(gold, corpus.Sentence{Words: nouns, Tags: nouns}), append(said, prediction)
	}
	return gold, said
}

func TestTheIntervalHoldsTheTextsScoreEvenForHarderSentences(t *testing.T) {
	const truth, runs = 100 * (0.2*0.5 + 0.8*0.98), 60
	random := rand.New(rand.NewPCG(1, 1))
	for _, hard := range []float64{0.2, 0.5} {
		held, mean := 0, 0.0
		for range runs {
			e := assess.Evidence{Task: corpus.POS}
			e.Gold, e.Before = simulate(random, 50, hard)
			_, e.FoldsOnText = simulate(random, 300, 0.2)
			e.Folded = e.Before
			x := e.Estimate()
			mean += x.Score / runs
			if x.Low <= truth && truth <= x.High {
				held++
			}
		}
		if held < 0.8*runs || math.Abs(mean-truth) > 0.5 {
			t.Errorf("with %g hard words, %d of %d intervals hold %.1f, and the mean is %.1f", hard, held, runs, truth, mean)
		}
	}
}

func TestTheModelsConfidenceCountsUnlessTheFoldsContradictIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	e := assess.Evidence{Task: corpus.POS}
	e.Gold, e.Before = simulate(random, 15, 0.5)
	e.Folded = e.Before
	alone := e.Estimate() // about 77
	sureBy := func(confidence float32) assess.Expected {
		e.ModelOnText = []corpus.Prediction{{Tags: slices.Repeat([]string{"NOUN"}, 100), Confidences: slices.Repeat([]float32{confidence}, 100)}}
		return e.Estimate()
	}
	if x := sureBy(0.91); x.Score < alone.Score+1 || x.High-x.Low >= alone.High-alone.Low {
		t.Errorf("a model that is fairly sure changes %+v to %+v", alone, x)
	}
	if x := sureBy(0.999); math.Abs(x.Score-alone.Score) > 0.1 {
		t.Errorf("a model that is sure of everything changes %+v to %+v", alone, x)
	}
}

func TestAnotherTypeIsListedBeforeAFirmerDifferenceInExtent(t *testing.T) {
	e := assess.Evidence{
		Task: corpus.NER,
		Gold: []corpus.Sentence{{Words: strings.Fields("a b c d e f g h"), Tags: strings.Fields("B-LOC O B-ORG I-ORG O B-PER O B-PER")}},
		Folded: []corpus.Prediction{{
			Tags: strings.Fields("O O O B-LOC O O O B-LOC"), Confidences: []float32{0.9, 1, 0.5, 0.45, 1, 0.5, 1, 0.3},
		}},
	}
	if got, want := e.Suspects(), []assess.Suspect{{Start: 2, End: 4, Confidence: 0.5}, {End: 1, Confidence: 0.9}}; !slices.Equal(got, want) {
		t.Error(got)
	}
}
