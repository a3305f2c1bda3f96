package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
)

const (
	// agreedPercent of the sample's words must keep their float32 label.
	agreedPercent = 99
	// A text of fewer words is done in float32 in about the time that the check would take.
	fewestWordsToRound = 2 * sampleWords
)

// freeze opens the source for extraction.
func (e *extraction) freeze(ctx context.Context) (*network.Frozen, graphs.Precision, error) {
	source, err := network.Load(e.checkpoint, graphs.FP32)
	if err != nil {
		return nil, "", err
	}
	parts := []network.Part{network.Target, network.SentenceState, network.WordStates}
	if source.Head == task.Parser {
		parts = append(parts, network.Roles)
	}
	// An ONNX model has one precision, its own. The store finds its labels under the one that was asked for.
	precision := cmp.Or(e.askedPrecision(), graphs.FP32)
	if e.checkpoint.IsONNX() {
		e.noteOwnPrecision(e.checkpoint.Name)
	} else {
		if precision, err = e.choosePrecision(ctx, source); err != nil {
			return nil, "", err
		}
		source.Target.Precision = precision
	}
	frozen, err := source.Freeze(ctx, e.runtime(), parts...)
	return frozen, precision, err
}

func (o Options) noteOwnPrecision(model string) {
	if o.askedPrecision() != "" {
		o.notify("%s is an ONNX model and runs as it is, whatever --precision says", model)
	}
}

// choosePrecision takes the one that was asked for, or else the device's fast one if that agrees with float32 on the sample.
func (e *extraction) choosePrecision(ctx context.Context, source network.Network) (graphs.Precision, error) {
	if asked := e.askedPrecision(); asked != "" || e.exact || e.sample.offered < fewestWordsToRound {
		return cmp.Or(asked, graphs.FP32), nil
	}
	fast := e.fastPrecision()
	exact, err := e.labelSample(ctx, source, graphs.FP32)
	if err != nil {
		return "", err
	}
	rounded, err := e.labelSample(ctx, source, fast)
	if errors.Is(err, network.ErrNotANumber) {
		e.notify("source %s: %s overflows; using fp32", e.checkpoint.Name, fast)
		return graphs.FP32, nil
	} else if err != nil {
		return "", err
	}
	agreed, chosen := compareLabels(exact, rounded), graphs.FP32
	if agreed.holds() {
		chosen = fast
	}
	e.notify("source %s: %s agrees with fp32 on %v; using %s", e.checkpoint.Name, fast, agreed, chosen)
	return chosen, nil
}

// labelSample returns the likeliest label of each word of the sample. A parser's includes the head.
func (e *extraction) labelSample(ctx context.Context, source network.Network, precision graphs.Precision) ([]string, error) {
	source.Target.Precision = precision
	predictor, err := source.Predictor(ctx, e.runtime(), task.NewDecoder("", e.checkpoint.Labels, task.Argmax), network.Target)
	if err != nil {
		return nil, err
	}
	examples := examplesOf(e.sample.sentences(), e.checkpoint)
	advance := e.stage(fmt.Sprintf("trying %s in %s", e.checkpoint.Name, precision), len(examples))
	labels := make([][]string, len(examples))
	err = predictor.Predict(ctx, examples, func(i int, predicted network.Predicted) {
		prediction := predicted.Views[network.Target]
		labels[i] = prediction.Tags
		for word, head := range prediction.Heads {
			labels[i][word] += " " + strconv.Itoa(head)
		}
		advance(1)
	})
	return slices.Concat(labels...), errors.Join(err, predictor.Close())
}

// outsideLabel returns a source's O, or "" if it tags no entities. A label that most words get counts as O under any name.
func outsideLabel(given []string) (outside string) {
	counts := map[string]int{}
	for _, label := range given {
		if counts[label]++; strings.EqualFold(label, "O") {
			return label
		} else if 2*counts[label] > len(given) {
			outside = label
		}
	}
	return outside
}

// agreement counts entity words apart, since the many others would hide a change in them.
type agreement struct{ entities, others tally }

type tally struct{ same, words int }

// compareLabels takes a word for an entity word if either side does.
func compareLabels(exact, rounded []string) (a agreement) {
	outside := outsideLabel(exact)
	for word := range exact {
		group := &a.others
		if outside != "" && (exact[word] != outside || rounded[word] != outside) {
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
