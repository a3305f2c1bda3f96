// Package start gives the target view its first weights: a bare encoder's, a trained model's, or
// the mean of several models that were fine-tuned from one encoder, which is called a soup.
package start

import (
	"errors"
	"maps"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// Start is where a target view's weights come from.
type Start struct {
	Kind recipe.Start
	// Encoder gives the architecture and the tokenizer.
	Encoder *checkpoint.Checkpoint
	// Eligible is false for a soup that can only teach, since the settings name another encoder.
	Eligible bool
	// Adapted is set if the start has what its encoder has learnt of the language.
	Adapted *Adapted
	// members are averaged, heads included. The best comes first.
	members []member
}

// member is a trained model.
type member struct {
	source  int // its index among those, in a soup
	model   *checkpoint.Checkpoint
	mapping labels.Mapping
	// headless leaves out its head, which doesn't fit the first member's.
	headless bool
}

// Sources returns the indices of those whose weights are averaged.
func (s Start) Sources() (sources []int) {
	for i := 0; i < len(s.members) && s.Kind == recipe.Soup; i++ {
		sources = append(sources, s.members[i].source)
	}
	return sources
}

// Measure describes the start to a recipe.
func (s Start) Measure() recipe.Candidate {
	config := s.Encoder.Config
	return recipe.Candidate{
		Kind: s.Kind, Members: s.Sources(), Eligible: s.Eligible,
		Hidden: config.Hidden, Layers: config.Layers,
	}
}

// Name says whose weights they are, given the names of its encoder and of the sources.
func (s Start) Name(encoder string, source func(k int) string) string {
	var names []string
	for _, k := range s.Sources() {
		names = append(names, source(k))
	}
	switch {
	case len(names) > 1:
		return "the mean of the weights of " + strings.Join(names, ", ")
	case s.Kind == recipe.Soup:
		return names[0]
	case s.Kind == recipe.Continued:
		return encoder
	default:
		return "the bare encoder, " + encoder
	}
}

// Network returns a target view with a new copy of the weights, and heads for the target's labels and for any scheme. Those that no member has start fresh.
// A large weight that is one model's own stays in its file.
func (s Start) Network(job corpus.Task, target []string, scheme *ud.Scheme, seed uint64) (network.Network, error) {
	weights, err := s.weights(task.HeadFor(job), target, scheme, seed)
	return network.Network{Heads: task.HeadsFor(job).With(scheme), Scheme: scheme, Encoder: s.Encoder, Target: &encoder.Encoder{Config: s.Encoder.Config, Weights: weights}}, err
}

func (s Start) weights(head task.Head, target []string, scheme *ud.Scheme, seed uint64) (graphs.Tensors, error) {
	fresh := head.New(s.Encoder.Config.Hidden, len(target), seed)
	if !s.Kind.IsTrained() {
		from := s.Encoder
		if s.Adapted != nil {
			from = s.Adapted.Model
		}
		weights, err := from.FrozenEncoderWeights()
		maps.Copy(fresh, weights)
		maps.Copy(fresh, columnHeads(scheme, s.Encoder.Config.Hidden, seed, nil))
		return fresh, err
	}
	body := graphs.Tensors{}
	var heads []memberHead
	for k, member := range s.members {
		weights, err := member.model.FrozenWeights()
		if err != nil {
			return nil, err
		}
		own := memberHead{member.model.Labels, member.mapping, member.model.Scheme, graphs.Tensors{}}
		for name, weight := range weights {
			switch {
			case task.IsHeadWeight(name):
				own.weights[name] = weight
			case k == 0:
				body[name] = weight
			default:
				err = errors.Join(err, change(body, name, func(mean graphs.Tensor, by []graphs.Tensor) { mean.MoveToward(by[0], 1/float32(k+1)) }, weight))
			}
		}
		if err != nil {
			return nil, err
		}
		if !member.headless {
			heads = append(heads, own)
		}
	}
	blendHeads(fresh, heads, perLabel(head), target)
	maps.Copy(body, fresh)
	maps.Copy(body, columnHeads(scheme, s.Encoder.Config.Hidden, seed, heads))
	if s.Adapted != nil {
		return body, s.Adapted.shift(body)
	}
	return body, nil
}

// change loads a weight to stay, and others for the length of the call.
func change(weights graphs.Tensors, name string, apply func(weight graphs.Tensor, by []graphs.Tensor), by ...graphs.Tensor) (err error) {
	weights[name], err = weights[name].Load()
	for i := 0; i < len(by) && err == nil; i++ {
		by[i], err = by[i].Load()
	}
	if err == nil {
		apply(weights[name], by)
	}
	return err
}
