// Package task holds what sits on top of an encoder: the tagger, the parser and their decoders.
//
// A task is one or two distributions per word. Tagging has one, over tags. Parsing has one over
// the word's heads, and one over its relation to a given head.
package task

import (
	"math/rand/v2"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// Head is the kind of layers on top of an encoder.
type Head int

// The heads.
const (
	Tagger Head = iota
	Parser
)

// HeadFor returns the head that does a task.
func HeadFor(task corpus.Task) Head {
	if task == corpus.Dep {
		return Parser
	}
	return Tagger
}

// Tagged is the target view's reading of a batch.
type Tagged struct {
	encoder.States
	// Logits is [words, labels], or for a parser [words, candidates].
	Logits graphs.Value
	// Roles, for a parser, is what [Relations] reads: [nodes, RolesWidth].
	Roles graphs.Value
}

// Forward runs the encoder and the head, whose weights are among the encoder's.
func (h Head) Forward(e encoder.Encoder) Tagged {
	if h == Parser {
		return Parse(e)
	}
	return Tag(e)
}

// Shapes lists the head's weights.
func (h Head) Shapes(hidden, labels int) map[string][]int {
	if h == Parser {
		return parserShapes(hidden, labels)
	}
	return map[string][]int{HeadWeight: {labels, hidden}, HeadBias: {labels}}
}

// New returns the weights of an untrained head.
func (h Head) New(hidden, labels int, seed uint64) graphs.Tensors {
	random := rand.New(rand.NewPCG(seed, seed))
	if h == Parser {
		return newParser(hidden, labels, random)
	}
	return graphs.Tensors{HeadWeight: graphs.Normal(random, 0.02, labels, hidden), HeadBias: graphs.Zeros(labels)}
}

// IsHeadWeight tells the weights of any head from the encoder's.
func IsHeadWeight(name string) bool {
	return name == HeadWeight || name == HeadBias || isParserWeight(name)
}
