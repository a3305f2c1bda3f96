package aggregation

import (
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
)

// complete keeps each source from voting against labels that it doesn't know, by filling
// those in from a guide: the target view's logits, or without one the sources that know them.
func (v View) complete(sources []graphs.Value, target *graphs.Value) []graphs.Value {
	known := make([][]bool, len(sources))
	for k, source := range v.Sources {
		known[k] = source.Mapping.Known(v.Task, v.Labels)
		for _, label := range source.Unsure {
			known[k][slices.Index(v.Labels, label)] = false
		}
	}
	guide := v.meanOfKnowing(sources, known)
	if target != nil && !v.Apart {
		guide = target.Detach().Softmax()
	}
	completed := slices.Clone(sources)
	for k, source := range sources {
		if !slices.Contains(known[k], false) {
			continue
		}
		guide := guide
		if len(v.Sources[k].Unsure) > 0 {
			guide = v.strongestOfKnowing(sources, known)
		}
		filled := guide.Mul(v.perLabel(func(label int) float32 { return indicator(!known[k][label]) }))
		if v.Task == corpus.NER {
			completed[k] = v.shareOutside(source, guide, filled)
		} else {
			completed[k] = filled.Add(source.Mul(filled.SumLast().Complement().AtLeast(0)))
		}
	}
	return completed
}

// shareOutside reads a source's O as "O, or a type that I don't know", and splits it as the guide would.
func (v View) shareOutside(source, guide, unknown graphs.Value) graphs.Value {
	isOutside := v.isOutside()
	// The shift leaves O its mass where the guide has none on any of these labels.
	shares := unknown.Add(guide.Shift(tiny).Mul(isOutside))
	return source.Mul(isOutside.Complement()).Add(shares.Div(shares.SumLast()).Mul(source.Dot(isOutside)))
}

func (v View) meanOfKnowing(sources []graphs.Value, known [][]bool) graphs.Value {
	sum := sources[0]
	for _, source := range sources[1:] {
		sum = sum.Add(source)
	}
	mean := sum.Mul(v.perLabel(func(label int) float32 {
		var knowing float32
		for _, ofSource := range known {
			knowing += indicator(ofSource[label])
		}
		return 1 / max(knowing, 1)
	}))
	if v.Task != corpus.NER {
		return mean
	}
	return v.withOutside(mean)
}

// strongestOfKnowing takes the largest probability of each entity label, since a word list is silent on most words.
func (v View) strongestOfKnowing(sources []graphs.Value, known [][]bool) graphs.Value {
	strongest := sources[0].Scale(0)
	for k, source := range sources {
		said := source.Mul(v.perLabel(func(label int) float32 { return indicator(known[k][label]) }))
		strongest = strongest.Add(said.Sub(strongest).AtLeast(0))
	}
	return v.withOutside(strongest)
}

// withOutside gives O what the entities leave, since the sources mean different things by it.
func (v View) withOutside(distribution graphs.Value) graphs.Value {
	entities := distribution.Mul(v.isOutside().Complement())
	return entities.Add(entities.SumLast().Complement().AtLeast(0).Mul(v.isOutside()))
}

func (v View) isOutside() graphs.Value {
	return v.perLabel(func(label int) float32 { return indicator(v.Labels[label] == labels.Outside) })
}

func (v View) perLabel(value func(label int) float32) graphs.Value {
	values := make([]float32, len(v.Labels))
	for label := range values {
		values[label] = value(label)
	}
	return graphs.Constant(graphs.Vector(values...))
}

func indicator(set bool) float32 {
	if set {
		return 1
	}
	return 0
}
