// Package experiment runs a plan: a grid of transfers over languages, methods, seeds and sizes,
// with the sources that they need, and sums it up in tables.
//
// Work is found by a hash of all that decides its result. So an experiment continues where it
// stopped, grows without repeating anything, and can be shared by processes that share a folder.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/runtime"
)

// Job runs a plan file.
type Job struct {
	// Options with an empty Store keep the soft labels in Out. Precision and Decode are the plan's to set.
	orchestrator.Options
	// Plan is the path of a YAML file, as docs/experiments.md describes it.
	Plan string
	// Out is the experiment's folder. It must be new or empty, or hold an experiment, of any plan.
	Out string
	// Shard, if set, is this job's part of the runs. All shards work together on the sources and the tuning.
	Shard orchestrator.Shard
}

// Run does what the folder lacks, and writes the tables and the report into it. A shard returns
// no results while others have runs left. If runs have failed, it returns an error with the results.
func (j Job) Run(ctx context.Context) (*Results, error) {
	r, err := j.start(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.out.create(); err != nil {
		return nil, err
	}
	found, err := r.tune(r.known, func(runs []*run) error { return r.execute(ctx, runs) })
	if err != nil {
		return nil, err
	}
	grid := r.grid(found.tuned)
	own := share(grid, j.Shard)
	if err := r.execute(ctx, own); err != nil {
		return nil, err
	}

	var results *Results
	err = r.perform(ctx, step{"results", "writing the tables", func(context.Context) error {
		if err := r.out.readAll(r.known); err != nil {
			return err
		}
		if left := slices.DeleteFunc(unique(grid), func(run *run) bool { return r.known[run.key].Attempts > 0 }); len(left) > 0 {
			r.notify("this shard is done; the last to finish writes the tables, and others have %s left", counted(len(left), "run"))
			return nil
		}
		own, results = unique(grid), r.summarize(found, grid)
		if err := results.save(r.out); err != nil {
			return err
		}
		r.notify("the tables and %s are in %s", reportFile, r.out)
		return nil
	}})
	return results, errors.Join(err, r.failures(slices.Concat(found.runs, own)))
}

// start checks all that it can, and writes nothing.
func (j Job) start(ctx context.Context) (*runner, error) {
	if err := j.validate(); err != nil {
		return nil, err
	}
	r := &runner{options: j.Options, out: folder(j.Out), extracted: map[string]bool{}}
	r.options.Store = cmp.Or(j.Store, r.out.path(storeDir))
	var planErr, outErr error
	r.study, planErr = load(ctx, j.Plan, j.Options)
	r.atStart, outErr = r.out.open()
	r.known = maps.Clone(r.atStart)
	return r, errors.Join(planErr, outErr)
}

func (j Job) validate() error {
	var wrong []string
	require := func(ok bool, format string, arguments ...any) {
		if !ok {
			wrong = append(wrong, fmt.Sprintf(format, arguments...))
		}
	}
	device := runtime.CheckDevice(j.Device)
	require(j.Plan != "", "a plan is needed, as in `polyview experiment PLAN.yaml --out DIR`")
	require(j.Out != "", "--out is needed")
	require(0 <= j.Shard.Index && j.Shard.Index <= j.Shard.Count, "--shard %d/%d is not one of the parts", j.Shard.Index, j.Shard.Count)
	require(0 <= j.Threads && j.Threads <= 1024, "--threads must be from 0 to 1024")
	require(device == nil, "--device: %v", device)
	require(j.Precision == "" && j.Decode == "", "precision and decode belong in the plan's settings")
	if len(wrong) > 0 {
		return orchestrator.UsageError(strings.Join(wrong, "\n"))
	}
	return nil
}

// failures names each cause once, with the first run that it stopped.
func (r *runner) failures(runs []*run) error {
	var causes []string
	stopped, failed := map[string][]*run{}, 0
	for _, run := range runs {
		if cause := r.known[run.key].Error; cause != "" {
			if len(stopped[cause]) == 0 {
				causes = append(causes, cause)
			}
			stopped[cause], failed = append(stopped[cause], run), failed+1
		}
	}
	if failed == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%d of %s failed; the same command tries them again", failed, counted(len(runs), "run"))}
	for _, cause := range causes {
		name := stopped[cause][0].String()
		if more := len(stopped[cause]) - 1; more > 0 {
			name += fmt.Sprintf(" (and %d more)", more)
		}
		lines = append(lines, name+": "+cause)
	}
	return errors.New(strings.Join(lines, "\n"))
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
