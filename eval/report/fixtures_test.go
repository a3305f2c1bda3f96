package report_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
)

type writer interface{ Write(io.Writer) error }

// tagged reads "word/gold/predicted" for each word, and for a parser "word/gold/predicted/gold head/predicted head".
func tagged(task corpus.Task, sentences ...string) report.Run {
	run := report.Run{Task: task, Method: "finetune", ScoredOn: "test", Target: &report.Model{}}
	for _, sentence := range sentences {
		var gold corpus.Sentence
		var predicted corpus.Prediction
		for _, word := range strings.Fields(sentence) {
			parts := strings.Split(word, "/")
			gold.Words, gold.Tags, predicted.Tags = append(gold.Words, parts[0]), append(gold.Tags, parts[1]), append(predicted.Tags, parts[2])
			if task == corpus.Dep {
				gold.Heads, predicted.Heads = append(gold.Heads, int(parts[3][0]-'0')), append(predicted.Heads, int(parts[4][0]-'0'))
			}
		}
		run.HeldOut, run.Target.Predictions = append(run.HeldOut, gold), append(run.Target.Predictions, predicted)
	}
	run.Target.Scores = scoresOf(run, run.Target.Predictions)
	return run
}

func scoresOf(run report.Run, predictions []corpus.Prediction) *eval.Scores {
	return new(eval.ScoreSentences(run.Task, run.HeldOut, predictions))
}

// invention is the shape of a made-up run.
type invention struct {
	task                   corpus.Task
	words, labels, sources []string
	lengths                []int
	steps                  int
}

func (in invention) run() report.Run {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	run := report.Run{Task: in.task, Method: "sub", ScoredOn: "test", KeptStep: in.steps, Facts: []report.Fact{{Name: in.labels[0], Value: in.words[0]}}}
	for _, length := range in.lengths {
		var sentence corpus.Sentence
		var trust []float32
		for word := range length {
			sentence.Words, sentence.Tags = append(sentence.Words, pick(in.words)), append(sentence.Tags, pick(in.labels))
			sentence.Heads = append(sentence.Heads, random.IntN(word+1))
			weights := slices.Repeat([]float32{0.5 / float32(max(len(in.sources), 1))}, len(in.sources))
			if len(weights) > 0 {
				weights[random.IntN(len(weights))] += 0.5
			}
			trust = append(trust, weights...)
		}
		if run.HeldOut = append(run.HeldOut, sentence); len(in.sources) > 0 {
			run.Trust = append(run.Trust, trust)
		}
	}
	model := func(name string, errors float64) *report.Model {
		m := &report.Model{Name: name}
		for _, gold := range run.HeldOut {
			predicted := corpus.Prediction{Tags: slices.Clone(gold.Tags), Heads: slices.Clone(gold.Heads)}
			for word := range gold.Words {
				if random.Float64() < errors {
					predicted.Tags[word], predicted.Heads[word] = pick(in.labels), random.IntN(len(gold.Words)+1)
				}
			}
			m.Predictions = append(m.Predictions, predicted)
		}
		m.Scores = scoresOf(run, m.Predictions)
		return m
	}
	run.Target, run.Aggregated = model("", 0.15), model("", 0.2)
	for _, name := range in.sources {
		source := model(name, 0.4)
		source.Weight = new(1 / float64(len(in.sources)))
		run.Sources = append(run.Sources, *source)
	}
	for step := 1; step <= in.steps; step++ {
		left, kind := math.Exp(-5*float64(step)/float64(in.steps)), &run.Loss.Unlabeled
		if step%3 == 0 {
			kind = &run.Loss.Labeled
		}
		*kind = append(*kind, report.Point{Step: step, Value: left * (1 + random.Float64())})
		if step%30 == 0 {
			run.Dev.Target = append(run.Dev.Target, report.Point{Step: step, Value: 80 - 40*left})
			run.Dev.Aggregated = append(run.Dev.Aggregated, report.Point{Step: step, Value: 78 - 5*left})
		}
	}
	return run
}

func numbered(format string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

// hugeRun has a 5,000-word sentence, 200 labels, 100,000 steps, and long names.
func hugeRun(task corpus.Task) report.Run {
	long := strings.Repeat("W", 300)
	return invention{task, numbered("%d"+long, 50), numbered("B-%d"+long, 200), numbered("%d"+long, 3), append(slices.Repeat([]int{60}, 20), 5000), 100_000}.run()
}

// runOf has text in every place that shows any.
func runOf(task corpus.Task, text string) report.Run {
	run := invention{task, []string{text}, []string{"B-" + text, text + "2"}, []string{text, text}, []int{6, 6}, 30}.run()
	run.Method, run.ScoredOn, run.Target.Name = text, text, text
	return evaluated(run)
}

// experimentOf has every part, and passes each of its texts through say.
func experimentOf(say func(string) string) report.Experiment {
	cells := func(means ...float64) (cells []report.Cell) {
		for _, mean := range means {
			cells = append(cells, report.Cell{Mean: mean, Deviation: 0.2 + (90-mean)/40, Runs: 5})
		}
		return cells
	}
	rows := []report.Row{
		{Names: []string{say("dt-gold")}, Oracle: true, Cells: []report.Cell{{Mean: 88, Runs: 1}, {}}},
		{Names: []string{say("finetune")}, Cells: []report.Cell{{Mean: 60, Deviation: 2, Runs: 4, Failed: 1}, {Failed: 5}}},
		{Names: []string{say("soft-avg")}, Cells: cells(77.1, 81.2)},
		{Names: []string{say("sub")}, Cells: cells(79.5, 81.6)},
	}
	rows[3].Cells[0].Mark, rows[3].Cells[1].Mark, rows[2].Cells[0].Mark = "significant", "highest", "beaten"
	sizes := report.SizePlot{Title: say("Labelled"), Axis: say("sentences"), Sizes: []string{say("10"), say("50"), say("200"), say("all")}, Series: []report.Series{
		{Name: say("sub"), Target: cells(74, 79.5, 81, 84), Aggregated: cells(76, 78.7, 79, 80)}, {Name: say("finetune"), Target: cells(45, 60, 76, 83)},
	}}
	facts := []report.Fact{{Name: say("encoder"), Value: say("tiny")}, {Name: say("seeds"), Value: say("1 to 5")}}
	curve := []report.Point{{Step: 30, Value: 50}, {Step: 60, Value: 72}, {Step: 90, Value: 78}}
	return report.Experiment{
		Title: say("A made-up experiment"), Measure: say("F1"), Facts: facts, Notes: []string{say("A note.")}, Sizes: []report.SizePlot{sizes, sizes},
		Tables: []report.Table{
			{Title: say("Methods"), Names: []string{say("method")}, Columns: []string{say("es"), say("nl")}, Rows: rows},
			{Title: say("Languages"), Columns: numbered("column %d", 7), Rows: []report.Row{{Cells: cells(71, 72, 73, 74, 75, 76, 74)}}},
		},
		Ablations: []report.Ablation{{Title: say("Ablation"), Variants: []report.Series{
			{Name: say("full model"), Target: cells(79.5), Aggregated: cells(78.7)},
			{Name: say("no source loss"), Target: cells(78.25), Aggregated: cells(79.2)},
			{Name: say("no consensus"), Target: []report.Cell{{Mean: 70, Runs: 1}}, Aggregated: []report.Cell{{}}},
		}}},
		Curves:  []report.Curves{{Title: say("Spanish"), Series: []report.Curve{{Name: say("sub"), Target: curve}}}},
		Weights: []report.Weights{{Title: say("Weights"), Sources: []string{say("en"), say("de")}, Rows: []report.WeightRow{{Name: say("es"), Weights: []float64{0.7, 0.3}}}}},
		Runs: []report.RunLink{
			{Name: say("sub, seed 1"), Path: say("runs/1/report.html"), Outcome: say("79.10 F1")},
			{Name: say("finetune, seed 2"), Outcome: say("the loss is not finite"), Failed: true},
		},
	}
}

func plainly(text string) string { return text }
