// Package encoder holds the transformer that BERT and the RoBERTa family share. The same
// code gives the frozen graph and the training graph.
//
// States are [pieces, hidden] throughout, so no dense layer ever computes padding.
package encoder

import "github.com/polyview/polyview/graphs"

// Encoder is a transformer and its weights.
type Encoder struct {
	Config  Config
	Weights graphs.Tensors
	// Dropout is nil outside training.
	Dropout *graphs.Dropout
	// Frozen is the number of lowest layers that get no gradient. With any, nor do the embeddings.
	Frozen int
	// Precision is that of the dense layers; empty means float32.
	Precision graphs.Precision
}

// States is the last layer at the pieces that stand for words and sentences.
type States struct {
	Words     graphs.Value // [words, hidden], at each word's first piece
	Sentences graphs.Value // [sentences, hidden], at the start token
	Owners    graphs.Value // [words]: each word's row of Sentences
	Read      graphs.Value // Words, and then Sentences
}

// Forward encodes the batch that [Config.Feed] describes.
func (e Encoder) Forward() States {
	in := e.Config.inputs()
	x := e.embed(in)
	for layer := range e.Config.Layers {
		weights := e.scope(layerPrefix(layer))
		weights.frozen = layer < e.Frozen
		context := e.attend(in.grid, weights, x)
		if layer == e.Config.Layers-1 {
			// Nothing reads the other pieces from here on.
			context, x = context.Rows(in.read), x.Rows(in.read)
		}
		x = weights.norm(attentionNorm, x.Add(e.drop(weights.dense(attentionDense, context))))
		inner := weights.dense(expandDense, x).Gelu()
		x = weights.norm(outputNorm, x.Add(e.drop(weights.dense(contractDense, inner))))
		if weights.frozen {
			x = x.Detach()
		}
	}
	return States{Words: x.Rows(in.words), Sentences: x.Rows(in.sentences), Owners: in.owners, Read: x}
}

// attend returns the context of each piece, before the output projection.
func (e Encoder) attend(grid graphs.Grid, weights scope, x graphs.Value) graphs.Value {
	// The key's bias adds the same to all scores of a query, so it has no effect.
	key := weights.linear(x, keyDense, graphs.Constant(graphs.Zeros(e.Config.Hidden)))
	return grid.Attention(weights.dense(queryDense, x), key, weights.dense(valueDense, x), e.Dropout, e.Config.AttentionDropout)
}

func (e Encoder) embed(in inputs) graphs.Value {
	weights := e.scope("")
	firstType := graphs.Constant(graphs.Vector[int64](0))
	sum := weights.parameter(PieceTable).Rows(in.ids).
		Add(weights.parameter(typeTable).Rows(firstType)).
		Add(weights.parameter(positionTable).Rows(in.positions))
	return e.drop(weights.norm(embeddingNorm, sum))
}

func (e Encoder) drop(x graphs.Value) graphs.Value { return e.Dropout.Apply(x, e.Config.HiddenDropout) }

func (e Encoder) scope(prefix string) scope {
	return scope{weights: e.Weights, prefix: prefix, epsilon: e.Config.Epsilon, precision: e.Precision}
}
