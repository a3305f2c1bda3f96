package training

import (
	"context"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
)

// Work is what a course expects to do. A stage that ends by itself counts at half of its steps.
type Work struct {
	Runs, Steps int
	Learners    []LearnerWork
	// SourcesRead are the sentences that those run on.
	SourcesRead []corpus.Sentence
}

// LearnerWork is one model's part of it.
type LearnerWork struct {
	// Pieces are those of all its steps, and LargestBatch those of one.
	Steps, Pieces, LargestBatch int
	// Remembered are the pieces among them that need not pass through the frozen layers again.
	Remembered int
	// Reads and ReadsFast are the sentences that it runs on outside its steps, in float32 and in the precision of those.
	Reads, ReadsFast []corpus.Sentence
}

// Work plans each stage with its expected lesson. It runs no model.
func (c Course) Work(ctx context.Context) Work {
	w := Work{Runs: len(c.runs()), Learners: make([]LearnerWork, len(c.Recipe.Learners))}
	for number, stages := range c.runs() {
		stage, own := stages[0], &w.Learners[stages[0].Learner]
		expected, sourcesRead, learnerReads := c.lessons().Expect(stage.Text, len(w.Learners))
		sentences := c.sentences(stage, expected)
		run, _ := c.plan(ctx, number, stages, network.Network{Heads: task.HeadsFor(c.Task), Encoder: c.StartOf(stage.Learner).Encoder}, sentences) // only a source can fail
		steps := own.Add(run)
		w.Steps += steps
		if stage.Text.Use.IsTaught() {
			own.ReadsFast = append(own.ReadsFast, learnerReads...)
		} else {
			own.Reads = append(own.Reads, learnerReads...)
		}
		switch {
		case stage.Loss == nil:
		case stage.Loss.Teachers == nil || len(stage.Loss.Teachers.Sources) > 0:
			sourcesRead = slices.Concat(sentences, c.Data.Dev)
		}
		for i := 0; stage.Loss != nil && stage.Loss.Teachers != nil && i < len(stage.Loss.Teachers.Adapted); i++ {
			teacher := &w.Learners[stage.Loss.Teachers.Adapted[i]]
			teacher.ReadsFast = append(teacher.ReadsFast, expected...)
		}
		w.SourcesRead = append(w.SourcesRead, sourcesRead...)
	}
	_, scored := c.Data.Scored()
	scorings := min(max(c.Recipe.Learners[0].Settings.Epochs, 1), w.Steps/devInterval) + 1
	student := &w.Learners[0]
	student.Reads = append(student.Reads, slices.Repeat(c.Data.Dev, scorings)...)
	if c.Host.Precision == graphs.INT8 {
		student.ReadsFast = append(student.ReadsFast, scored...)
	} else {
		student.Reads = append(student.Reads, scored...)
	}
	return w
}

// Add returns the run's expected steps.
func (w *LearnerWork) Add(run Run) int {
	sizes, expected := network.Sizes(run.Examples), len(run.Steps)
	endsByItself, seen := run.Stages[0].Until != "", map[int]bool{}
	if endsByItself {
		expected = min(max(expected/2, run.Stages[0].Least), expected)
	}
	for number, step := range run.Steps {
		batch, remembered := 0, 0
		for _, example := range step.Examples {
			if batch += sizes[example]; seen[example] {
				remembered += sizes[example]
			}
			seen[example] = endsByItself
		}
		w.LargestBatch = max(w.LargestBatch, batch)
		if number < expected {
			w.Steps, w.Pieces, w.Remembered = w.Steps+1, w.Pieces+batch, w.Remembered+remembered
		}
	}
	return expected
}
