package network_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

const vocabulary, positions, hidden, heads, inner = 57, 32, 16, 2, 24

var (
	labels = []string{"O", "B-PER", "I-PER"}
	// The last needs several windows.
	sentences = [][]string{{"a"}, {"ab", "c", "def"}, {"x", "y"}, {"gh", "i"}, strings.Fields(strings.Repeat("the quick brown fox ", 6))}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, what string, want, got []float32, bound float64) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateApprox(0, bound)); difference != "" || len(got) == 0 {
		t.Errorf("%s: %s", what, difference)
	}
}

// read runs the model in dir on the sentences.
func read(t *testing.T, dir string, parts ...network.Part) (*checkpoint.Checkpoint, []network.Reading) {
	model := must(checkpoint.Open(t.Context(), dir, nil))
	frozen := must(must(network.Load(model, graphs.FP32)).Freeze(t.Context(), runtime.Options{Threads: 1}, parts...))
	examples, readings := make([]network.Example, len(sentences)), make([]network.Reading, len(sentences))
	for i, words := range sentences {
		examples[i] = network.Example{Words: len(words), Pieces: model.Encode(words)}
	}
	must(0, frozen.Read(t.Context(), examples, func(i int, reading network.Reading) error {
		readings[i] = reading
		return nil
	}))
	must(0, frozen.Close())
	return model, readings
}

// byWord returns what compute gives at the first piece of each word.
func byWord(model *checkpoint.Checkpoint, words []string, compute func(pieces []int32) [][]float64) (rows []float32) {
	for _, window := range model.Encode(words) {
		computed := compute(window.Pieces)
		for _, first := range window.Firsts {
			rows = append(rows, narrow(computed[first])...)
		}
	}
	return rows
}

func narrow(row []float64) (narrowed []float32) {
	for _, number := range row {
		narrowed = append(narrowed, float32(number))
	}
	return narrowed
}

// plain is a one-layer tagger in plain Go, under transformers' names. It draws each weight when it first needs it.
type plain struct {
	prefix, config   string
	layer            []string // query, key, value, output, norm, expand, contract, norm
	embedding, first int
	hasTypes         bool
	weights          graphs.Tensors
}

func architectures() map[string]*plain {
	const sizes = `"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 24, "type_vocab_size": 2`
	layer := func(prefix, names string) (full []string) {
		for name := range strings.FieldsSeq(names) {
			full = append(full, prefix+".layer.0."+name)
		}
		return full
	}
	bert := layer("encoder", `attention.self.query attention.self.key attention.self.value attention.output.dense
		attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm`)
	distilled := layer("transformer", "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm")
	return map[string]*plain{
		"bert":        {"bert.", sizes + `, "embedding_size": 4`, bert, hidden, 0, true, graphs.Tensors{}},
		"roberta":     {"roberta.", sizes, bert, hidden, 2, true, graphs.Tensors{}},
		"xlm-roberta": {"roberta.", sizes + `, "pad_token_id": 1`, bert, hidden, 2, true, graphs.Tensors{}},
		"camembert":   {"roberta.", sizes + `, "pad_token_id": 0`, bert, hidden, 1, true, graphs.Tensors{}},
		"electra":     {"electra.", sizes + `, "embedding_size": 6`, bert, 6, 0, true, graphs.Tensors{}},
		"distilbert":  {"distilbert.", `"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 24, "layer_norm_eps": 1`, distilled, hidden, 0, false, graphs.Tensors{}},
	}
}

// row returns one row of a weight, or with no row count all of a vector.
func (p *plain) row(name string, row int, dims ...int) (elements []float64) {
	if !strings.HasPrefix(name, "classifier") {
		name = p.prefix + name
	}
	if _, drawn := p.weights[name]; !drawn {
		p.weights[name] = graphs.Normal(rand.New(rand.NewPCG(1, uint64(len(p.weights)))), 0.5, dims...)
	}
	width := dims[len(dims)-1]
	for _, number := range p.weights[name].Floats()[row*width:][:width] {
		elements = append(elements, float64(number))
	}
	return elements
}

func (p *plain) dense(name string, x []float64, width int) []float64 {
	y := p.row(name+".bias", 0, width)
	for i := range y {
		y[i] += floats.Dot(x, p.row(name+".weight", i, width, len(x)))
	}
	return y
}

func (p *plain) norm(name string, x, residual []float64) []float64 {
	floats.Add(x, residual)
	mean, deviation := stat.PopMeanStdDev(x, nil)
	floats.AddConst(-mean, x)
	floats.Mul(x, p.row(name+".weight", 0, len(x)))
	return floats.AddScaledTo(x, p.row(name+".bias", 0, len(x)), 1/deviation, x)
}

func (p *plain) logits(pieces []int32) (logits [][]float64) {
	var states, keys, values [][]float64
	for position, id := range pieces {
		x := p.row("embeddings.word_embeddings.weight", int(id), vocabulary, p.embedding)
		if p.hasTypes {
			floats.Add(x, p.row("embeddings.token_type_embeddings.weight", 0, 2, p.embedding))
		}
		x = p.norm("embeddings.LayerNorm", x, p.row("embeddings.position_embeddings.weight", p.first+position, positions, p.embedding))
		if p.embedding != hidden {
			x = p.dense("embeddings_project", x, hidden)
		}
		states, keys, values = append(states, x), append(keys, p.dense(p.layer[1], x, hidden)), append(values, p.dense(p.layer[2], x, hidden))
	}
	for _, x := range states {
		x = p.norm(p.layer[4], p.dense(p.layer[3], attend(p.dense(p.layer[0], x, hidden), keys, values), hidden), x)
		wide := p.dense(p.layer[5], x, inner)
		for i, number := range wide {
			wide[i] = number * (1 + math.Erf(number/math.Sqrt2)) / 2
		}
		logits = append(logits, p.dense("classifier", p.norm(p.layer[7], p.dense(p.layer[6], wide, hidden), x), len(labels)))
	}
	return logits
}

func attend(query []float64, keys, values [][]float64) []float64 {
	const width = hidden / heads
	context := make([]float64, hidden)
	for start := 0; start < hidden; start += width {
		var scores []float64
		for _, key := range keys {
			scores = append(scores, floats.Dot(query[start:][:width], key[start:][:width])/math.Sqrt(width))
		}
		for i, value := range values {
			floats.AddScaled(context[start:][:width], math.Exp(scores[i]-floats.LogSumExp(scores)), value[start:][:width])
		}
	}
	return context
}

// folder writes a tokenizer and a configuration, but no weights.
func folder(t *testing.T, modelType, keys string) string {
	dir := t.TempDir()
	config := fmt.Sprintf(`{"model_type": %q, "vocab_size": %d, "max_position_embeddings": %d, "id2label": {"0": "O", "1": "B-PER", "2": "I-PER"}, %s}`,
		modelType, vocabulary, positions, keys)
	// The tokenizer is written out in full, so that the model type doesn't choose another.
	must(0, checkpointtest.Model{Hidden: 2}.Write(dir))
	for name, content := range must(checkpoint.Open(t.Context(), dir, nil)).Tokenizer.Files() {
		must(0, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	must(0, os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o644))
	must(0, os.Remove(filepath.Join(dir, "model.safetensors")))
	return dir
}

func (p *plain) write(t *testing.T, modelType string) *checkpoint.Checkpoint {
	dir := folder(t, modelType, p.config)
	p.logits([]int32{0})
	must(0, checkpoint.WriteTensors(filepath.Join(dir, "model.safetensors"), p.weights))
	return must(checkpoint.Open(t.Context(), dir, nil))
}

func (p *plain) compare(t *testing.T, dir string, bound float64) {
	t.Helper()
	model, readings := read(t, dir, network.Logits)
	for i, words := range sentences {
		near(t, fmt.Sprint("sentence ", i), byWord(model, words, p.logits), readings[i][network.Logits], bound)
	}
}

func TestEveryArchitectureMatchesAPlainImplementation(t *testing.T) {
	for modelType, p := range architectures() {
		t.Run(modelType, func(t *testing.T) {
			model, saved := p.write(t, modelType), t.TempDir()
			p.compare(t, model.Name, 1e-4)
			must(0, model.Save(saved, task.Tagger, must(model.TaggerWeights()), labels, nil))
			if !cmp.Equal(must(checkpoint.ReadTensors(filepath.Join(saved, "model.safetensors"))), p.weights) {
				t.Error("the saved weights have other names or values")
			}
			p.compare(t, saved, 1e-4)
		})
	}
}

func TestEveryArchitectureExportsAndRunsAgain(t *testing.T) {
	for modelType, p := range architectures() {
		model := p.write(t, modelType)
		for precision, bound := range map[graphs.Precision]float64{graphs.FP32: 1e-4, graphs.FP16: 0.03, graphs.INT8: 0.6} {
			t.Run(modelType+" "+string(precision), func(t *testing.T) {
				dir := t.TempDir()
				must(0, model.Export(dir, precision, graphs.InlineLimit))
				p.compare(t, dir, bound)
				if content := string(must(os.ReadFile(filepath.Join(dir, "model.onnx")))); strings.Contains(content, "com.microsoft") {
					t.Error("an operator is not standard")
				}
			})
		}
	}
}

// The limit stands in for protobuf's 2 GB.
func TestAModelOverTheLimitIsExportedWithExternalData(t *testing.T) {
	p, dir := architectures()["bert"], t.TempDir()
	must(0, p.write(t, "bert").Export(dir, graphs.FP32, 1000))
	if data := must(os.ReadFile(filepath.Join(dir, "model.onnx_data"))); !strings.Contains(string(data), string(p.weights["bert."+p.layer[5]+".weight"].Bytes)) {
		t.Error("a weight is not in the data file")
	}
	p.compare(t, dir, 1e-4)
}

// runExport runs an exported model as another program would, on one row with padding on both sides.
func runExport(t *testing.T, model *checkpoint.Checkpoint, pieces []int32, left, right int, outputs ...string) graphs.Tensors {
	dir, length := t.TempDir(), left+len(pieces)+right
	must(0, model.Export(dir, graphs.FP32, graphs.InlineLimit))
	ids, mask := make([]int64, 2*length), slices.Repeat([]int64{1}, 2*length) // the first row is another sentence's
	clear(mask[length:])
	for i, id := range pieces {
		ids[length+left+i], mask[length+left+i] = int64(id), 1
	}
	program := graphs.Program{ONNX: must(os.ReadFile(filepath.Join(dir, "model.onnx"))), Inputs: []string{"input_ids", "attention_mask"}, Outputs: outputs}
	session := must(runtime.Open(t.Context(), program, runtime.Options{Threads: 1}))
	defer func() { must(0, session.Close()) }()
	return must(session.Run(graphs.Tensors{"input_ids": graphs.NewTensor(ids, 2, length), "attention_mask": graphs.NewTensor(mask, 2, length)}))
}

func TestAnExportIsRightWithPaddingOnEitherSide(t *testing.T) {
	p, pieces := architectures()["roberta"], []int32{2, 9, 10, 3}
	logits := runExport(t, p.write(t, "roberta"), pieces, 2, 1, "logits")["logits"]
	near(t, "logits", narrow(slices.Concat(p.logits(pieces)...)), logits.Floats()[(7+2)*len(labels):][:4*len(labels)], 1e-4)
}

func TestAnExportedParserScoresAsTheParserDoes(t *testing.T) {
	start, dir := architectures()["roberta"].write(t, "roberta"), t.TempDir()
	weights := must(start.EncoderWeights())
	for name, shape := range task.Parser.Shapes(hidden, len(labels)) {
		weights[name] = graphs.Normal(rand.New(rand.NewPCG(1, uint64(len(name)))), 0.1, shape...)
	}
	must(0, start.Save(dir, task.Parser, weights, labels, nil))
	model, readings := read(t, dir, network.Logits, network.Roles)
	reading, window, arcs := readings[1], model.Encode(sentences[1])[0], []int{3, 0, 1}
	inputs := graphs.Tensors{"roles": graphs.NewTensor(reading[network.Roles], 4, task.RolesWidth)}
	task.FeedArcs(inputs, arcs)
	program := must(network.Load(model, graphs.FP32)).CompileRelations(graphs.Target{}, network.Logits)
	session := must(runtime.Open(t.Context(), program, runtime.Options{Standard: true}))
	relations := must(session.Run(inputs))["logits"].Floats()
	must(0, session.Close())

	got, length := runExport(t, model, window.Pieces, 0, 2, "head_logits", "relation_logits"), len(window.Pieces)+2
	nodes := append([]int32{0}, window.Firsts...)
	for word, first := range window.Firsts {
		row := (length + int(first)) * length
		for head, piece := range nodes {
			if head != 1+word {
				near(t, "head", reading[network.Logits][4*word+head:][:1], got["head_logits"].Floats()[row+int(piece):][:1], 1e-4)
			}
		}
		near(t, "relations", relations[3*word:][:3], got["relation_logits"].Floats()[3*(row+int(nodes[arcs[word]])):][:3], 1e-4)
	}
}
