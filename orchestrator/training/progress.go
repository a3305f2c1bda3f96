package training

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/internal/lesson"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/store"
)

// History is what a course has done.
type History struct {
	Steps int `json:"steps"`
	// Kept is the learner that is the result, and KeptStep the step whose weights it has.
	Kept     int `json:"kept,omitempty"`
	KeptStep int `json:"kept_step"`
	// Lengths has the steps of each stage that ended by itself, by its index in the recipe.
	Lengths map[int]int   `json:"lengths,omitempty"`
	Contest *Contest      `json:"contest,omitempty"`
	Dev     []EpochScores `json:"dev,omitempty"`
	// Adapted is set if the result has what an encoder learnt from raw text.
	Adapted *store.Adapted `json:"adapted,omitempty"`
}

// EpochScores are the views' scores on the development set after an epoch, or at the end of a stage.
type EpochScores struct {
	Step  int `json:"step"`
	Epoch int `json:"epoch"`
	infer.Scores
}

// progress is all that changes while a course runs.
type progress struct {
	Course
	at      position
	history History
	// learners have no Target until a stage needs it.
	learners []network.Network
	folded   map[int]folded // by learner
	saved    int            // the steps in the state on disk
	savedAt  time.Time
}

// position is how far the course has come.
type position struct {
	Run int `json:"stage"`
	// StepsBefore counts the steps of the earlier runs, and Ended has each learner's last.
	StepsBefore int         `json:"steps_before"`
	Ended       map[int]int `json:"ended,omitempty"`
	lesson.Lesson
	watch
}

// Train runs the stages that the saved state lacks, and returns the model.
func (c Course) Train(ctx context.Context) (network.Network, History, error) {
	p := c.newProgress()
	err := p.run(ctx)
	if err != nil && p.saved > 0 {
		c.Host.Say("%s has the state after step %d, from which the next run goes on", filepath.Dir(c.StatePath), p.saved)
	}
	if err == nil {
		err = p.begin(p.history.Kept) // which is as it started, if no stage had anything to do
	}
	if err == nil && p.history.Kept == 0 && p.history.KeptStep < p.history.Steps {
		c.Host.Say("keeping the weights of step %d, the best on the development set", p.history.KeptStep)
	}
	return p.learners[p.history.Kept], p.history, err
}

func (c Course) newProgress() *progress {
	return &progress{Course: c, at: position{Ended: map[int]int{}}, learners: make([]network.Network, len(c.Recipe.Learners)), folded: map[int]folded{}, savedAt: time.Now()}
}

// advance goes on to the next run.
func (p *progress) advance() {
	p.at.Run, p.at.StepsBefore, p.at.watch = p.at.Run+1, p.history.Steps, watch{}
}

// begin gives a learner its first weights, unless it has some.
func (p *progress) begin(learner int) (err error) {
	if p.learners[learner].Target == nil {
		p.learners[learner], err = p.NewLearner(learner)
	}
	return err
}

func (p *progress) run(ctx context.Context) (err error) {
	state, knowsLesson, err := p.resume()
	if err != nil {
		return err
	}
	if state != nil {
		defer func(state *State) { err = errors.Join(err, state.Close()) }(state)
	}
	log, err := os.OpenFile(p.LogPath, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()

	for ; p.at.Run < len(p.runs()); state, knowsLesson = nil, false {
		if err := p.train(ctx, state, knowsLesson, json.NewEncoder(log)); err != nil {
			if ctx.Err() != nil && p.saved < p.at.StepsBefore { // it was stopped before this run's first step
				err = errors.Join(err, p.save(&State{Tensors: graphs.Tensors{}}))
			}
			return err
		}
		if stage := p.runs()[p.at.Run][0]; stage.Rivals != nil {
			if err := p.contest(context.WithoutCancel(ctx), stage); err != nil || p.history.Kept != stage.Learner {
				return err
			}
		}
		p.advance()
	}
	return nil
}

// train takes the steps of the present run that the state lacks.
func (p *progress) train(ctx context.Context, state *State, knowsLesson bool, log *json.Encoder) (err error) {
	stages := slices.Clone(p.runs()[p.at.Run])
	c, model, err := p.setUp(ctx, stages[0])
	if err == nil && !knowsLesson {
		p.at.Lesson, err = c.lessons().Find(ctx, stages[0], p.learners, model.Sources, p.at.Lesson)
	}
	if err != nil {
		return err
	}
	stages[0].Epochs = cmp.Or(p.at.Epochs, stages[0].Epochs)
	stage, ofLesson, unseen := stages[0], p.at.Sentences(p.Data.Unlabeled, stages[0].Learner), dataset.Pick(p.Data.Unlabeled, p.at.Unseen)
	sentences := c.sentences(stage, ofLesson)
	w := watcher{&p.at.watch, c.Inputs, stage, model, unseen}
	if stage.Until == recipe.Fits && state == nil && p.at.Ended[stage.Learner] > 0 {
		// Further steps could only wear away what an earlier stage taught beside these sentences.
		if score, err := w.fit(ctx); err != nil || score >= recipe.Fitted {
			return err
		}
	}
	run, err := c.plan(ctx, p.at.Run, stages, model, sentences)
	if err != nil {
		return err
	}
	p.Host.Say("training in %s (%s): %s steps, %d unlabelled sentences, learning rate %.3g, %d frozen layers",
		run.Precision, stage.Name, describeLength(run), len(ofLesson), run.Settings.LearningRate, run.Settings.FreezeLayers)
	if state == nil {
		p.history.Steps = p.at.StepsBefore + len(run.Steps)
		p.history.KeptStep = p.history.Steps
	} else {
		run.Resume, run.savedPieces = state, state.pieces(model.Encoder, sentences)
	}
	if stage.Until != "" {
		run.Length = func(done int, fetch func() error) (int, error) { return p.length(ctx, w, done, fetch) }
	}
	p.attend(ctx, &run, log)
	if err := run.Train(ctx); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // what is left takes seconds, and the steps are not saved until it is done
	switch {
	case stage.Fold.Of > 0:
		return p.readFold(ctx, stage, model)
	case stage.Text.Use.IsTaught():
		err = sayWeights(ctx, c.Inputs, model, unseen)
	}
	if stage.Until != "" {
		if p.history.Lengths == nil {
			p.history.Lengths = map[int]int{}
		}
		p.history.Lengths[len(slices.Concat(p.runs()[:p.at.Run]...))] = p.history.Steps - p.at.StepsBefore
	}
	p.at.Ended[stage.Learner] = p.history.Steps
	return err
}

// setUp returns the course as a stage sees it, with its own labelled sentences or teachers, and the network that it trains.
func (p *progress) setUp(ctx context.Context, stage recipe.Stage) (c Course, model network.Network, err error) {
	if err := p.begin(stage.Learner); err != nil {
		return c, model, err
	}
	c, model = p.Course, p.learners[stage.Learner]
	if stage.Fold.Of > 0 {
		rest, _ := dataset.Fold(p.Data.Labeled, stage.Fold.Number-1, stage.Fold.Of)
		c.Data.Labeled, model = dataset.Pick(p.Data.Labeled, rest), p.copyOf(stage.Learner, model)
	}
	if stage.Loss == nil {
		model.Sources = nil
	} else if stage.Loss.Teachers != nil {
		c.Inputs, model.Sources, err = p.teachers(ctx, *stage.Loss.Teachers, model)
	}
	if stage.Text.Use.IsTaught() && p.Taggers != nil {
		c.Taggers, model.Taggers = p.taggers(stage.Loss.Teachers, model)
	}
	return c, model, err
}

func describeLength(run Run) string {
	if run.Stages[0].Until != "" {
		return fmt.Sprint("at most ", len(run.Steps))
	}
	return fmt.Sprint(len(run.Steps))
}

// length also brings the history's steps down to an end that has been found.
func (p *progress) length(ctx context.Context, w watcher, done int, fetch func() error) (int, error) {
	length, err := w.check(ctx, done, fetch)
	if steps := p.at.StepsBefore + length; length > 0 && steps < p.history.Steps {
		p.history.Steps, p.history.KeptStep = steps, min(p.history.KeptStep, steps)
	}
	return length, err
}

// attend has a run log its steps, show its progress and save its state. The last one also watches any development set.
func (p *progress) attend(ctx context.Context, run *Run, log *json.Encoder) {
	epochsBefore, done := 0, 0
	for _, earlier := range p.runs()[:p.at.Run] {
		if earlier[0].Learner == run.Stages[0].Learner {
			epochsBefore += earlier[0].Epochs
		}
	}
	inWholeCourse := func(record Record) Record {
		record.Step, record.Epoch = record.Step+p.at.StepsBefore, record.Epoch+epochsBefore
		return record
	}
	if run.Resume != nil {
		done = run.Resume.Step
	}
	advance, total := p.Host.StageFrom("training", "steps", done, p.history.Steps-p.at.StepsBefore), p.history.Steps
	if p.StatePath != "" {
		run.Save, run.SaveEvery, run.savedAt = p.save, p.SaveEvery, p.savedAt
	}
	run.AfterStep = func(record Record) error {
		if total != p.history.Steps {
			advance, total = p.Host.StageFrom("training", "steps", record.Step-1, p.history.Steps-p.at.StepsBefore), p.history.Steps
		}
		advance(1)
		return log.Encode(inWholeCourse(record))
	}
	if model := run.Network; p.at.Run == len(p.runs())-1 && len(p.Data.Dev) > 0 {
		if loss := run.Stages[0].Loss; loss != nil && loss.Teachers != nil {
			model.Sources = nil
		}
		run.AfterEpoch = func(record Record, fetch func() error) (bool, error) {
			return p.scoreEpoch(ctx, model, inWholeCourse(record), fetch)
		}
	}
}

// devInterval is the fewest steps between two scorings of the development set. An epoch
// of fifty sentences is over in four steps, and scoring each would take longer than training.
const devInterval = 30

// scoreEpoch reports whether the target view does at least as well on the development set as at any time before.
func (p *progress) scoreEpoch(ctx context.Context, model network.Network, record Record, fetch func() error) (bool, error) {
	scoredAt, best := 0, 0.0
	for _, earlier := range p.history.Dev {
		scoredAt, best = earlier.Step, max(best, earlier.Target.Headline())
	}
	due := record.Step >= scoredAt+devInterval || record.Step == p.history.Steps && record.Step > scoredAt
	if !due {
		return false, nil
	}
	if err := fetch(); err != nil {
		return false, err
	}
	read, err := p.Read(ctx, model, p.Data.Dev, "")
	if err != nil {
		return false, err
	}
	scores := read.Scores(p.Task, p.Data.Dev)
	p.history.Dev = append(p.history.Dev, EpochScores{record.Step, record.Epoch, scores})
	p.Host.Say("step %d: %.2f %s on the development set", record.Step, scores.Target.Headline(), eval.Measure(scores.Target.Task))
	if scores.Target.Headline() < best {
		return false, nil
	}
	p.history.KeptStep = record.Step
	return true, nil
}
