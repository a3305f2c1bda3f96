package aggregation

import (
	"fmt"
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// Level says how finely the sources' weights α may vary (§2.2).
type Level string

// The levels, from coarse to fine.
const (
	Uniform Level = "uniform" // every source counts the same
	Lang    Level = "lang"    // one learnt weight per source
	Sent    Level = "sent"    // by attention, per sentence
	Sub     Level = "sub"     // by attention, per word
)

// The fixed combiners, beside Uniform.
const (
	Max  Level = "max"  // each word takes its most confident source
	Vote Level = "vote" // each source counts the same, and gives only its likeliest label
)

// Levels lists them all.
var Levels = []Level{Uniform, Max, Vote, Lang, Sent, Sub}

// Learns reports whether the level has weights of its own.
func (l Level) Learns() bool { return l == Lang || l.Attends() }

// Attends reports whether α depends on the states.
func (l Level) Attends() bool { return l == Sent || l == Sub }

// tieBreak is the part of a vote that follows the source's distribution. It decides only between equal counts.
const tieBreak = 1e-3

const (
	// WeightPrefix starts the name of each of the aggregator's weights.
	WeightPrefix = "aggregator."
	// LangWeight has the logarithms of α at the level Lang, but for a constant.
	LangWeight = WeightPrefix + "lang"
)

// View is the aggregated source view.
type View struct {
	Task    corpus.Task
	Labels  []string
	Level   Level
	Sources []Source
	// Name sets the inputs and weights of a second view apart from the first one's.
	Name string
	// SharedAttention gives all sources one matrix W. They must then have one hidden size.
	SharedAttention bool
	// Apart keeps the target view's opinion out of the labels that a source lacks, so that the two views can be compared.
	Apart   bool
	Weights graphs.Tensors
}

// Aggregated is the view's reading of a batch.
type Aggregated struct {
	Distribution graphs.Value // p_S, [words, labels]
	Trust        graphs.Value // α, [words, sources]
}

// Initialize gives the view the weights that make α uniform, for a target of the given hidden size.
func (v *View) Initialize(hidden int) {
	v.Weights = graphs.Tensors{}
	if v.Level == Lang {
		v.Weights[LangWeight+v.Name] = graphs.Zeros(len(v.Sources))
	}
	if !v.Level.Attends() {
		return
	}
	for k, source := range v.Sources {
		v.Weights[v.attentionWeight(k)] = graphs.Zeros(hidden, source.Hidden)
	}
}

// Forward mixes the sources' distributions over tags, or over heads. It sends no gradient into
// the target view, which may be nil at a level that learns nothing.
func (v View) Forward(target *task.Tagged) Aggregated {
	width := task.HeadFor(v.Task).Columns(len(v.Labels))
	sources := make([]graphs.Value, len(v.Sources))
	for k := range sources {
		sources[k] = graphs.Input(v.sourceInput(k, "labels"), graphs.Float32, encoder.Words, width)
	}
	say := v.say(sayInput)
	trust := v.trust(sources, say, target)
	var logits *graphs.Value
	if target != nil {
		logits = &target.Logits
	}
	if !v.overHeads() {
		sources = v.complete(sources, logits)
	}
	return Aggregated{Distribution: v.orTarget(v.mix(sources, trust), say, logits), Trust: trust}
}

// mix returns p_S = Σ_k α_k · p_k.
func (v View) mix(sources []graphs.Value, trust graphs.Value) graphs.Value {
	for k := 0; k < len(sources) && v.Level == Vote; k++ {
		sources[k] = sources[k].IsLargest().Scale(1 - tieBreak).Add(sources[k].Scale(tieBreak))
	}
	mixture := sources[0].Mul(trust.Column(0))
	for k := 1; k < len(sources); k++ {
		mixture = mixture.Add(sources[k].Mul(trust.Column(k)))
	}
	return mixture
}

// trust returns α [words, sources].
func (v View) trust(sources []graphs.Value, say graphs.Value, target *task.Tagged) graphs.Value {
	zeros := graphs.Stack(slices.Repeat([]graphs.Value{sources[0].Column(0).Scale(0)}, len(sources))...)
	scores := zeros
	switch v.Level {
	case Uniform, Vote:
	case Max:
		confidences := make([]graphs.Value, len(sources))
		for k, source := range sources {
			confidences[k] = source.Dot(source.IsLargest())
		}
		return v.bar(graphs.Stack(confidences...), say).IsLargest()
	case Lang:
		scores = zeros.Add(v.Weights.Parameter(LangWeight + v.Name))
	case Sent:
		scores = v.attend(target.Sentences).Rows(target.Owners)
	case Sub:
		scores = v.attend(target.Words)
	}
	return v.bar(scores, say).Softmax()
}

// attend scores each source by query · W_k · key_k / √d, giving [queries, sources].
func (v View) attend(states graphs.Value) graphs.Value {
	query := states.Detach()
	projected := map[string]graphs.Value{} // a shared W is applied once
	scores := make([]graphs.Value, len(v.Sources))
	for k, source := range v.Sources {
		name := v.attentionWeight(k)
		if _, done := projected[name]; !done {
			projected[name] = query.MatMul(v.Weights.Parameter(name))
		}
		key := graphs.Input(v.sourceInput(k, "states"), graphs.Float16, query.Shape()[0], graphs.Fixed(source.Hidden))
		scores[k] = projected[name].Dot(key.Float()).Scale(1 / math.Sqrt(float64(source.Hidden)))
	}
	return graphs.Stack(scores...)
}

// Feed adds the inputs of Forward and Relations. batch holds the soft labels by sentence, then by source.
func (v View) Feed(inputs graphs.Tensors, batch [][]SoftLabels, table task.Table) {
	if v.overHeads() {
		v.FeedRoles(inputs, batch)
	}
	v.feedSay(inputs, sayInput, batch)
	for k, source := range v.Sources {
		var states []float16.Float16
		for _, sentence := range batch {
			switch v.Level {
			case Uniform, Max, Vote, Lang:
			case Sent:
				states = append(states, sentence[k].States[:source.Hidden]...)
			case Sub:
				states = append(states, sentence[k].States[source.Hidden:]...)
			}
		}
		inputs[v.sourceInput(k, "labels")] = table.Spread(v.distributions(k, batch))
		inputs[v.sourceInput(k, "states")] = graphs.NewTensor(states, len(states)/source.Hidden, source.Hidden)
	}
}

// distributions returns a source's probabilities for each sentence: over the target's labels, or over heads.
func (v View) distributions(k int, batch [][]SoftLabels) [][]float32 {
	source, sentences := v.Sources[k], make([][]float32, len(batch))
	aligner := labels.NewAligner(v.Task, source.Mapping, v.Labels, source.IOB2)
	for i, sentence := range batch {
		sentences[i] = sentence[k].Probabilities
		if !v.overHeads() {
			sentences[i] = aligner.Align(sentences[i])
		}
	}
	return sentences
}

// overHeads reports whether the first distribution is over heads, which every source knows, and the labels come second.
func (v View) overHeads() bool { return task.HeadFor(v.Task).Roles() > 0 }

func (v View) attentionWeight(k int) string {
	if v.SharedAttention {
		return WeightPrefix + "attention" + v.Name
	}
	return fmt.Sprintf("%sattention%s.%d", WeightPrefix, v.Name, k)
}

func (v View) sourceInput(k int, part string) string {
	return fmt.Sprintf("source%s.%d.%s", v.Name, k, part)
}
