package orchestrator

import (
	"cmp"
	"context"
	"errors"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/assess"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/internal/language"
	"github.com/polyview/polyview/orchestrator/internal/price"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// order is what a job that trains asks for.
type order struct {
	inputs          inputs.Request
	name            Method
	method          recipe.Method
	given, defaults settings.All

	out                folder.Out
	language           string
	dryRun, scoresOnly bool
}

func (t Training) order(name Method, teaching settings.Teaching) order {
	return order{
		inputs: inputs.Request{Reader: dataset.Reader{Task: t.Task, Dev: t.Dev, Test: t.Test, InMemory: t.InMemory}, Labels: t.Labels},
		name:   name, method: name.Method(), given: settings.All{Learning: t.Learning, Teaching: teaching}, defaults: settings.Defaults(),
		out: folder.Out(t.Out), language: t.Language, dryRun: t.DryRun,
	}
}

// job is an order that has passed its checks.
type job struct {
	order
	training.Course
	// run is the job's identity, and recorded that of the run which its folder holds, if any.
	run      folder.Run
	recorded *folder.Run
	// kept is the start of the model that is the result, once that is known.
	kept start.Start
}

// carryOut does what the folder lacks. It may be killed at any point.
func (o order) carryOut(ctx context.Context) (_ *Result, err error) {
	j, err := o.prepare(ctx)
	defer func() { err = errors.Join(err, j.AllSources().Close()) }()
	if err != nil {
		return nil, err
	}
	hadFinished := j.out.Finished()
	if hadFinished && (j.scoresOnly || j.recorded.Closing == j.run.Closing) {
		return j.finishedResult(ctx)
	}
	estimate, err := price.Job{Course: j.Course, Language: j.languageStage(), Out: j.out, ScoresOnly: j.scoresOnly, MayCut: !hadFinished && j.mayCut(), Folds: j.folds()}.Estimate(ctx)
	if err != nil {
		return nil, err
	}
	if j.dryRun {
		return &Result{FormatVersion: folder.Version, Task: j.Task, Method: j.name, Stages: j.Recipe.Describe(j.NameOf), Estimate: estimate}, nil
	}
	j.Host.Say("%v\n%v", j.Recipe.Describe(j.NameOf), estimate)
	lock, err := j.out.Claim(j.run)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	learnt, err := j.learnLanguage(ctx)
	defer func() { err = errors.Join(err, learnt.Close()) }()
	if err == nil && learnt != nil {
		j.Starts, err = j.With(&learnt.Adapted)
	}
	if err != nil {
		return nil, err
	}

	// The model is complete before the scoring, which may be long, begins.
	model, history, err := j.makeModel(ctx)
	if err == nil && !hadFinished {
		err = j.addCutter(ctx, model, history)
	}
	if err != nil {
		return nil, err
	}
	j = j.keeping(history)
	result, err := j.score(ctx, model, history)
	if err == nil {
		j.run.Card, err = j.writeCard(ctx, result)
	}
	if err != nil {
		return nil, err
	}
	result.Estimate = estimate
	return result, j.out.Finish(j.run, j.shared(*result))
}

// prepare checks all that it can before any long work. The caller closes the sources, even after an error.
func (o order) prepare(ctx context.Context) (j job, err error) {
	recorded, outErr := o.out.Recorded()
	defaulted := keepRecorded(&o.given, o.defaults, recorded)
	o.given.Start = o.method.StartOf(o.given)
	j = job{order: o, recorded: recorded}
	j.Course, err = o.course(ctx, recorded, outErr)
	if err != nil {
		return j, err
	}
	j.LogPath, j.StatePath, j.SaveEvery = o.out.Path(folder.LogFile), o.out.Path(folder.StateFile), o.given.SaveEvery
	j.run, err = j.identify(defaulted)
	return j, cmp.Or(err, o.out.Check(j.run), j.checkCard())
}

// course reads the inputs, measures them and makes the recipe. A run that has begun keeps its start and its recipe.
func (o order) course(ctx context.Context, recorded *folder.Run, earlier error) (c training.Course, err error) {
	c.Inputs, err = o.inputs.Read(ctx, o.name, o.given, earlier)
	if recorded == nil {
		err = errors.Join(err, c.CheckSources(o.given.MaxUnknown))
	}
	if err != nil && o.name.Trains() && host.Exists(o.given.Encoder) { // which may have problems to report too
		encoder, encoderErr := start.OpenEncoder(ctx, c.Host, o.given.Encoder)
		if encoderErr == nil {
			encoderErr = training.CheckFrozen(encoder, o.given.Settings.FreezeLayers)
		}
		err = errors.Join(err, encoderErr)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil || !o.name.Trains() {
		c.Recipe.Level = o.method.Level
		return c, err
	}
	judged := c.Inputs
	if o.dryRun { // which must not write to the store
		judged.Sources = judged.Sources.Unstored()
	}
	c.Starts, err = start.Find(ctx, judged, o.method, o.given, recordedChoice(c.Inputs, recorded), !o.scoresOnly) // an experiment's cell must not mix encoders
	if err != nil {
		return c, err
	}
	c.Recipe = o.method.Make(o.given, o.measure(c))
	if recorded != nil && recorded.Recipe != nil && !recorded.Diverged {
		c.Recipe = *recorded.Recipe
	}
	if len(c.Data.Labeled) == 0 && c.Recipe.Level != o.method.Level {
		c.Host.Say("no labelled sentences: the sources are weighed equally")
	}
	return c, errors.Join(c.CheckEncoder(c.Student.Encoder, o.given.MaxUnknown), c.Check())
}

func (o order) measure(c training.Course) recipe.Measured {
	m := recipe.Measured{
		Labeled: len(c.Data.Labeled), Unlabeled: len(c.Data.Unlabeled), Borrowed: len(c.Data.Pooled()), Sources: len(c.Sources), WordLists: len(c.WordLists),
		Parser: c.Task == corpus.Dep, Dev: len(c.Data.Dev) > 0, Student: c.Student.Measure(),
		Taggers: len(c.AllSources()) - len(c.Sources), IsUnknown: c.IsUnknown(), Competes: c.Competes,
	}
	if c.Learner != nil {
		m.LearnerLayers = c.Learner.Config.Layers
	}
	for i := 0; i < len(c.Soups) && o.method.MayAdapt(o.given, dataset.Different(c.Data.Labeled), m.Unlabeled); i++ {
		m.Soups = append(m.Soups, c.Soups[i].Measure())
	}
	return m
}

// keeping returns the job once it is known which learner is the result.
func (j job) keeping(history training.History) job {
	if j.Trains() {
		j.kept = j.StartOf(min(max(history.Kept, 0), len(j.Recipe.Learners)-1))
	}
	return j
}

// folds is 0 if the job finds no expected score.
func (j job) folds() int {
	if j.scoresOnly || !assess.CanCrossValidate(j.Data.Labeled, j.given.Folds) {
		return 0
	}
	return j.given.Folds
}

// languageStage is nil unless an encoder has still to learn the language for this job.
func (j job) languageStage() *language.Stage {
	if j.Recipe.Language == nil || j.Learner == nil || j.out.Has(folder.ManifestFile) && j.folds() == 0 {
		return nil
	}
	return &language.Stage{Inputs: j.Inputs, Recipe: *j.Recipe.Language, Base: j.Learner, SaveEvery: j.SaveEvery}
}

func (j job) learnLanguage(ctx context.Context) (*language.Learnt, error) {
	stage := j.languageStage()
	if stage == nil {
		return nil, nil
	}
	learnt, err := stage.Learn(ctx)
	if errors.Is(err, language.ErrNothingLearnt) {
		j.Host.Say("going on with %s as it is: %v", j.Learner.Name, err)
		return nil, nil
	}
	return learnt, err
}
