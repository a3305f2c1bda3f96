package encoder

import "github.com/polyview/polyview/graphs"

// The free dimensions of a padded batch.
var Batch, Sequence = graphs.Free("batch"), graphs.Free("sequence")

// Padded encodes a batch in the form that transformers' tokenizers give. It returns the inputs, each
// [batch, sequence], and the states [batch · sequence, hidden]. The precision is the piece table's too.
func (e Encoder) Padded() (declared []graphs.Value, states graphs.Value) {
	declare := func(name string) graphs.Value {
		declared = append(declared, graphs.Input(name, graphs.Int64, Batch, Sequence))
		return declared[len(declared)-1]
	}
	ids, padding := declare("input_ids"), graphs.NewPadding(declare("attention_mask"), e.Config.Heads)
	in := inputs{
		ids: ids.Reshape(pieces), positions: padding.Positions(e.Config.firstPosition()).Reshape(pieces),
		types: firstType(), layout: padding,
	}
	if e.Config.Family().takesTokenTypes {
		in.types = declare("token_type_ids").Reshape(pieces)
	}
	e.Frozen, e.Dropout = e.Config.Layers, nil
	return declared, e.transform(in, e.embed(in, e.Precision))
}
