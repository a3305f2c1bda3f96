package aggregation

import (
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// A source may have no say on a word. It then gets no weight there.

// barred makes a weight exactly zero beside any source that has a say.
const barred = -1e4

// The inputs of Forward and of Relations that tell which sources have a say: [words, sources], 1 or 0.
const sayInput, relationsSayInput = "sources.say", "sources.say_on_relations"

func isPartial(source Source) bool { return source.Reliability != nil }

// bar lowers the scores [words, sources] of those that have no say.
func (v View) bar(scores, say graphs.Value) graphs.Value {
	if !slices.ContainsFunc(v.Sources, isPartial) {
		return scores
	}
	return scores.Add(say.Complement().Scale(barred))
}

func (v View) say(input string) graphs.Value {
	return graphs.Input(input+v.Name, graphs.Float32, encoder.Words, graphs.Fixed(len(v.Sources)))
}

// orTarget gives a word on which no source has a say the target view's own prediction, so that it teaches nothing.
func (v View) orTarget(mixture, say graphs.Value, target *graphs.Value) graphs.Value {
	if target == nil || slices.ContainsFunc(v.Sources, func(source Source) bool { return !isPartial(source) }) {
		return mixture
	}
	silent := say.SumLast().Complement().AtLeast(0)
	return mixture.Mul(silent.Complement()).Add(target.Detach().Softmax().Mul(silent))
}

// feedSay adds the input of bar and orTarget. batch holds the soft labels by sentence, then by source.
func (v View) feedSay(inputs graphs.Tensors, input string, batch [][]SoftLabels) {
	if !slices.ContainsFunc(v.Sources, isPartial) {
		return
	}
	var say []float32
	for _, sentence := range batch {
		for word := range len(sentence[0].States)/v.Sources[0].Hidden - 1 {
			for k, source := range v.Sources {
				say = append(say, indicator(!isPartial(source) || sentence[k].States[(2+word)*source.Hidden-1] != 0))
			}
		}
	}
	inputs[input+v.Name] = graphs.NewTensor(say, len(say)/len(v.Sources), len(v.Sources))
}
