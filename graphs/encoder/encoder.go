// Package encoder holds the transformer that BERT, DistilBERT, ELECTRA and the RoBERTa family share.
// The same code gives the frozen graph, the training graph and the exported one.
//
// States are [pieces, hidden] throughout, so no dense layer ever computes padding.
package encoder

import (
	"cmp"

	"github.com/polyview/polyview/graphs"
)

// Encoder is a transformer and its weights.
type Encoder struct {
	Config  Config
	Weights graphs.Tensors
	// Dropout is nil outside training.
	Dropout *graphs.Dropout
	// Frozen is the number of lowest layers that get no gradient. With any, nor do the embeddings.
	Frozen int
	// Skipped is the number of lowest layers that another graph computes, with the embeddings; see [Encoder.Lower].
	Skipped int
	// Precision is that of the dense layers; empty means float32.
	Precision graphs.Precision

	tied graphs.Value // the piece table, if a head reads it too
}

// States is the last layer at the pieces that stand for words and sentences.
type States struct {
	Words     graphs.Value // [words, hidden], at each word's first piece
	Sentences graphs.Value // [sentences, hidden], at the start token
	Nodes     graphs.Value // [nodes, hidden]: each sentence's state, and then its words'
	Owners    graphs.Value // [words]: each word's row of Sentences
	Read      graphs.Value // Words, and then Sentences
}

// Forward encodes the batch that [Config.Feed] describes.
func (e Encoder) Forward() States {
	in := e.Config.inputs()
	x := e.transform(in, e.start(in))
	return States{Words: x.Rows(in.words), Sentences: x.Rows(in.sentences), Nodes: x.Rows(in.nodes), Owners: in.owners, Read: x}
}

// transform runs the layers.
func (e Encoder) transform(in inputs, x graphs.Value) graphs.Value {
	for layer := e.Skipped; layer < e.Config.Layers; layer++ {
		weights := e.scope(layerPrefix(layer))
		weights.frozen = layer < e.Frozen
		context := e.attend(in.layout, weights, x)
		if layer == e.Config.Layers-1 && in.read != (graphs.Value{}) {
			// Nothing reads the other pieces from here on.
			context, x = context.Rows(in.read), x.Rows(in.read)
		}
		attended := weights.dense(attentionDense, context)
		if !e.Config.Family().keepsAttentionOutput {
			attended = e.drop(attended)
		}
		x = weights.norm(attentionNorm, x.Add(attended))
		inner := weights.dense(expandDense, x).Gelu()
		x = weights.norm(outputNorm, x.Add(e.drop(weights.dense(contractDense, inner))))
		if weights.frozen {
			x = x.Detach()
		}
	}
	return x
}

// attend returns the context of each piece, before the output projection.
func (e Encoder) attend(layout layout, weights scope, x graphs.Value) graphs.Value {
	// The key's bias adds the same to all scores of a query, so it has no effect.
	key := graphs.Dense{Weight: weights.parameter(keyDense + ".weight"), Bias: graphs.Constant(graphs.Zeros(e.Config.Hidden))}
	projected := weights.apply(x, weights.layer(queryDense), key, weights.layer(valueDense))
	return layout.Attention(projected[0], projected[1], projected[2], e.Dropout, e.Config.AttentionDropout)
}

// embed reads the piece table in the given precision.
func (e Encoder) embed(in inputs, precision graphs.Precision) graphs.Value {
	weights := e.scope("")
	x := cmp.Or(e.tied, weights.parameter(PieceTable)).FrozenRows(precision, in.ids)
	if e.Config.TokenTypes > 0 {
		x = x.Add(weights.parameter(typeTable).Rows(in.types))
	}
	x = e.drop(weights.norm(embeddingNorm, x.Add(weights.parameter(positionTable).Rows(in.positions))))
	if e.Config.embeddingWidth() != e.Config.Hidden {
		x = x.Linear(weights.parameter(widenDense+".weight"), weights.parameter(widenDense+".bias"))
	}
	return x
}

func (e Encoder) drop(x graphs.Value) graphs.Value { return e.Dropout.Apply(x, e.Config.HiddenDropout) }

func (e Encoder) scope(prefix string) scope {
	return scope{weights: e.Weights, prefix: prefix, epsilon: e.Config.Epsilon, precision: e.Precision}
}
