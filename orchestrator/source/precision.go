package source

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

var exact = store.Arithmetic{Precision: graphs.FP32}

// arithmeticOf says how the host computes in a precision.
func arithmeticOf(h host.Host, precision graphs.Precision) store.Arithmetic {
	if precision == graphs.FP32 {
		return exact
	}
	set, _ := h.Runtime.InstructionSet() // selecting the device has reported any error
	kind, _, steppedDown := strings.Cut(set, ",")
	switch target := h.Runtime.Target(); {
	case h.Runtime.Device.CUDA:
		kind = "cuda"
	case !target.Kernels && target.Saturates:
		kind = runtime.GOARCH + "-7bit"
	case !target.Kernels:
		kind = runtime.GOARCH
	case steppedDown:
		kind += "-mixed"
	}
	return store.Arithmetic{Precision: precision, Kind: kind}
}

func (m *model) fast() store.Arithmetic { return arithmeticOf(m.host, m.host.FastPrecision()) }

// arithmetic is the one that the model runs in, by what is known of it so far.
func (m *model) arithmetic() store.Arithmetic {
	switch {
	case m.about.Model.IsONNX(): // it has one precision, its own
		return exact
	case m.host.AskedPrecision() != "":
		return arithmeticOf(m.host, m.host.AskedPrecision())
	case m.verdicts[m.fast()].Passed:
		return m.fast()
	default:
		return exact
	}
}

// trusts reports whether the job may use stored labels that were computed so.
func (m *model) trusts(stored store.Arithmetic) bool {
	switch {
	case m.about.Model.IsONNX():
		return true
	case m.host.AskedPrecision() != "":
		return stored.Precision == m.host.AskedPrecision()
	case stored.Precision == graphs.FP32:
		return true
	case stored.Kind == "": // the first release did not record it
		return m.verdicts[m.fast()].Passed
	default:
		return m.verdicts[stored].Passed
	}
}

func (m *model) awaitsVerdict() bool {
	_, judged := m.verdicts[m.fast()]
	return !judged && m.host.AskedPrecision() == "" && !m.about.Model.IsONNX()
}

// check comes to a verdict on the device's fast precision. It leaves the model loaded in that.
func (m *model) check(ctx context.Context, text sample) error {
	examples := network.Examples(text.sentences(), m.about.Model)
	advance := m.host.Stage("checking "+m.about.Name, 2*len(examples))
	readIn := func(precision graphs.Precision) ([]aggregation.SoftLabels, error) {
		labels, err := team{m}.read(ctx, precision, examples, advance)
		if err != nil {
			return nil, err
		}
		return labels[0], nil
	}
	reference, err := readIn(graphs.FP32)
	if err != nil {
		return err
	}
	verdict := store.Verdict{Arithmetic: m.fast(), Distance: 1}
	rounded, err := readIn(verdict.Precision)
	if err == nil {
		verdict.Distance = distance(reference, rounded, m.columns(), countWords(examples))
	} else if !errors.Is(err, network.ErrNotANumber) {
		return err
	}
	verdict.Passed = verdict.Distance <= mostDistance
	m.verdicts[verdict.Arithmetic] = verdict
	return nil
}

// columns names those of the model's probabilities, if they are labels.
func (m *model) columns() []string {
	if m.about.Model.Head != task.Tagger {
		return nil
	}
	return m.about.Model.Labels
}

func countWords(examples []network.Example) (words int) {
	for _, example := range examples {
		words += example.Words
	}
	return words
}

// describePrecision says which precision the model runs in, and why. It is empty if no check has decided that.
func (m *model) describePrecision() string {
	verdict, judged := m.verdicts[m.fast()]
	if !judged || m.host.AskedPrecision() != "" {
		return ""
	}
	return fmt.Sprintf("%s is %.1f%% from fp32, where %g%% is allowed; using %s",
		verdict.Precision, 100*verdict.Distance, 100*mostDistance, m.arithmetic().Precision)
}

// ChoosePrecision returns the one in which a tagger or parser should read a text: the one that was asked for,
// or else the device's fast one if the model passes the check on a sample. It keeps nothing.
func ChoosePrecision(ctx context.Context, h host.Host, reader *checkpoint.Checkpoint, text dataset.Text) (_ graphs.Precision, err error) {
	m, err := newModel(h.Quiet(), Tagging, About{Name: reader.Name, Head: reader.Head, Model: reader})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	if err := m.checkOn(ctx, text); err != nil {
		return "", err
	}
	if description := m.describePrecision(); description != "" {
		h.Say("%s: %s", reader.Name, description)
	}
	return m.arithmetic().Precision, nil
}

// checkOn runs the check if it is due, for a model that has no store.
func (m *model) checkOn(ctx context.Context, text dataset.Text) error {
	if !m.awaitsVerdict() {
		return nil
	}
	var drawn sample
	for words, err := range text {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		drawn.offer(store.KeyOf(words), words)
	}
	if !drawn.isWorthChecking() {
		return nil
	}
	return m.check(ctx, drawn)
}

// NoteOwnPrecision tells a user who asked for a precision that an ONNX model ignores it, and one with a GPU that it can't use that.
func NoteOwnPrecision(h host.Host, model *checkpoint.Checkpoint) {
	if h.AskedPrecision() != "" {
		h.Say("%s is an ONNX model and runs as it is, whatever --precision says", model.Name)
	}
	if h.Runtime.Device.CUDA && model.IsQuantized() {
		h.Say("%s multiplies integers, so it runs on the CPU; for the GPU, export it with --precision fp16", model.Name)
	}
}
