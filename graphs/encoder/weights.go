package encoder

import (
	"fmt"
	"strings"

	"github.com/polyview/polyview/graphs"
)

// The names of weights, as in transformers' BERT and without the family's prefix.
const (
	// PieceTable is the embedding table, [vocabulary, embedding width].
	PieceTable    = "embeddings.word_embeddings.weight"
	positionTable = "embeddings.position_embeddings.weight"
	typeTable     = "embeddings.token_type_embeddings.weight"
	embeddingNorm = "embeddings.LayerNorm"
	widenDense    = "embeddings_project"

	queryDense, keyDense, valueDense = "attention.self.query", "attention.self.key", "attention.self.value"
	attentionDense, attentionNorm    = "attention.output.dense", "attention.output.LayerNorm"
	expandDense                      = "intermediate.dense"
	contractDense, outputNorm        = "output.dense", "output.LayerNorm"
)

// IsEmbedding reports whether a weight belongs to the embedding layer.
func IsEmbedding(name string) bool { return strings.HasPrefix(name, "embeddings.") }

// IsLarge reports whether a weight is the piece table or that of one of the layers' products.
func IsLarge(name string) bool {
	ofProduct := strings.HasSuffix(name, ".weight") && !strings.HasSuffix(name, "LayerNorm.weight")
	return name == PieceTable || strings.HasPrefix(name, "encoder.layer.") && ofProduct
}

func layerPrefix(layer int) string { return fmt.Sprintf("encoder.layer.%d.", layer) }

// Shapes lists the weights that the encoder needs.
func (c Config) Shapes() map[string][]int {
	width := c.embeddingWidth()
	shapes := map[string][]int{PieceTable: {c.Vocabulary, width}, positionTable: {c.PositionRows, width}}
	if c.TokenTypes > 0 {
		shapes[typeTable] = []int{c.TokenTypes, width}
	}
	add := func(name string, dims ...int) { shapes[name+".weight"], shapes[name+".bias"] = dims, dims[:1] }
	add(embeddingNorm, width)
	if width != c.Hidden {
		add(widenDense, c.Hidden, width)
	}
	for layer := range c.Layers {
		prefix := layerPrefix(layer)
		for _, name := range []string{queryDense, keyDense, valueDense, attentionDense} {
			add(prefix+name, c.Hidden, c.Hidden)
		}
		add(prefix+expandDense, c.Intermediate, c.Hidden)
		add(prefix+contractDense, c.Hidden, c.Intermediate)
		add(prefix+attentionNorm, c.Hidden)
		add(prefix+outputNorm, c.Hidden)
	}
	return shapes
}

// scope finds the weights under one prefix.
type scope struct {
	weights   graphs.Tensors
	prefix    string
	epsilon   float64
	precision graphs.Precision
	frozen    bool
}

func (s scope) parameter(name string) graphs.Value { return s.weights.Parameter(s.prefix + name) }

func (s scope) layer(name string) graphs.Dense {
	return graphs.Dense{Weight: s.parameter(name + ".weight"), Bias: s.parameter(name + ".bias")}
}

func (s scope) dense(name string, x graphs.Value) graphs.Value { return s.apply(x, s.layer(name))[0] }

func (s scope) apply(x graphs.Value, layers ...graphs.Dense) []graphs.Value {
	if s.frozen {
		return x.FrozenLinears(s.precision, layers...)
	}
	return x.TrainedLinears(s.precision, layers...)
}

func (s scope) norm(name string, x graphs.Value) graphs.Value {
	return x.LayerNorm(s.parameter(name+".weight"), s.parameter(name+".bias"), s.epsilon)
}

// IsFrozen reports whether a weight stays as it is beside that many frozen layers.
func IsFrozen(name string, layers int) bool {
	for layer := range layers {
		if IsEmbedding(name) || strings.HasPrefix(name, layerPrefix(layer)) {
			return true
		}
	}
	return false
}
