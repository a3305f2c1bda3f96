package network

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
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
	if !slices.Contains(views, Target) {
		n.Heads, n.Scheme = n.Heads[:1], nil
	}
	for _, column := range n.Scheme.All() {
		parts = append(parts, columnPart+Part(column.Name))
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

func (p *Predictor) decode(view Part, example Example, reading Reading) (said corpus.Prediction, err error) {
	gold := example.Gold
	if gold == nil {
		gold = make([]Gold, len(p.frozen.network.Heads))
	}
	var words []corpus.Morphology
	var rules ud.Rules
	if scheme := p.frozen.network.Scheme; scheme != nil && view == Target {
		var columns [][]float32
		for c, column := range scheme.Columns {
			columns = append(columns, task.Settle(reading[columnPart+Part(column.Name)], gold[1+c].Labels))
		}
		words, rules = scheme.Decode(example.Text, columns), scheme.Rules
	}
	switch {
	case p.relations[view] != nil:
		said, err = p.parse(view, example, gold[0], reading, rules.For(words))
	case p.Aligner != nil:
		said = p.decoder.Decode(task.Settle(p.Aligner.Align(reading[view]), gold[0].Labels))
	default:
		said = p.decoder.Decode(task.Settle(reading[view], gold[0].Labels))
	}
	for i := 0; i < len(words) && p.relations[view] == nil; i++ {
		words[i].UPOS = said.Tags[i]
	}
	said.Morphology = words
	return said, err
}

func (p *Predictor) parse(view Part, example Example, gold Gold, reading Reading, grammar ud.Grammar) (corpus.Prediction, error) {
	ofHeads := task.Settle(reading[view], gold.Parents)
	heads := grammar.Heads(ofHeads, func(allowed []float32) []int { return task.DecodeHeads(allowed, example.Words) })
	inputs := graphs.Tensors{}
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
	return p.decoder.DecodeRelations(heads, ofHeads, grammar.Relations(heads, p.decoder.Labels(), task.Settle(relations, gold.Labels))), nil
}

// Close frees the sessions.
func (p *Predictor) Close() error {
	err := p.frozen.Close()
	for _, session := range p.relations {
		err = errors.Join(err, session.Close())
	}
	return err
}
