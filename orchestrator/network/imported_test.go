package network_test

import (
	"cmp"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/network"
)

// foreign is an ONNX tagger of a made-up architecture. A state is the piece's row of a table, plus a tenth
// of the number of pieces that the mask lets through, so that any padding that leaks in shows.
type foreign struct {
	integers                     graphs.Type // by default int64
	rows, length                 int         // if fixed
	noMask, positions, types     bool
	half                         bool
	hidesClassifier, givesStates bool
	noHead                       bool
	file                         string
}

func (f foreign) states(p *plain, pieces []int32) (states [][]float64) {
	for position, id := range pieces {
		x := p.row("pieces", int(id), vocabulary, hidden)
		if floats.AddConst(float64(len(pieces))/10, x); f.positions {
			floats.Add(x, p.row("positions", 2+position, positions, hidden)) // as MPNet counts
		}
		states = append(states, x)
	}
	return states
}

func (f foreign) logits(p *plain, pieces []int32) (logits [][]float64) {
	for _, x := range f.states(p, pieces) {
		logits = append(logits, p.dense("classifier", x, len(labels)))
	}
	return logits
}

func (f foreign) write(t *testing.T, p *plain) string {
	f.logits(p, []int32{0})
	batch, sequence := graphs.Free("batch"), graphs.Free("sequence")
	if f.rows > 0 {
		batch, sequence = graphs.Fixed(f.rows), graphs.Fixed(f.length)
	}
	var inputs []graphs.Value
	input := func(name string) graphs.Value {
		inputs = append(inputs, graphs.Input(name, cmp.Or(f.integers, graphs.Int64), batch, sequence))
		return inputs[len(inputs)-1]
	}
	ids := input("input_ids")
	mask := ids.Float().Scale(0).Shift(1)
	if !f.noMask {
		mask = input("attention_mask").Float()
	}
	one, width := graphs.Fixed(1), graphs.Fixed(hidden)
	x := p.weights.Parameter("pieces").Rows(ids).Add(mask.SumLast().Scale(0.1).Unflatten(ids, batch, one, one))
	if f.positions {
		x = x.Add(p.weights.Parameter("positions").Rows(input("position_ids")))
	}
	if f.types {
		x = x.Add(input("token_type_ids").Float().Unflatten(ids, batch, sequence, one))
	}
	logits := x.Reshape(graphs.Free("pieces"), width).Linear(p.weights.Parameter("classifier.weight"), p.weights.Parameter("classifier.bias"))
	if logits = logits.Unflatten(ids, batch, sequence, logits.Shape().Last()); f.hidesClassifier {
		logits = logits.Transpose(0, 1, 2)
	}
	if f.half {
		logits, x = logits.Cast(graphs.Float16), x.Cast(graphs.Float16)
	}
	var outputs []graphs.Output
	if f.givesStates {
		outputs = append(outputs, graphs.Output{Name: "last_hidden_state", Value: x})
	}
	if !f.noHead {
		outputs = append(outputs, graphs.Output{Name: "logits", Value: logits})
	}
	dir := folder(t, "mpnet", `"pad_token_id": 1`)
	must(0, os.Mkdir(filepath.Join(dir, "onnx"), 0o755))
	content := must(io.ReadAll(graphs.Export(inputs, outputs...).Files("model", graphs.InlineLimit)["model"]))
	must(0, os.WriteFile(filepath.Join(dir, cmp.Or(f.file, "model.onnx")), content, 0o644))
	return dir
}

func TestAnONNXTaggerRunsAsItIs(t *testing.T) {
	for name, f := range map[string]foreign{
		"usual":              {types: true},
		"in a subfolder":     {file: "onnx/model.onnx"},
		"int32 positions":    {integers: graphs.Int32, positions: true, types: true},
		"without a mask":     {noMask: true},
		"fixed shape":        {rows: 3, length: 20, positions: true},
		"fixed and long":     {rows: 1, length: 40},
		"float16 states":     {half: true, hidesClassifier: true, givesStates: true},
		"nothing but logits": {hidesClassifier: true},
	} {
		t.Run(name, func(t *testing.T) {
			p, bound := &plain{weights: graphs.Tensors{}}, map[bool]float64{false: 1e-4, true: 0.02}[f.half]
			model, readings := read(t, f.write(t, p), network.Logits, network.Target, network.WordStates, network.SentenceState)
			logits := func(pieces []int32) [][]float64 { return f.logits(p, pieces) }
			states := func(pieces []int32) [][]float64 { return f.states(p, pieces) }
			if f.hidesClassifier && !f.givesStates {
				states = logits
			}
			probabilities := func(pieces []int32) [][]float64 {
				rows := logits(pieces)
				for _, row := range rows {
					total := floats.LogSumExp(row)
					for i := range row {
						row[i] = math.Exp(row[i] - total)
					}
				}
				return rows
			}
			for i, words := range sentences {
				near(t, "logits", byWord(model, words, logits), readings[i][network.Logits], bound)
				near(t, "probabilities", byWord(model, words, probabilities), readings[i][network.Target], bound)
				near(t, "word states", byWord(model, words, states), readings[i][network.WordStates], bound)
				near(t, "sentence state", narrow(states(model.Encode(words)[0].Pieces)[0]), readings[i][network.SentenceState], bound)
			}
			if windows := len(model.Encode(sentences[4])); windows < 3 || len(readings[0][network.SentenceState]) != model.Config.Hidden {
				t.Errorf("%d windows, and Hidden is %d", windows, model.Config.Hidden)
			}
		})
	}
}

func TestAnONNXEncoderIsNoSource(t *testing.T) {
	dir := foreign{givesStates: true, noHead: true}.write(t, &plain{weights: graphs.Tensors{}})
	if _, err := network.Load(must(checkpoint.Open(t.Context(), dir, nil)), graphs.FP32); err == nil || !strings.Contains(err.Error(), "no trained head") {
		t.Errorf("error %v", err)
	}
}
