package network

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/runtime"
)

// Predictor decodes the views of a frozen network. It is safe for concurrent use.
type Predictor struct {
	// Aligner, if set, moves the distributions over tags or relations into the decoder's labels.
	Aligner *labels.Aligner

	views   []Part
	decoder task.Decoder
	frozen  *Frozen
	// A parser's relations depend on its tree, so each view has a second graph for them.
	relations map[Part]*runtime.Session
}

// Predicted is the outcome for one sentence.
type Predicted struct {
	Views map[Part]corpus.Prediction
	// Trust is α [words, sources], if the aggregated view was asked for.
	Trust []float32
	// States is [words, hidden], if WordStates was asked for.
	States []float32
}

// Predictor opens the graphs for the given views: Target, Aggregated or both, and perhaps WordStates.
func (n Network) Predictor(ctx context.Context, options runtime.Options, decoder task.Decoder, views ...Part) (_ *Predictor, err error) {
	parts := slices.Clone(views)
	views = slices.DeleteFunc(slices.Clone(views), func(part Part) bool { return part == WordStates })
	p := &Predictor{views: views, decoder: decoder, relations: map[Part]*runtime.Session{}}
	if slices.Contains(views, Aggregated) {
		parts = append(parts, Trust)
	}
	if n.Head().Roles() > 0 && n.Target != nil {
		parts = append(parts, Roles)
	}
	p.frozen, err = n.Freeze(ctx, options, parts...)
	if err != nil {
		return nil, err
	}
	for i := 0; n.Head().Roles() > 0 && i < len(views); i++ {
		session, err := runtime.Open(ctx, n.CompileRelations(options.Target(), views[i]), options)
		if err != nil {
			return nil, errors.Join(err, p.Close())
		}
		p.relations[views[i]] = session
	}
	return p, nil
}

// CompileRelations returns the graph that gives a view's relations in one sentence, from its tree and its reading.
func (n Network) CompileRelations(target graphs.Target, view Part) graphs.Program {
	var read Views
	read.Roles = graphs.Input(string(Roles), graphs.Float32, encoder.Nodes, graphs.Fixed(task.RolesWidth))
	if n.Sources != nil {
		read.Trust = graphs.Input(string(Trust), graphs.Float32, encoder.Words, graphs.Fixed(len(n.Sources.Sources)))
	}
	return target.Compile(graphs.Output{Name: string(view), Value: n.Relate(read, task.GivenArcs()).part(view)})
}

// Predict calls use with each example's index and outcome, in no particular order.
// It decodes around the gold labels that an example has.
func (p *Predictor) Predict(ctx context.Context, examples []Example, use func(index int, predicted Predicted)) error {
	return p.frozen.Read(ctx, examples, func(index int, reading Reading) (err error) {
		predicted := Predicted{Views: map[Part]corpus.Prediction{}, Trust: reading[Trust], States: reading[WordStates]}
		for _, view := range p.views {
			predicted.Views[view], err = p.decode(view, examples[index], reading)
			if err != nil {
				return err
			}
		}
		use(index, predicted)
		return nil
	})
}

func (p *Predictor) decode(view Part, example Example, reading Reading) (corpus.Prediction, error) {
	var gold Gold
	if example.Gold != nil {
		gold = example.Gold[0]
	}
	switch {
	case p.relations[view] != nil:
		return p.parse(view, example, gold, reading)
	case p.Aligner != nil:
		return p.decoder.Decode(task.Settle(p.Aligner.Align(reading[view]), gold.Labels)), nil
	default:
		return p.decoder.Decode(task.Settle(reading[view], gold.Labels)), nil
	}
}

func (p *Predictor) parse(view Part, example Example, gold Gold, reading Reading) (corpus.Prediction, error) {
	ofHeads := task.Settle(reading[view], gold.Parents)
	heads, inputs := task.DecodeHeads(ofHeads, example.Words), graphs.Tensors{}
	task.FeedArcs(inputs, heads)
	for part, rows := range map[Part]int{Roles: 1 + example.Words, Trust: example.Words} {
		inputs[string(part)] = graphs.NewTensor(reading[part], rows, len(reading[part])/rows)
	}
	if sources := p.frozen.network.Sources; sources != nil {
		sources.FeedRoles(inputs, [][]aggregation.SoftLabels{example.Soft})
	}
	outputs, err := p.relations[view].Run(inputs)
	if err != nil {
		return corpus.Prediction{}, err
	}
	relations := outputs[string(view)].Floats()
	if slices.ContainsFunc(relations, isNaN) {
		return corpus.Prediction{}, ErrNotANumber
	}
	if p.Aligner != nil {
		relations = p.Aligner.Align(relations)
	}
	return p.decoder.DecodeRelations(heads, ofHeads, task.Settle(relations, gold.Labels)), nil
}

// Close frees the sessions.
func (p *Predictor) Close() error {
	err := p.frozen.Close()
	for _, session := range p.relations {
		err = errors.Join(err, session.Close())
	}
	return err
}
