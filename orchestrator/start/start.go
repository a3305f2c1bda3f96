// Package start gives the target view its first weights: a bare encoder's, a trained model's, or
// the mean of several models that were fine-tuned from one encoder, which is called a soup.
package start

import (
	"maps"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
)

// Start is where a target view's weights come from.
type Start struct {
	// Encoder gives the architecture and the tokenizer.
	Encoder *checkpoint.Checkpoint
	// Members are averaged, heads included. The best comes first. Without any, the start is the bare encoder.
	Members []Member
}

// Member is a trained model.
type Member struct {
	Model   *checkpoint.Checkpoint
	Mapping labels.Mapping
	// Headless leaves out its head, which doesn't fit the first member's.
	Headless bool
}

// Soup returns the start that has those members.
func Soup(members ...Member) Start { return Start{members[0].Model, members} }

// Weights returns a new copy of the start's weights, with a head for the target's labels. Those that no member has start fresh.
func (s Start) Weights(head task.Head, target []string, seed uint64) (graphs.Tensors, error) {
	fresh := head.New(s.Encoder.Config.Hidden, len(target), seed)
	if len(s.Members) == 0 {
		weights, err := s.Encoder.EncoderWeights()
		if err != nil {
			return nil, err
		}
		maps.Copy(weights, fresh)
		return weights, nil
	}
	body := graphs.Tensors{}
	var heads []memberHead
	for k, member := range s.Members {
		weights, err := member.Model.TaggerWeights()
		if err != nil {
			return nil, err
		}
		own := memberHead{Member: member, weights: graphs.Tensors{}}
		for name, weight := range weights {
			switch {
			case task.IsHeadWeight(name):
				own.weights[name] = weight
			case k == 0:
				body[name] = weight
			default:
				body[name].MoveToward(weight, 1/float32(k+1))
			}
		}
		if !member.Headless {
			heads = append(heads, own)
		}
	}
	blendHeads(fresh, heads, perLabel(head), target)
	maps.Copy(body, fresh)
	return body, nil
}
