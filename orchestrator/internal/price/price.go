// Package price tells the time, the disk and the memory that a training job will need.
package price

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/language"
	"github.com/polyview/polyview/orchestrator/training"
)

// Measured on a CPU, in units of a frozen layer's time for one piece.
const (
	trainedLayerCost = 3.6 // forward, backward and dropout
	updateCost       = 450 // the optimizer's step on one layer
)

// Estimate is what a training job expects to need. Its times are rough, and take no account of a saved state.
type Estimate struct {
	Steps                                   int
	Adapting, Extraction, Training, Scoring time.Duration
	// StoreBytes and OutBytes are what the job adds to those folders, at the most.
	StoreBytes, OutBytes int64
	// MemoryBytes is the peak of the host's memory.
	MemoryBytes int64
}

func (e *Estimate) String() string {
	var parts []string
	for i, part := range []time.Duration{e.Adapting, e.Extraction, e.Training, e.Scoring} {
		if part > 0 {
			parts = append(parts, []string{"adapting the encoder", "extraction", "training", "scoring"}[i]+" "+Roughly(part))
		}
	}
	return fmt.Sprintf("expected time: about %s (%s)\nexpected disk: %s in the store, %s in --out; memory: about %s",
		Roughly(e.Adapting+e.Extraction+e.Training+e.Scoring), cmp.Or(strings.Join(parts, ", "), "nothing to compute"), host.Size(e.StoreBytes), host.Size(e.OutBytes), host.Size(e.MemoryBytes))
}

// Roughly spells an expected time no more finely than it is known.
func Roughly(d time.Duration) string {
	switch {
	case d < 90*time.Second:
		return fmt.Sprintf("%.0f s", max(d.Seconds(), 1))
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	default:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
}

// Job is a course, and what is done with its model.
type Job struct {
	training.Course
	// Language is nil if no encoder has to learn it.
	Language   *language.Stage
	Out        folder.Out
	ScoresOnly bool
	// MayCut is set if the model is to get a cutter where that pays.
	MayCut bool
	// Folds is 0 if there are none.
	Folds int
}

// Estimate prices what the folder lacks, and refuses a job that the disks or the memory can't hold.
func (j Job) Estimate(ctx context.Context) (*Estimate, error) {
	var work training.Work
	if j.Trains() && !j.Out.Has(folder.ManifestFile) {
		work = j.Work(ctx)
	}
	_, scored := j.Data.Scored()
	clock := j.Host.Clock()
	extraction, err := j.AllSources().Cost(ctx, clock, dataset.Words(slices.Concat(work.SourcesRead, scored)))
	if err != nil {
		return nil, err
	}
	e := &Estimate{Steps: work.Steps, Extraction: extraction.Time, StoreBytes: extraction.StoreBytes, MemoryBytes: j.peakMemory(work, extraction.MemoryBytes)}
	for _, l := range j.learners(work) {
		steps, reading, err := l.time(ctx, clock)
		if err != nil {
			return nil, err
		}
		e.Training, e.Scoring = e.Training+steps, e.Scoring+reading
	}
	e.Scoring += time.Duration(max(j.Folds-1, 0)) * e.Training // each has all but one part of the work
	if err := j.addCutters(ctx, clock, e); err != nil {
		return nil, err
	}
	e.OutBytes = j.trainingDisk(work, work.Runs > 1 || j.SaveEvery > 0 && e.Training+e.Scoring > j.SaveEvery)
	if j.Language != nil {
		own, err := Language(ctx, *j.Language)
		if err != nil {
			return nil, err
		}
		e.Adapting, e.StoreBytes, e.MemoryBytes = own.Adapting, e.StoreBytes+own.StoreBytes, max(e.MemoryBytes, own.MemoryBytes)
	}
	return e, e.CheckRoom(j.Host, j.Out)
}

// trainingDisk returns the most bytes that training takes in the folder.
func (j Job) trainingDisk(work training.Work, saves bool) (disk int64) {
	var run, earlier int64
	for _, l := range j.learners(work) {
		run = max(run, (1+l.copies())*l.trainedBytes())
		if work.Runs > 1 && l.frozen > 0 {
			earlier += l.trainedBytes()
		} else if work.Runs > 1 {
			earlier += l.weightBytes()
		}
		if !j.ScoresOnly {
			disk = max(disk, l.weightBytes())
		}
	}
	if state := run + earlier; saves {
		return state + max(state, disk) // the next state, or the model, is written beside the last
	}
	return disk
}

// CheckRoom refuses a job that the disks or the memory can't hold.
func (e *Estimate) CheckRoom(h host.Host, out folder.Out) error {
	needs := []host.DiskNeed{{Dir: string(out), Flag: "--out", Bytes: e.OutBytes}}
	if saved, err := os.Stat(out.Path(folder.StateFile)); err == nil {
		needs[0].Bytes -= saved.Size()
	}
	needs[0].Bytes = max(needs[0].Bytes, 1)
	if e.StoreBytes > 0 {
		dir, _ := h.StoreDir() // the estimate has found it
		needs = append(needs, host.DiskNeed{Dir: dir, Flag: "--store", Bytes: e.StoreBytes})
	}
	return errors.Join(host.CheckDisks(needs...), host.CheckMemory(e.MemoryBytes))
}
