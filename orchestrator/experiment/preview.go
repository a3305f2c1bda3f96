package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/polyview/polyview/orchestrator"
)

// Preview is what an experiment has yet to do. Its times are rough, and for one process.
type Preview struct {
	Work []Work
	// DiskBytes is what the sources, the soft labels and the largest run will add.
	DiskBytes int64
}

// Work is a source's training, a target's soft labels, or the runs behind one cell of the tables.
type Work struct {
	Name string
	// Runs is zero for soft labels.
	Runs, Finished int
	// Time is that of what has not finished.
	Time time.Duration
}

// Time is that of all the work.
func (p *Preview) Time() (total time.Duration) {
	for _, work := range p.Work {
		total += work.Time
	}
	return total
}

func (p *Preview) String() string {
	rows, runs, finished := [][]string{{"work", "runs", "finished", "time"}}, 0, 0
	for _, work := range p.Work {
		row := []string{work.Name, absent, absent, roughly(work.Time)}
		if work.Runs > 0 {
			row[1], row[2] = fmt.Sprint(work.Runs), fmt.Sprint(work.Finished)
		}
		rows, runs, finished = append(rows, row), runs+work.Runs, finished+work.Finished
	}
	rows = append(rows, []string{"all", fmt.Sprint(runs), fmt.Sprint(finished), roughly(p.Time())})
	if p.Time() == 0 {
		return align(rows) + "nothing is left to run\n"
	}
	return fmt.Sprintf("%sexpected time: about %s; expected disk: %s\n", align(rows), roughly(p.Time()), humanize.Bytes(uint64(p.DiskBytes)))
}

func roughly(d time.Duration) string {
	if d == 0 {
		return absent
	}
	return orchestrator.Roughly(d)
}

// DryRun makes the checks of Run and of its jobs, and lists the work with its expected time.
// It fetches the models, and writes neither Out nor the store.
func (j Job) DryRun(ctx context.Context) (_ *Preview, err error) {
	r, err := j.start(ctx)
	if err != nil {
		return nil, err
	}
	p := &previewer{runner: r, estimates: map[string]*orchestrator.Estimate{}, softLabels: map[*language]orchestrator.Estimate{}}
	if p.dir, err = os.MkdirTemp("", "polyview-dry-run"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(p.dir)) }()
	p.quiet = r.options
	p.quiet.Notify = nil

	tuning, grid := r.foreseen(r.known)
	runs := unique(slices.Concat(tuning, share(grid, j.Shard)))
	for _, s := range modelsOf(slices.DeleteFunc(slices.Clone(runs), func(run *run) bool { return r.known.finished(run.key) })) {
		p.addSource(ctx, s)
	}
	sources := len(p.Work)
	for i, run := range runs {
		p.addRun(ctx, run)
		if r.options.Progress != nil && ctx.Err() == nil {
			r.options.Progress(orchestrator.Progress{Stage: "checking", Unit: "runs", Done: int64(i + 1), Total: int64(len(runs))})
		}
	}
	for _, target := range slices.Backward(r.learners()) {
		if e := p.softLabels[target]; e.Extraction > 0 {
			p.Work, p.DiskBytes = slices.Insert(p.Work, sources, Work{Name: "soft labels for " + target.name, Time: e.Extraction}), p.DiskBytes+e.StoreBytes
		}
	}
	p.DiskBytes += p.largestRun
	if err := cmp.Or(ctx.Err(), p.wrong.err()); err != nil {
		return nil, err
	}
	return &p.Preview, nil
}

// previewer adds up the dry runs of an experiment's jobs.
type previewer struct {
	*runner
	Preview
	dir        string // temporary
	quiet      orchestrator.Options
	estimates  map[string]*orchestrator.Estimate // by shape
	softLabels map[*language]orchestrator.Estimate
	largestRun int64
	wrong      problems
}

// try makes a job's dry run. A problem is noted, and counts as no time.
func (p *previewer) try(ctx context.Context, name string, dryRun func(files *scratch, out string) (*orchestrator.Result, error)) *orchestrator.Estimate {
	estimate := &orchestrator.Estimate{}
	if ctx.Err() != nil {
		return estimate
	}
	err := withScratch(filepath.Join(p.dir, scratchDir), func(files *scratch) error {
		result, err := dryRun(files, p.out.path(runsDir, "dry-run"))
		if err == nil {
			estimate = result.Estimate
		}
		return err
	})
	if err != nil && !slices.ContainsFunc(p.wrong.found, func(other error) bool { return strings.HasSuffix(other.Error(), err.Error()) }) {
		p.wrong.add(fmt.Errorf("%s: %s: %s", p.at.file, name, err.Error())) // a plan's mistake is not one of usage
	}
	return estimate
}

func (p *previewer) addSource(ctx context.Context, s *source) {
	if !s.isTrained() {
		return
	}
	work := Work{Name: fmt.Sprintf("source %s, %d sentences", s.name, len(s.sentences.sentences)), Runs: 1, Finished: 1}
	if _, ready := p.out.modelOf(s, p.known); !ready {
		e := p.try(ctx, work.Name, func(files *scratch, out string) (*orchestrator.Result, error) {
			job, err := files.finetune(s, p.quiet, out)
			if job.DryRun, job.SaveEvery = true, 0; err != nil { // without states, so that OutBytes is what stays
				return nil, err
			}
			return job.Run(ctx)
		})
		work.Finished, work.Time, p.DiskBytes = 0, e.Training+e.Scoring, p.DiskBytes+e.OutBytes
	}
	p.Work = append(p.Work, work)
}

func (p *previewer) addRun(ctx context.Context, r *run) {
	name := r.target.name + ": " + r.describe(true, true)
	if r.tuning {
		name = fmt.Sprintf("tuning on %s: %s", r.target.name, r.Method)
	}
	at := slices.IndexFunc(p.Work, func(work Work) bool { return work.Name == name })
	if at < 0 {
		at, p.Work = len(p.Work), append(p.Work, Work{Name: name})
	}
	work := &p.Work[at]
	if work.Runs++; p.known.finished(r.key) {
		work.Finished++
		return
	}
	shape := shapeOf(r)
	if p.estimates[shape] == nil {
		p.estimates[shape] = p.try(ctx, name, func(files *scratch, out string) (*orchestrator.Result, error) {
			models, err := p.modelsOrStandIns(ctx, r)
			if err != nil {
				return nil, err
			}
			job, err := files.transfer(r, models, p.quiet, out)
			if job.DryRun = true; err != nil {
				return nil, err
			}
			return job.Run(ctx)
		})
	}
	e := p.estimates[shape]
	work.Time, p.largestRun = work.Time+max(e.Training+e.Scoring, time.Second), max(p.largestRun, e.OutBytes)
	// A target's runs share nearly all their sentences with the one that has the most.
	if e.StoreBytes > p.softLabels[r.target].StoreBytes {
		p.softLabels[r.target] = *e
	}
}

// shapeOf is the same for runs that differ only in what takes no time, so that one estimate serves them all.
func shapeOf(r *run) string {
	job := r.job
	s, m := &job.Settings, &job.MultiView
	s.Seed, s.LearningRate, s.HeadRate, s.WeightDecay = 0, 0, 0, 0
	m.LambdaSource, m.LambdaTarget, m.LambdaConsensus, m.AggregatorRate, m.AggregatorWarmup = 0, 0, 0, 0, 0
	return recipe{
		"target": r.target.name, "method": r.Method, "sizes": []string{r.Labeled, r.Unlabeled}, "scored": r.scored,
		"settings": transferFields(&job),
	}.key()
}
