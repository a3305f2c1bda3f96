package task

import (
	"maps"
	"math"
	"math/rand/v2"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// The sizes of the biaffine parser (Dozat and Manning, 2017).
const (
	// arcWidth is that of the projections that score a head.
	arcWidth      = 500
	relationWidth = 100
	// RolesWidth is that of a node's two projections for relations: as a dependent, then as a head.
	RolesWidth    = 2 * relationWidth
	parserDropout = 0.33
)

// The parser's dense layers. Each has a weight and a bias.
const (
	parserPrefix   = "parser."
	dependentDense = parserPrefix + "dependent"
	headDense      = parserPrefix + "head"
	arcDense       = parserPrefix + "arc"
	rolesDense     = parserPrefix + "roles"
	relationDense  = parserPrefix + "relation"
	priorDense     = parserPrefix + "relation_prior"
)

// parser is the biaffine one.
type parser struct{}

func (parser) Table(words []int) Table { return NewLayout(words) }
func (parser) Columns(int) graphs.Dim  { return Candidates }
func (parser) Roles() int              { return RolesWidth }
func (parser) Widest() int             { return arcWidth }

// Forward scores the heads of each word, in the columns of the batch's [Layout]:
// s(i, j) = (U · dependent_i + u) · head_j. The root's state is the sentence's.
func (parser) Forward(e encoder.Encoder, states encoder.States) Tagged {
	layers := denseLayers{weights: e.Weights}
	nodes := e.Dropout.Apply(states.Nodes, parserDropout)
	project := func(name string) graphs.Value {
		return e.Dropout.Apply(layers.apply(name, nodes).Gelu(), parserDropout)
	}

	grid := index(gridInput, graphs.Free("parser.rows"), Candidates)
	dependents, heads := layers.apply(arcDense, project(dependentDense)).Rows(grid), project(headDense).Rows(grid)
	scores := dependents.MatMulT(heads).Flatten().Rows(index(slotsInput, encoder.Words))
	barrier := graphs.Input(barrierInput, graphs.Float32, encoder.Words, Candidates)
	return Tagged{States: states, Logits: scores.Add(barrier), Roles: project(rolesDense)}
}

// Relations returns the logits [words, labels] of each word's relation to its head among the arcs:
// s(l) = (W_l · dependent + w_l) · head + v_l · dependent + b_l.
// roles is [nodes, RolesWidth]. owner sets the weights apart from another parser's in the same graph.
func Relations(weights graphs.Tensors, owner string, roles graphs.Value, arcs Arcs) graphs.Value {
	layers, width := denseLayers{weights, owner}, graphs.Fixed(relationWidth)
	dependent := roles.Columns(0, relationWidth).Rows(arcs.dependents)
	head := roles.Columns(relationWidth, RolesWidth).Rows(arcs.heads)
	prior := layers.apply(priorDense, dependent)
	perLabel := layers.apply(relationDense, dependent).Reshape(encoder.Words, prior.Shape().Last(), width)
	return head.Reshape(encoder.Words, graphs.Fixed(1), width).MatMulT(perLabel).Reshape(prior.Shape()...).Add(prior)
}

type denseLayers struct {
	weights graphs.Tensors
	owner   string
}

func (d denseLayers) apply(name string, x graphs.Value) graphs.Value {
	parameter := func(part string) graphs.Value { return graphs.Parameter(d.owner+name+part, d.weights[name+part]) }
	return x.Linear(parameter(".weight"), parameter(".bias"))
}

// RelationShapes lists the weights that [Relations] reads.
func RelationShapes(labels int) map[string][]int {
	return denseShapes(map[string][]int{relationDense: {labels * relationWidth, relationWidth}, priorDense: {labels, relationWidth}})
}

func (parser) Shapes(hidden, labels int) map[string][]int {
	shapes := denseShapes(map[string][]int{
		dependentDense: {arcWidth, hidden}, headDense: {arcWidth, hidden}, arcDense: {arcWidth, arcWidth}, rolesDense: {RolesWidth, hidden},
	})
	maps.Copy(shapes, RelationShapes(labels))
	return shapes
}

func denseShapes(layers map[string][]int) map[string][]int {
	shapes := map[string][]int{}
	for name, shape := range layers {
		shapes[name+".weight"], shapes[name+".bias"] = shape, shape[:1]
	}
	return shapes
}

// New starts the scoring layers at zero, so that every head and relation is equally likely.
func (p parser) New(hidden, labels int, seed uint64) graphs.Tensors {
	weights, random := graphs.Tensors{}, rand.New(rand.NewPCG(seed, seed))
	for name, shape := range p.Shapes(hidden, labels) {
		weights[name] = graphs.Zeros(shape...)
	}
	for _, name := range []string{dependentDense + ".weight", headDense + ".weight", rolesDense + ".weight"} {
		weights[name] = graphs.Normal(random, 1/math.Sqrt(float64(hidden)), weights[name].Dims...)
	}
	return weights
}
