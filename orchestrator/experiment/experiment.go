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

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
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
	found, err := r.tune(r.out.records, func(runs []*run) error { return r.execute(ctx, runs) })
	if err != nil {
		return nil, err
	}
	grid := r.grid(found.tuned)
	own := share(grid, j.Shard)
	if err := r.execute(ctx, own); err != nil {
		return nil, err
	}

	var results *Results
	err = r.perform(ctx, step{"results", "writing the tables", func() (err error) {
		results, err = r.finish(found, grid)
		return err
	}})
	if results != nil {
		own = unique(grid)
	}
	return results, errors.Join(err, r.out.failures(slices.Concat(found.runs, own)))
}

// start checks all that it can, and writes nothing.
func (j Job) start(ctx context.Context) (*runner, error) {
	p := settings.Check(j.Options)
	p.Require(j.Plan != "", "a plan is needed, as in `polyview experiment PLAN.yaml --out DIR`")
	p.Require(j.Out != "", "--out is needed")
	p.Require(j.Shard.Valid(), "--shard %d/%d is not one of the parts", j.Shard.Index, j.Shard.Count)
	p.Require(j.Precision == "" && j.Decode == "", "precision and decode belong in the plan's settings")
	if err := p.Err(); err != nil {
		return nil, err
	}
	out := &ledger{folder: folder(j.Out), records: records{}, hidden: map[string]int{}}
	j.Store = cmp.Or(j.Store, out.path(storeDir))
	s, planErr := load(ctx, j.Plan, host.New(j.Options))
	for _, from := range s.origins {
		out.hidden[from.encoder] = from.config.Hidden
	}
	version, outErr := out.version()
	if outErr == nil {
		outErr = out.readAll()
	}
	if err := errors.Join(planErr, outErr); err != nil {
		return nil, err
	}
	if version == 1 {
		s.host.Say("%s is of an earlier release; a run that may have trained in int8, or whose recipe has changed, is kept and done again", j.Out)
	}
	return &runner{study: s, out: out, atStart: maps.Clone(out.records), extracted: map[string]bool{}}, s.selectDevice(ctx)
}

// finish writes the tables, unless other shards have runs left.
func (r *runner) finish(found search, grid []*run) (*Results, error) {
	if err := r.out.readAll(); err != nil {
		return nil, err
	}
	left := where(unique(grid), func(run *run) bool { return r.out.records[run.key].Attempts == 0 })
	if len(left) > 0 {
		r.host.Say("this shard is done; the last to finish writes the tables, and others have %s left", english.Plural(len(left), "run", ""))
		return nil, nil
	}
	results := r.summarize(found, grid)
	if err := results.save(r.out.folder); err != nil {
		return results, err
	}
	r.host.Say("the tables and %s are in %s", reportFile, r.out.folder)
	return results, nil
}

// failures names each cause once, with the first run that it stopped.
func (r records) failures(runs []*run) error {
	causeOf := func(run *run) string { return r[run.key].Error }
	failed := where(runs, func(run *run) bool { return causeOf(run) != "" })
	if len(failed) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%d of %s failed; the same command tries them again", len(failed), english.Plural(len(runs), "run", ""))}
	for _, stopped := range group(failed, causeOf) {
		name := stopped[0].String()
		if len(stopped) > 1 {
			name += fmt.Sprintf(" (and %d more)", len(stopped)-1)
		}
		lines = append(lines, name+": "+causeOf(stopped[0]))
	}
	return errors.New(strings.Join(lines, "\n"))
}
