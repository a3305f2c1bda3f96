package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/price"
	"github.com/polyview/polyview/runtime/scratch"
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
		rows = append(rows, row)
		runs, finished = runs+work.Runs, finished+work.Finished
	}
	rows = append(rows, []string{"all", fmt.Sprint(runs), fmt.Sprint(finished), roughly(p.Time())})
	if p.Time() == 0 {
		return align(rows) + "nothing is left to run\n"
	}
	return fmt.Sprintf("%sexpected time: about %s; expected disk: %s\n", align(rows), roughly(p.Time()), host.Size(p.DiskBytes))
}

func roughly(d time.Duration) string {
	if d == 0 {
		return absent
	}
	return price.Roughly(d)
}

// DryRun makes the checks of Run and of its jobs, and lists the work with its expected time.
// It fetches the models, and writes neither Out nor the store.
func (j Job) DryRun(ctx context.Context) (*Preview, error) {
	r, err := j.start(ctx)
	if err != nil {
		return nil, err
	}
	tuning, grid := r.foreseen(r.out.records)
	var preview *Preview
	err = scratch.In(os.TempDir(), func(dir string) error {
		p := &pricer{runner: r, standIns: dir, estimates: map[string]orchestrator.Estimate{}}
		preview = p.preview(ctx, unique(slices.Concat(tuning, share(grid, j.Shard))))
		return cmp.Or(ctx.Err(), p.wrong.err())
	})
	if err != nil {
		return nil, err
	}
	return preview, nil
}

// preview lists the sources, then the soft labels, and then the runs.
func (p *pricer) preview(ctx context.Context, runs []*run) *Preview {
	advance := p.host.StageFrom("checking", "runs", 0, len(runs))
	p.host = p.host.Quiet()
	preview := &Preview{}
	for _, s := range where(modelsOf(p.out.unfinished(runs)...), (*source).isTrained) {
		work := Work{Name: fmt.Sprintf("source %s, %d sentences", s.name, len(s.text.sentences)), Runs: 1, Finished: 1}
		if !p.out.has(s) {
			e := p.priceSource(ctx, work.Name, s)
			work.Finished, work.Time = 0, e.Training+e.Scoring
			preview.DiskBytes += e.OutBytes
		}
		preview.Work = append(preview.Work, work)
	}

	var cells []Work
	var largestRun int64
	softLabels := map[*language]orchestrator.Estimate{}
	for _, same := range group(runs, (*run).workName) {
		left := p.out.unfinished(same)
		work := Work{Name: same[0].workName(), Runs: len(same), Finished: len(same) - len(left)}
		for _, r := range left {
			e := p.priceRun(ctx, r)
			work.Time += max(e.Adapting+e.Training+e.Scoring, time.Second)
			largestRun = max(largestRun, e.OutBytes)
			// A target's runs share nearly all their sentences with the one that has the most.
			if e.StoreBytes > softLabels[r.target].StoreBytes {
				softLabels[r.target] = e
			}
		}
		cells = append(cells, work)
		advance(len(same))
	}
	for _, target := range p.learners() {
		if e := softLabels[target]; e.Extraction > 0 {
			preview.Work = append(preview.Work, Work{Name: "soft labels for " + target.name, Time: e.Extraction})
			preview.DiskBytes += e.StoreBytes
		}
	}
	preview.Work = append(preview.Work, cells...)
	preview.DiskBytes += largestRun
	return preview
}

func (r *run) workName() string {
	if r.tuning {
		return fmt.Sprintf("tuning on %s: %s", r.target.name, r.Method)
	}
	return r.target.name + ": " + r.describe(true, true)
}
