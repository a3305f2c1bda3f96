package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/store"
)

// Measured on a CPU, in units of a frozen layer's time for one piece.
const (
	trainedLayerCost = 3.6 // forward, backward and dropout
	updateCost       = 450 // the optimizer's step on one layer
)

// activationBytes is what a training step keeps for each piece, trained layer and hidden unit.
const activationBytes = 90

// Estimate is what a training job expects to need. Its times are rough, and take no account of a saved state.
type Estimate struct {
	Steps                         int
	Extraction, Training, Scoring time.Duration
	// StoreBytes and OutBytes are what the job adds to those folders, at the most.
	StoreBytes, OutBytes int64
	// MemoryBytes is the least peak of the host's memory.
	MemoryBytes int64
}

func (e *Estimate) String() string {
	var parts []string
	for i, part := range []time.Duration{e.Extraction, e.Training, e.Scoring} {
		if part > 0 {
			parts = append(parts, []string{"extraction", "training", "scoring"}[i]+" "+Roughly(part))
		}
	}
	return fmt.Sprintf("expected time: about %s (%s)\nexpected disk: %s in the store, %s in --out; memory: %s or more",
		Roughly(e.Extraction+e.Training+e.Scoring), cmp.Or(strings.Join(parts, ", "), "nothing to compute"), size(e.StoreBytes), size(e.OutBytes), size(e.MemoryBytes))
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

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

// estimator scales the time that one layer takes on this machine.
type estimator struct {
	*transferRun
	Estimate
	timed map[layerKind]time.Duration
}

type layerKind struct {
	hidden, inner int
	precision     graphs.Precision
}

func (r *transferRun) estimate(ctx context.Context) (*Estimate, error) {
	e := estimator{transferRun: r, timed: map[layerKind]time.Duration{}}
	for _, source := range r.sources {
		if err := e.addSource(ctx, source); err != nil {
			return nil, err
		}
	}
	if r.encoder == nil || r.out.has(manifestFile) {
		return &e.Estimate, nil
	}
	return &e.Estimate, e.addTraining(ctx)
}

func (e *estimator) addSource(ctx context.Context, s *source) error {
	dir, err := e.storeDir()
	if err != nil {
		return err
	}
	stored := s.stored()
	held, err := store.Held(dir, stored, e.askedPrecision())
	if err != nil {
		return err
	}
	pieces, words := 0, 0
	for _, sentence := range e.toLabel() {
		if key := store.KeyOf(sentence.Words); !held[key] {
			held[key], pieces = true, pieces+s.checkpoint.Encode(sentence.Words).Pieces()
			e.StoreBytes += stored.Bytes(len(sentence.Words))
		}
		words += len(sentence.Words)
	}
	if pieces == 0 {
		return nil
	}
	weights, err := s.checkpoint.WeightBytes()
	if err != nil {
		return err
	}
	e.MemoryBytes = max(e.MemoryBytes, weights)
	precision := cmp.Or(e.askedPrecision(), graphs.FP32)
	if s.checkpoint.IsONNX() {
		precision = graphs.FP32
	} else if e.askedPrecision() == "" && words >= fewestWordsToRound {
		precision = e.fastPrecision()
		check, err := e.frozenTime(ctx, s.checkpoint.Config, graphs.FP32, 2*sampleWords)
		if e.Extraction += check; err != nil {
			return err
		}
	}
	taken, err := e.frozenTime(ctx, s.checkpoint.Config, precision, pieces)
	e.Extraction += taken
	return err
}

func (e *estimator) addTraining(ctx context.Context) (err error) {
	config, pieces, largestBatch := e.encoder.Config, 0, 0
	for s := range e.lastStage() + 1 {
		run := e.plan(s, e.expectedGain(s))
		all, largest := pieceCounts(run)
		e.Steps, pieces, largestBatch = e.Steps+len(run.Steps), pieces+all, max(largestBatch, largest)
	}
	trainedLayers := config.Layers - e.Settings.FreezeLayers
	trainedShare := float64(trainedLayers) / float64(config.Layers)
	work := float64(pieces)*(1+(trainedLayerCost-1)*trainedShare) + updateCost*trainedShare*float64(e.Steps)
	if e.Training, err = e.frozenTime(ctx, config, e.precision, int(work)); err != nil {
		return err
	}
	_, scored := e.data.scored()
	scoredPieces := e.piecesOf(scored) + e.piecesOf(e.data.dev)*(1+min(e.Settings.Epochs, e.Steps/devInterval)) + e.piecesOf(e.data.unlabeled)*int(e.lastStage())
	if e.Scoring, err = e.frozenTime(ctx, config, graphs.FP32, scoredPieces); err != nil {
		return err
	}

	weights, err := e.encoder.WeightBytes()
	trained := 4 * int64(trainedLayers) * int64(config.Hidden) * int64(4*config.Hidden+2*config.Intermediate)
	state := 3 * trained
	if len(e.data.dev) > 0 {
		state += trained
	}
	if !e.ScoresOnly {
		e.OutBytes = weights
	}
	if e.lastStage() > 0 {
		weights *= int64(e.learnerCount())
		state += weights
	}
	if e.lastStage() > 0 || e.SaveEvery > 0 && e.Training+e.Scoring > e.SaveEvery {
		e.OutBytes = state + max(state, e.OutBytes) // the next state, or the model, is written beside the last
	}
	if !e.device.CUDA {
		weights += 3*trained + activationBytes*int64(largestBatch)*int64(trainedLayers*config.Hidden)
	}
	if e.usesTrainingAPI() {
		weights += 2 * trained // the library's own copy of the weights, and its gradient buffers
	}
	e.MemoryBytes = max(e.MemoryBytes, weights)
	return err
}

func (e *estimator) piecesOf(sentences []*sentence) (pieces int) {
	for _, s := range sentences {
		pieces += e.encoder.Encode(s.Words).Pieces()
	}
	return pieces
}

// frozenTime is that of a forward pass over that many pieces. An ONNX model that doesn't tell its size counts as BERT.
func (e *estimator) frozenTime(ctx context.Context, config encoder.Config, precision graphs.Precision, pieces int) (_ time.Duration, err error) {
	if config.Hidden < config.Intermediate/16 { // of an ONNX model that shows only its logits
		config.Hidden = config.Intermediate / 4
	}
	if config.Layers == 0 || config.Intermediate == 0 {
		config = encoder.Config{Layers: 12, Hidden: 768, Intermediate: 3072}
	}
	kind := layerKind{config.Hidden, config.Intermediate, precision}
	if _, found := e.timed[kind]; !found && pieces > 0 {
		e.timed[kind], err = timeLayer(ctx, kind, e.runtime())
	}
	return e.timed[kind] * time.Duration(config.Layers*pieces), err
}
