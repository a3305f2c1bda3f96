package training

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
)

// Course is a method's stages, and all that they share.
type Course struct {
	Stages []Stage
	// Template has the settings of each stage's run, and the head of its network.
	Template Run
	Host     host.Host
	Encoder  *checkpoint.Checkpoint
	Labels   []string
	dataset.Sentences

	// SoftLabels returns the sources', by sentence.
	SoftLabels func(ctx context.Context, sentences []corpus.Sentence) ([][]aggregation.SoftLabels, error)
	// Score scores each view of a network.
	Score func(ctx context.Context, n network.Network, sentences []corpus.Sentence) (Scores, error)

	LogPath, StatePath string
}

// History is what a course has done.
type History struct {
	Steps int `json:"steps"`
	// KeptStep is the step whose weights the model has.
	KeptStep int           `json:"kept_step"`
	Dev      []EpochScores `json:"dev,omitempty"`
}

// Scores has nil for a view that the network lacks.
type Scores struct {
	Aggregated *eval.Scores `json:"aggregated,omitempty"`
	Target     *eval.Scores `json:"target,omitempty"`
}

// EpochScores are the views' scores on the development set after an epoch, or after the refining steps.
type EpochScores struct {
	Step  int `json:"step"`
	Epoch int `json:"epoch"`
	Scores
}

// progress is all that changes while a course runs.
type progress struct {
	Course
	at       position
	history  History
	learners []*encoder.Encoder
	saved    int // the steps in the state on disk
}

// position is how far the stages have come.
type position struct {
	Stage int `json:"stage"`
	// StepsBefore counts the steps of the earlier stages.
	StepsBefore int `json:"steps_before"`
	Lesson
}

// Train runs the stages that the saved state lacks, and returns the last one's network.
func (c Course) Train(ctx context.Context) (network.Network, History, error) {
	p := &progress{Course: c}
	for _, stage := range c.Stages {
		if stage.Start == nil {
			continue
		}
		weights, err := stage.Start()
		if err != nil {
			return network.Network{}, History{}, err
		}
		p.learners = append(p.learners, &encoder.Encoder{Config: c.Encoder.Config, Weights: weights})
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
	stage := p.Stages[p.at.Stage]
	return network.Network{Head: p.Template.Network.Head, Target: p.learners[stage.Learner], Sources: stage.Sources}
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
		if choose := p.Stages[p.at.Stage].Choose; choose != nil && !knowsLesson {
			p.at.Lesson, err = choose(ctx, p.learners)
			if err != nil {
				return err
			}
		}
		if err := p.trainStage(ctx, state, json.NewEncoder(log)); err != nil || p.isLast() {
			return err
		}
		p.at.Stage, p.at.StepsBefore = p.at.Stage+1, p.history.Steps
		state, knowsLesson = nil, false
	}
}

func (p *progress) isLast() bool { return p.at.Stage == len(p.Stages)-1 }

func (p *progress) trainStage(ctx context.Context, state *State, log *json.Encoder) (err error) {
	stage := p.Stages[p.at.Stage]
	sentences := p.sentences(stage, p.at.Lesson)
	var soft [][]aggregation.SoftLabels
	if stage.Sources != nil {
		soft, err = p.SoftLabels(ctx, sentences)
		if err != nil {
			return err
		}
	}
	run := p.plan(p.at.Stage, p.at.Lesson, sentences, soft)
	run.Network, run.Resume, run.Save, run.SaveAtEnd = p.network(), state, p.save, !p.isLast()
	if run.Network.Head == task.Tagger && !run.Settings.FirstPieces {
		run.Continued = p.Labels
	}
	done := 0
	if state != nil {
		done = state.Step
	} else {
		p.history.Steps = p.at.StepsBefore + len(run.Steps)
		p.history.KeptStep = p.history.Steps
	}
	if len(p.Stages) > 1 {
		p.Host.Say("%s: %d pseudo-labelled sentences", stage.Name, len(sentences)-len(p.Labeled)-len(stage.Borrowed))
	}
	if taught := len(p.at.Taught); stage.Sources != nil && taught < len(p.Unlabeled) {
		p.Host.Say("teaching on %d of the %d unlabelled sentences; --epochs takes all", taught, len(p.Unlabeled))
	}
	p.Host.Say("training in %s: %d epochs, %d steps, learning rate %.3g, %d frozen layers",
		run.Precision, run.Settings.Epochs, len(run.Steps), run.Settings.LearningRate, run.Settings.FreezeLayers)

	inWholeRun := func(record Record) Record {
		record.Step, record.Epoch = record.Step+p.at.StepsBefore, record.Epoch+stage.EpochsBefore
		return record
	}
	advance := p.Host.StageFrom("training", "steps", done, len(run.Steps))
	run.AfterStep = func(record Record) error {
		advance(1)
		return log.Encode(inWholeRun(record))
	}
	if p.isLast() && len(p.Dev) > 0 {
		run.AfterEpoch = func(record Record, fetch func() error) (bool, error) {
			return p.scoreEpoch(ctx, inWholeRun(record), fetch)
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
	scores, err := p.Score(ctx, p.network(), p.Dev)
	if err != nil {
		return false, err
	}
	p.history.Dev = append(p.history.Dev, EpochScores{record.Step, record.Epoch, scores})
	p.Host.Say("step %d: %.2f %s on the development set", record.Step, scores.Target.Headline(), eval.Measure(scores.Target.Task))
	if scores.Target.Headline() < best {
		return false, nil
	}
	p.history.KeptStep = record.Step
	return true, nil
}
