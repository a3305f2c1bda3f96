package training

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/internal/lesson"
	"github.com/polyview/polyview/orchestrator/network"
)

// History is what a course has done.
type History struct {
	Steps int `json:"steps"`
	// KeptStep is the step whose weights the model has.
	KeptStep int           `json:"kept_step"`
	Dev      []EpochScores `json:"dev,omitempty"`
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
	at       position
	history  History
	learners []network.Network
	view     *aggregation.View
	saved    int // the steps in the state on disk
}

// position is how far the course has come.
type position struct {
	Run int `json:"stage"`
	// StepsBefore counts the steps of the earlier runs.
	StepsBefore int `json:"steps_before"`
	lesson.Lesson
}

// Train runs the stages that the saved state lacks, and returns the last one's network.
func (c Course) Train(ctx context.Context) (network.Network, History, error) {
	p := &progress{Course: c, view: c.NewView()}
	for learner := range c.Recipe.Learners() {
		started, err := c.Start.Network(c.Task, c.Labels, c.Recipe.Settings.Seed+uint64(learner))
		if err != nil {
			return network.Network{}, History{}, err
		}
		p.learners = append(p.learners, started)
	}
	if err := p.run(ctx); err != nil {
		if p.saved > 0 {
			c.Host.Say("%s has the state after step %d, from which the next run goes on", filepath.Dir(c.StatePath), p.saved)
		}
		return network.Network{}, History{}, err
	}
	if p.history.KeptStep < p.history.Steps {
		c.Host.Say("keeping the weights of step %d, the best on the development set", p.history.KeptStep)
	}
	return p.network(), p.history, nil
}

func (p *progress) network() network.Network {
	n := p.learners[p.runs()[p.at.Run][0].Learner]
	n.Sources = p.view
	return n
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

	for {
		if !knowsLesson {
			p.at.Lesson, err = p.lessons().Find(ctx, p.runs()[p.at.Run][0], p.learners, p.view, p.at.Lesson)
			if err != nil {
				return err
			}
		}
		if err := p.train(ctx, state, json.NewEncoder(log)); err != nil || p.isLast() {
			return err
		}
		p.at.Run, p.at.StepsBefore = p.at.Run+1, p.history.Steps
		state, knowsLesson = nil, false
	}
}

func (p *progress) isLast() bool { return p.at.Run == len(p.runs())-1 }

// train takes the steps of the present run that the state lacks.
func (p *progress) train(ctx context.Context, state *State, log *json.Encoder) error {
	stages := p.runs()[p.at.Run]
	ofLesson := p.at.Sentences(p.Data.Unlabeled, stages[0].Learner)
	sentences := p.sentences(stages[0], ofLesson)
	run, err := p.plan(ctx, p.at.Run, stages, p.network(), sentences)
	if err != nil {
		return err
	}
	run.Resume, run.Save, run.SaveEvery, run.SaveAtEnd = state, p.save, p.SaveEvery, !p.isLast()
	done := 0
	if state != nil {
		done, run.savedPieces = state.Step, state.pieces(run.Network.Encoder, sentences)
	} else {
		p.history.Steps = p.at.StepsBefore + len(run.Steps)
		p.history.KeptStep = p.history.Steps
	}
	p.Host.Say("training in %s (%s): %d steps, %d unlabelled sentences, learning rate %.3g, %d frozen layers",
		run.Precision, stages[0].Name, len(run.Steps), len(ofLesson), run.Settings.LearningRate, run.Settings.FreezeLayers)

	epochsBefore := 0
	for _, earlier := range p.runs()[:p.at.Run] {
		if earlier[0].Learner == stages[0].Learner {
			epochsBefore += earlier[0].Epochs
		}
	}
	inWholeCourse := func(record Record) Record {
		record.Step, record.Epoch = record.Step+p.at.StepsBefore, record.Epoch+epochsBefore
		return record
	}
	advance := p.Host.StageFrom("training", "steps", done, len(run.Steps))
	run.AfterStep = func(record Record) error {
		advance(1)
		return log.Encode(inWholeCourse(record))
	}
	if p.isLast() && len(p.Data.Dev) > 0 {
		run.AfterEpoch = func(record Record, fetch func() error) (bool, error) {
			return p.scoreEpoch(ctx, inWholeCourse(record), fetch)
		}
	}
	return run.Train(ctx)
}

// devInterval is the fewest steps between two scorings of the development set. An epoch
// of fifty sentences is over in four steps, and scoring each would take longer than training.
const devInterval = 30

// scoreEpoch reports whether the target view does at least as well on the development set as at any time before.
func (p *progress) scoreEpoch(ctx context.Context, record Record, fetch func() error) (bool, error) {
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
	read, err := p.Read(ctx, p.network(), p.Data.Dev, "")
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
