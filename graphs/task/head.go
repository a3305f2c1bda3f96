// Package task holds what sits on top of an encoder: the tagger, the parser and their decoders.
//
// A task is one or two distributions per word. Tagging has one, over tags. Parsing has one over
// the word's heads, and one over its relation to a given head.
package task

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// Head is the kind of layers on top of an encoder. Their weights are among the encoder's.
type Head interface {
	// Forward reads the encoder's states.
	Forward(e encoder.Encoder, states encoder.States) Tagged
	// export gives its outputs for the states of all pieces.
	export(e encoder.Encoder, states graphs.Value, byPiece byPiece) []graphs.Output
	// Table arranges the first distribution for a batch, given the number of words in each sentence.
	Table(words []int) Table
	// Columns is the width of that table.
	Columns(labels int) graphs.Dim
	// Roles is the width of what [Relations] reads. It is zero for a head with one distribution.
	Roles() int
	// Widest is the width of its widest hidden layer.
	Widest() int
	// Shapes lists the head's weights, and New returns those of an untrained one.
	Shapes(hidden, labels int) map[string][]int
	New(hidden, labels int, seed uint64) graphs.Tensors
}

// The heads.
var (
	Tagger Head = tagger{classifier}
	Parser Head = parser{}
	// MaskedWords is the one that an encoder was pretrained with.
	MaskedWords Head = maskedWords{}
	// Cutter reads tokens in place of words, and says how each is cut.
	Cutter Head = editor{tagger{columnPrefix + "cut"}}
)

// HeadFor returns the head that does a task.
func HeadFor(task corpus.Task) Head {
	if task == corpus.Dep {
		return Parser
	}
	return Tagger
}

// Heads are those of one model, which share its encoder. The first gives its predictions.
type Heads []Head

// HeadsFor returns those of a task.
func HeadsFor(task corpus.Task) Heads { return Heads{HeadFor(task)} }

// Widest is the width of their widest hidden layer.
func (heads Heads) Widest() int {
	return slices.MaxFunc(heads, func(a, b Head) int { return a.Widest() - b.Widest() }).Widest()
}

// Table is how a batch's sentences share one tensor, [words, columns].
type Table interface {
	// Feed adds the inputs that the head needs besides the encoder's.
	Feed(inputs graphs.Tensors)
	// Spread joins the sentences' distributions, and Cut returns one sentence's.
	Spread(sentences [][]float32) graphs.Tensor
	Cut(table graphs.Tensor, sentence int) []float32
}

// Tagged is the target view's reading of a batch.
type Tagged struct {
	encoder.States
	// Logits is [words, labels], or for a parser [words, candidates].
	Logits graphs.Value
	// Roles, for a parser, is what [Relations] reads: [nodes, RolesWidth].
	Roles graphs.Value
	// Classify, for a tagger, gives the logits of any states.
	Classify func(states graphs.Value) graphs.Value
}

// IsHeadWeight tells the weights of any head from the encoder's.
func IsHeadWeight(name string) bool {
	return name == HeadWeight || name == HeadBias || strings.HasPrefix(name, parserPrefix) || strings.HasPrefix(name, columnPrefix)
}
