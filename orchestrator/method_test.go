package orchestrator_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

// rightOnHalf tags its own half of the words rightly, and each of the others wrongly.
func rightOnHalf(half int) tagging {
	return func(word int) string {
		if word/20 == half {
			return partOfSpeech(word)
		}
		return partOfSpeech(word + 1)
	}
}

func TestSubPicksTheRightSourcePerWordAndLangCannot(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(32, rightOnHalf(0)), w.source(16, rightOnHalf(1)))
	job.MultiView.RefineSteps = 0

	sub, model := w.run(job)
	for _, source := range sub.Sources {
		if accuracy := source.Scores.Accuracy; math.Abs(accuracy-50) > 10 {
			t.Fatalf("a source alone has accuracy %.1f, not about half", accuracy)
		}
	}
	if sub.Aggregated.Accuracy < 98 || sub.Target.Accuracy < 98 {
		t.Error("sub did not learn which source to trust")
	}
	// The aggregated view is a mixture, so the right tag's probability is at most the right source's weight.
	prediction := w.tag(model, orchestrator.ModelOptions{View: orchestrator.SourcesView}, vocabulary[15:25])[0]
	for i, tag := range prediction.Tags {
		if tag != partOfSpeech(15+i) || prediction.Confidences[i] < 0.8 {
			t.Errorf("word %d: %s with probability %.2f", 15+i, tag, prediction.Confidences[i])
		}
	}

	job.Method = orchestrator.Lang
	if lang, _ := w.run(job); lang.Aggregated.Accuracy > 70 {
		t.Error("lang has one weight for all words, yet its aggregated view did well")
	}
}

func TestASourceWithARandomHeadDoesNotTakeOver(t *testing.T) {
	w := newWorld(t, corpus.NER)
	random := w.model(32, []string{"O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-DATE", "I-DATE"})
	job := w.transfer(entity, random, w.source(32, entity), w.source(16, entity), w.source(24, entity))
	job.Start, job.MultiView.RefineSteps = settings.StartEncoder, 0 // refining could hide the harm
	for _, method := range []orchestrator.Method{orchestrator.Sub, orchestrator.Sent, orchestrator.Lang} {
		job.Method = method
		result, _ := w.run(job)
		if result.Sources[0].Scores.F1 > 50 || result.Target.F1 < 98 || result.Aggregated.F1 < 98 {
			t.Errorf("%s: the random source did harm", method)
		}
		if weight := *result.Sources[0].Weight; weight > 0.05 {
			t.Errorf("%s: the random source has weight %.2f", method, weight)
		}
	}
}

func TestATypeThatNoSourceKnowsIsLearnt(t *testing.T) {
	w := newWorld(t, corpus.NER)
	result, _ := w.run(w.transfer(entity, w.source(32, withoutDates), w.source(16, withoutDates)))
	if f1 := result.Target.Types["DATE"].F1; f1 < 95 || result.Sources[0].Scores.Types["DATE"].Predicted > 0 {
		t.Errorf("DATE has F1 %.1f", f1)
	}
}

func TestRefiningUnlearnsAMistakeThatEverySourceMakes(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(32, rightOnHalf(0)))
	job.MultiView.Mu = 0.1
	refined, _ := w.run(job)
	job.MultiView.RefineSteps = 0
	if plain, _ := w.run(job); plain.Target.Accuracy > 70 || refined.Target.Accuracy < 95 {
		t.Errorf("accuracy %.1f with refining and %.1f without", refined.Target.Accuracy, plain.Target.Accuracy)
	}
}

func TestBaselinesAndZeroShot(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(32, partOfSpeech), w.source(16, partOfSpeech), w.source(16, rightOnHalf(0)))
	zeroShot := job
	zeroShot.Labeled = nil
	jobs := []orchestrator.Transfer{zeroShot}
	for _, job.Method = range []orchestrator.Method{orchestrator.SoftAvg, orchestrator.DirectMean, orchestrator.FinetuneOnly} {
		jobs = append(jobs, job)
	}
	for _, job := range jobs {
		result, model := w.run(job)
		if (result.Target == nil) != (job.Method == orchestrator.DirectMean) || (result.Aggregated == nil) != (job.Method == orchestrator.FinetuneOnly) {
			t.Errorf("%s has the wrong views", job.Method)
		}
		if weight := result.Sources[2].Weight; weight != nil && math.Abs(*weight-1.0/3) > 1e-6 {
			t.Errorf("%s: weight %g", job.Method, *weight)
		}
		scores, err := orchestrator.Evaluate{Task: corpus.POS, Gold: job.Test, Model: model}.Run(t.Context())
		if err != nil || scores.Accuracy < 98 {
			t.Errorf("%s: the stored model has accuracy %.1f, error %v", job.Method, scores.Accuracy, err)
		}
	}
}

func TestSourcesWithOtherTokenizersAndWidthsTeachTogether(t *testing.T) {
	w := newWorld(t, corpus.POS)
	// This source reads w17 as the pieces w1 and ##7, and so sees twice as many as the target does.
	pieces := slices.Clone(vocabulary[:10])
	for digit := range 10 {
		pieces = append(pieces, fmt.Sprint("##", digit))
	}
	byFirstDigit := func(word int) string { return partOfSpeech(int(vocabulary[word][1])) }
	splitter := w.finetune(w.corpus(160, byFirstDigit))
	splitter.Encoder = w.path()
	w.check(checkpointtest.Model{Hidden: 48, Words: pieces}.Write(splitter.Encoder))
	_, err := splitter.Run(t.Context())
	w.check(err)

	job := w.transfer(byFirstDigit, splitter.Out, w.source(16, byFirstDigit))
	job.Labeled = nil
	if result, _ := w.run(job); min(result.Sources[0].Scores.Accuracy, result.Sources[1].Scores.Accuracy, result.Target.Accuracy) < 99 {
		t.Error("a source's labels don't reach the right words")
	}
}
