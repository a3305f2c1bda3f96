package assess_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/assess"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

// learner tags words that are nouns. It is right on 98% of those that are not hard, and knows how sure it can be.
type learner struct {
	random *rand.Rand
	wrong  float32 // on a hard word
}

func (l learner) read(hard [][]bool) (said []corpus.Prediction) {
	for _, sentence := range hard {
		var prediction corpus.Prediction
		for _, isHard := range sentence {
			confidence, tag := float32(0.98), "NOUN"
			if isHard {
				confidence = 1 - l.wrong
			}
			if l.random.Float32() > confidence {
				tag = "VERB"
			}
			prediction.Tags, prediction.Confidences = append(prediction.Tags, tag), append(prediction.Confidences, confidence)
		}
		said = append(said, prediction)
	}
	return said
}

// simulate draws sentences of 20 words, of which that share is hard.
func simulate(random *rand.Rand, sentences int, share float64) (gold []corpus.Sentence, hard [][]bool) {
	for range sentences {
		nouns, isHard := slices.Repeat([]string{"NOUN"}, 20), make([]bool, 20)
		for word := range isHard {
			isHard[word] = random.Float64() < share
		}
		gold, hard = append(gold, corpus.Sentence{Words: nouns, Tags: nouns}), append(hard, isHard)
	}
	return gold, hard
}

func TestTheIntervalHoldsTheTextsScoreEvenForHarderSentences(t *testing.T) {
	const truth, runs = 100 * (0.2*0.5 + 0.8*0.98), 60
	random := rand.New(rand.NewPCG(1, 1))
	for _, share := range []float64{0.2, 0.5} {
		held, mean, model := 0, 0.0, learner{random, 0.5}
		for range runs {
			gold, hard := simulate(random, 50, share)
			_, text := simulate(random, 300, 0.2)
			x := assess.Evidence{Task: corpus.POS, Gold: gold, Folded: model.read(hard), OnText: [][]corpus.Prediction{model.read(text)}}.Estimate()
			mean += x.Score / runs
			if x.Low <= truth && truth <= x.High {
				held++
			}
		}
		if held < 0.8*runs || math.Abs(mean-truth) > 0.5 {
			t.Errorf("with %g hard words, %d of %d intervals hold %.1f, and the mean is %.1f", share, held, runs, truth, mean)
		}
	}
}

// The folds are as sure of the hard words as of the others. Only the sources doubt them, which is why they were chosen.
func TestTheSourcesDoubtUndoesAChoiceThatTheFoldsDoNotFeel(t *testing.T) {
	const truth, runs = 100 * (0.2*0.5 + 0.8*0.98), 60
	random := rand.New(rand.NewPCG(1, 1))
	held, mean, model := 0, 0.0, learner{random, 0.5}
	cocksure := func(hard [][]bool) []corpus.Prediction {
		said := model.read(hard)
		for i := range said {
			said[i].Confidences = slices.Repeat([]float32{0.99}, len(hard[i]))
		}
		return said
	}
	for range runs {
		gold, hard := simulate(random, 50, 0.5)
		_, text := simulate(random, 300, 0.2)
		e := assess.Evidence{Task: corpus.POS, Gold: gold, Before: model.read(hard), BeforeOnText: model.read(text)}
		e.Folded, e.OnText = cocksure(hard), [][]corpus.Prediction{cocksure(text)}
		x := e.Estimate()
		mean += x.Score / runs
		if x.Low <= truth && truth <= x.High {
			held++
		}
	}
	if held < 0.8*runs || math.Abs(mean-truth) > 0.5 {
		t.Errorf("%d of %d intervals hold %.1f, and the mean is %.1f", held, runs, truth, mean)
	}
}

func TestAnEstimateIsOrderedAndWithinBoundsWhateverTheFoldsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const words = 8
		tag := rapid.SampledFrom(strings.Fields("O B-PER I-PER B-LOC")[:rapid.IntRange(1, 4).Draw(t, "tags")])
		say := func(sentences int) (said []corpus.Prediction) {
			for range sentences {
				confidences := rapid.SliceOfN(rapid.Float32Range(0, 1), words, words).Draw(t, "confidences")
				said = append(said, corpus.Prediction{Tags: rapid.SliceOfN(tag, words, words).Draw(t, "said"), Confidences: confidences})
			}
			return said
		}
		text := rapid.IntRange(0, 12).Draw(t, "text")
		e := assess.Evidence{Task: corpus.NER, Before: say(6), Folded: say(6), BeforeOnText: say(text), OnText: [][]corpus.Prediction{say(text), say(text)}}
		for _, said := range say(6) {
			e.Gold = append(e.Gold, corpus.Sentence{Words: make([]string, words), Tags: said.Tags})
		}
		if x := e.Estimate(); !(0 <= x.Low && x.Low < x.Score && x.Score < x.High && x.High <= 100) || math.IsNaN(x.Gain) {
			t.Fatalf("%+v", x)
		}
	})
}

// A word's tag is the sign of a number of its own, which a model knows up to the mean of one error for each of its sentences.
func TestTheFoldsDisagreementTellsWhatTheirMissingSentencesAdd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const words, errorOfOne = 5000, 2.5
	numbers := func(deviation float64) []float64 {
		drawn := make([]float64, words)
		for word := range drawn {
			drawn[word] = deviation * random.NormFloat64()
		}
		return drawn
	}
	truths, tagOf := numbers(1), map[bool]string{true: "NOUN", false: "VERB"}
	draw := func(count int) (sentences []corpus.Sentence) {
		for range count {
			var s corpus.Sentence
			for range 20 {
				word := random.IntN(words)
				s.Words, s.Tags = append(s.Words, strconv.Itoa(word)), append(s.Tags, tagOf[truths[word] > 0])
			}
			sentences = append(sentences, s)
		}
		return sentences
	}
	tag := func(sentences []corpus.Sentence, first, second []float64) (said []corpus.Prediction) {
		for _, s := range sentences {
			prediction := corpus.Prediction{Confidences: slices.Repeat([]float32{0.9}, len(s.Words))}
			for _, written := range s.Words {
				word, _ := strconv.Atoi(written)
				prediction.Tags = append(prediction.Tags, tagOf[truths[word]+(first[word]+second[word])/2 > 0])
			}
			said = append(said, prediction)
		}
		return said
	}
	const runs = 40
	held, bias, ofFolds := 0, 0.0, 0.0
	for range runs {
		gold, text, test := draw(50), draw(128), draw(500)
		first, second := numbers(errorOfOne/math.Sqrt(25)), numbers(errorOfOne/math.Sqrt(25))
		e := assess.Evidence{Task: corpus.POS, Gold: gold, Folded: append(tag(gold[:25], second, second), tag(gold[25:], first, first)...)}
		e.OnText = [][]corpus.Prediction{tag(text, second, second), tag(text, first, first)}
		x, truth := e.Estimate(), eval.ScoreSentences(corpus.POS, test, tag(test, first, second)).Accuracy
		bias, ofFolds = bias+(x.Score-truth)/runs, ofFolds+(x.Score-x.LastGain-truth)/runs
		if x.Low <= truth && truth <= x.High {
			held++
		}
	}
	if held < 0.8*runs || math.Abs(bias) > math.Abs(ofFolds)/2 {
		t.Errorf("%d of %d intervals hold; the estimate is off by %.2f on average, and the folds' own score by %.2f", held, runs, bias, ofFolds)
	}
}

func TestAdviceNamesATypeThatWasNotLearntAndNeverDiscourages(t *testing.T) {
	gold := corpus.Sentence{Words: strings.Fields("a b c"), Tags: strings.Fields("B-PER O B-DATE")}
	said := corpus.Prediction{Tags: strings.Fields("B-PER O O"), Confidences: []float32{1, 1, 1}}
	e := assess.Evidence{Task: corpus.NER, Gold: slices.Repeat([]corpus.Sentence{gold}, 9), Folded: slices.Repeat([]corpus.Prediction{said}, 9), OnText: make([][]corpus.Prediction, 1)}
	advice := strings.Join(e.Estimate().Advice(), "\n")
	if !strings.Contains(advice, "DATE 0 (9 labelled), PER 100 (9 labelled)") || !strings.Contains(advice, "did not learn DATE.") || strings.Contains(advice, "More labelled") {
		t.Error(advice)
	}
}

func TestOnlyAnotherTypeOrAWordsUsualLabelMakesASuspect(t *testing.T) {
	e := assess.Evidence{
		Task: corpus.NER,
		Gold: []corpus.Sentence{{Words: strings.Fields("a b c d e f g g g g h h b b b"), Tags: strings.Fields("B-LOC O B-ORG I-ORG B-PER B-PER B-LOC B-LOC B-LOC O B-ORG B-ORG O O B-ORG")}},
		Folded: []corpus.Prediction{{
			Tags:        strings.Fields("O B-PER B-LOC I-LOC B-LOC B-PER B-LOC B-LOC B-LOC B-LOC B-LOC B-LOC O O O"),
			Confidences: []float32{1, 1, 0.85, 0.45, 0.7, 1, 1, 1, 1, 0.9, 1, 1, 1, 1, 1},
		}},
	}
	if got, want := e.Suspects(), []assess.Suspect{{Start: 9, End: 10, Confidence: 0.9}, {Start: 2, End: 4, Confidence: 0.85}}; !slices.Equal(got, want) {
		t.Error(got)
	}
}
