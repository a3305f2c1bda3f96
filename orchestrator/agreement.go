package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
)

const (
	// agreedPercent of the sample's words must keep their float32 label.
	agreedPercent = 99
	// A text of fewer words is done in float32 in about the time that the check would take.
	fewestWordsToRound = 2 * sampleWords
)

// freeze opens the source in the precision that was asked for, or else in the device's
// fast one if that agrees with float32 on the sample.
func (e *extraction) freeze(ctx context.Context) (*network.Frozen, graphs.Precision, error) {
	weights, err := e.checkpoint.TaggerWeights()
	if err != nil {
		return nil, "", err
	}
	open := func(precision graphs.Precision) (*network.Frozen, graphs.Precision, error) {
		tagger := network.Network{Target: &encoder.Encoder{Config: e.checkpoint.Config, Weights: weights, Precision: precision}}
		frozen, err := tagger.Freeze(ctx, e.runtime(), network.Target, network.SentenceState, network.WordStates)
		return frozen, precision, err
	}
	switch asked := e.askedPrecision(); {
	case asked != "":
		return open(asked)
	case e.exact || e.sample.offered < fewestWordsToRound:
		return open(graphs.FP32)
	}
	fast := graphs.INT8
	if e.device.CUDA {
		fast = graphs.FP16
	}
	var labels [2][]int
	for i, precision := range []graphs.Precision{graphs.FP32, fast} {
		frozen, _, err := open(precision)
		if err != nil {
			return nil, "", err
		}
		labels[i], err = e.labelSample(ctx, frozen, precision)
		if precision == fast && errors.Is(err, network.ErrNotANumber) {
			e.notify("source %s: %s overflows; using fp32", e.checkpoint.Name, fast)
			err, labels[i] = nil, nil
		}
		if err = errors.Join(err, frozen.Close()); err != nil {
			return nil, "", err
		}
	}
	chosen := graphs.FP32
	if labels[1] != nil {
		agreed := compareLabels(labels[0], labels[1], e.outside(labels[0]))
		if agreed.holds() {
			chosen = fast
		}
		e.notify("source %s: %s agrees with fp32 on %v; using %s", e.checkpoint.Name, fast, agreed, chosen)
	}
	return open(chosen)
}

// labelSample returns the likeliest label of each word of the sample.
func (e *extraction) labelSample(ctx context.Context, frozen *network.Frozen, precision graphs.Precision) ([]int, error) {
	examples := examplesOf(e.sample.sentences(), e.checkpoint)
	advance := e.stage(fmt.Sprintf("trying %s in %s", e.checkpoint.Name, precision), "sentences", len(examples))
	labels := make([][]int, len(examples))
	err := frozen.Read(ctx, examples, func(i int, reading network.Reading) {
		for word := range slices.Chunk(reading[network.Target], len(e.checkpoint.Labels)) {
			labels[i] = append(labels[i], slices.Index(word, slices.Max(word)))
		}
		advance(1)
	})
	return slices.Concat(labels...), err
}

// outside returns the source's label O, or -1 if it tags no entities. One that is given
// to most words counts as O under any name.
func (e *extraction) outside(given []int) int {
	counts := make([]int, len(e.checkpoint.Labels))
	for _, label := range given {
		counts[label]++
	}
	if named := slices.IndexFunc(e.checkpoint.Labels, func(label string) bool { return strings.EqualFold(label, "O") }); named >= 0 {
		return named
	}
	return slices.IndexFunc(counts, func(count int) bool { return 2*count > len(given) })
}

// agreement counts entity words apart, since the many others would hide a change in them.
type agreement struct{ entities, others tally }

type tally struct{ same, words int }

// compareLabels takes a word for an entity word if either side does.
func compareLabels(exact, rounded []int, outside int) (a agreement) {
	for word := range exact {
		group := &a.others
		if outside >= 0 && (exact[word] != outside || rounded[word] != outside) {
			group = &a.entities
		}
		if group.words++; exact[word] == rounded[word] {
			group.same++
		}
	}
	return a
}

func (a agreement) holds() bool {
	return 100*a.entities.same >= agreedPercent*a.entities.words && 100*a.others.same >= agreedPercent*a.others.words
}

func (a agreement) String() string {
	if a.entities.words == 0 {
		return fmt.Sprintf("%d of %d words", a.others.same, a.others.words)
	}
	return fmt.Sprintf("%d of %d entity words (%d words in all)", a.entities.same, a.entities.words, a.entities.words+a.others.words)
}
