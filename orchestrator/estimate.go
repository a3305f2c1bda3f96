package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/training"
)

// Measured on a CPU, in units of a frozen layer's time for one piece.
const (
	trainedLayerCost = 3.6 // forward, backward and dropout
	updateCost       = 450 // the optimizer's step on one layer
)

// Estimate is what a training job expects to need. Its times are rough, and take no account of a saved state.
type Estimate struct {
	Steps                         int
	Extraction, Training, Scoring time.Duration
	// StoreBytes and OutBytes are what the job adds to those folders, at the most.
	StoreBytes, OutBytes int64
	// MemoryBytes is the peak of the host's memory.
	MemoryBytes int64
}

func (e *Estimate) String() string {
	var parts []string
	for i, part := range []time.Duration{e.Extraction, e.Training, e.Scoring} {
		if part > 0 {
			parts = append(parts, []string{"extraction", "training", "scoring"}[i]+" "+Roughly(part))
		}
	}
	return fmt.Sprintf("expected time: about %s (%s)\nexpected disk: %s in the store, %s in --out; memory: about %s",
		Roughly(e.Extraction+e.Training+e.Scoring), cmp.Or(strings.Join(parts, ", "), "nothing to compute"), host.Size(e.StoreBytes), host.Size(e.OutBytes), host.Size(e.MemoryBytes))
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

// estimate prices what the folder lacks, and refuses a job that the disks or the memory can't hold.
func (j job) estimate(ctx context.Context) (*Estimate, error) {
	var price training.Price
	if j.Stages != nil && !j.out.Has(folder.ManifestFile) {
		price = j.Course(j.out).Price()
	}
	_, scored := j.Data.Scored()
	clock := j.Host.Clock()
	extraction, err := j.Sources.Cost(ctx, clock, dataset.Words(slices.Concat(price.SourcesRead, scored)))
	if err != nil {
		return nil, err
	}
	e := &Estimate{Steps: price.Steps, Extraction: extraction.Time, StoreBytes: extraction.StoreBytes, MemoryBytes: j.peakMemory(price, extraction.MemoryBytes)}
	if price.Steps > 0 {
		e.Training, e.Scoring, err = j.trainingTime(ctx, clock, price, scored)
		if err != nil {
			return nil, err
		}
		if !j.scoresOnly && j.CanCrossValidate() {
			e.Scoring += e.Training / 2
		}
		saves := price.Stages > 1 || j.Settings.SaveEvery > 0 && e.Training+e.Scoring > j.Settings.SaveEvery
		e.OutBytes, err = j.trainingDisk(price, saves)
		if err != nil {
			return nil, err
		}
	}
	return e, j.checkRoom(e)
}

func (j job) trainingTime(ctx context.Context, clock host.Clock, price training.Price, scored []corpus.Sentence) (steps, scoring time.Duration, err error) {
	config := j.Encoder.Config
	trainedShare := 1 - float64(j.Settings.Settings.FreezeLayers)/float64(config.Layers)
	work := float64(price.Pieces)*(1+(trainedLayerCost-1)*trainedShare) + updateCost*trainedShare*float64(price.Steps)
	read := 0
	for _, sentence := range slices.Concat(price.LearnersRead, scored) {
		read += j.Encoder.Encode(sentence.Words).Pieces()
	}
	steps, stepsErr := clock.Forward(ctx, config, j.TrainedIn, int(work))
	scoring, err = clock.Forward(ctx, config, graphs.FP32, read)
	return steps, scoring, errors.Join(stepsErr, err)
}

// trainingDisk returns the most bytes that training takes in the folder.
func (j job) trainingDisk(price training.Price, saves bool) (disk int64, err error) {
	config, frozen := j.Encoder.Config, j.Settings.Settings.FreezeLayers
	weights, err := j.Encoder.WeightBytes()
	trained := 4 * int64(training.TrainedWeights(config, frozen))
	state := 3 * trained
	if len(j.Data.Dev) > 0 {
		state += trained
	}
	if j.keepsMean() {
		state += trained
	}
	if !j.scoresOnly {
		disk = weights
	}
	if price.Stages > 1 {
		state += weights * int64(price.Learners)
	}
	if saves {
		disk = state + max(state, disk) // the next state, or the model, is written beside the last
	}
	return disk, err
}

func (j job) checkRoom(e *Estimate) error {
	needs := []host.DiskNeed{{Dir: string(j.out), Flag: "--out", Bytes: e.OutBytes}}
	if saved, err := os.Stat(j.out.Path(folder.StateFile)); err == nil {
		needs[0].Bytes -= saved.Size()
	}
	needs[0].Bytes = max(needs[0].Bytes, 1)
	if e.StoreBytes > 0 {
		dir, _ := j.Host.StoreDir() // the estimate has found it
		needs = append(needs, host.DiskNeed{Dir: dir, Flag: "--store", Bytes: e.StoreBytes})
	}
	return errors.Join(host.CheckDisks(needs...), host.CheckMemory(e.MemoryBytes))
}
