package source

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

func (m *model) checksPrecision(words int) bool {
	return m.host.AskedPrecision() == "" && m.use == Teaching && words >= fewestWordsToRound
}

// choosePrecision takes the one that was asked for, or else the device's fast one if that agrees with float32 on the sample.
func (m *model) choosePrecision(ctx context.Context, source network.Network, text sample) (graphs.Precision, error) {
	if !m.checksPrecision(text.offered) {
		return cmp.Or(m.host.AskedPrecision(), graphs.FP32), nil
	}
	fast := m.host.FastPrecision()
	exact, err := m.labelSample(ctx, source, text, graphs.FP32)
	if err != nil {
		return "", err
	}
	rounded, err := m.labelSample(ctx, source, text, fast)
	if errors.Is(err, network.ErrNotANumber) {
		m.host.Say("source %s: %s overflows; using fp32", m.about.Name, fast)
		return graphs.FP32, nil
	} else if err != nil {
		return "", err
	}
	agreed, chosen := compareLabels(exact, rounded), graphs.FP32
	if agreed.holds() {
		chosen = fast
	}
	m.host.Say("source %s: %s agrees with fp32 on %v; using %s", m.about.Name, fast, agreed, chosen)
	return chosen, nil
}

// labelSample returns the likeliest label of each word of the sample. A parser's includes the head.
func (m *model) labelSample(ctx context.Context, source network.Network, text sample, precision graphs.Precision) ([]string, error) {
	source.Target.Precision = precision
	predictor, err := source.Predictor(ctx, m.host.Runtime, task.NewDecoder("", m.about.Labels, task.Argmax), network.Target)
	if err != nil {
		return nil, err
	}
	examples := network.Examples(text.sentences(), m.about.Model)
	advance := m.host.Stage(fmt.Sprintf("trying %s in %s", m.about.Name, precision), len(examples))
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
		counts[label]++
		if strings.EqualFold(label, "O") {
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
		group.words++
		if exact[word] == rounded[word] {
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
