package graphs

import (
	"fmt"
	"slices"
)

// Terms used here and in the table of rules:
//
//   - loss: the single number being differentiated.
//   - the gradient of a value: ∂loss/∂value, which has the value's shape.
//   - rule: turns the gradient of an operator's result into those of its inputs.
//   - active: a float32 node that depends on a parameter, other than through Detach.

// Gradient pairs a parameter with the gradient of a loss with respect to it.
type Gradient struct {
	Parameter Value
	Value     Value
}

// Gradients differentiates loss, of shape [1], in reverse mode. It returns the gradient of
// every parameter that the loss depends on, in the order of their first use.
func Gradients(loss Value) []Gradient {
	require(slices.Equal(loss.Shape(), Shape{one}), "Gradients", loss.Shape())
	order := ancestors(func(n *node) []Value { return n.inputs }, loss)
	active := activeNodes(order)

	var found []Gradient
	gradients := map[*node]Value{loss.node: Constant(Vector[float32](1))}
	for _, n := range slices.Backward(order) {
		gradient, reached := gradients[n]
		if !reached || !active[n] {
			continue
		}
		if n.op == opParameter {
			found = append(found, Gradient{Parameter: Value{node: n}, Value: gradient})
			continue
		}
		for i, share := range applyRule(n, gradient) {
			input := n.inputs[i].node
			if earlier, ok := gradients[input]; ok {
				share = earlier.Add(share)
			}
			gradients[input] = share
		}
	}
	slices.Reverse(found)
	return found
}

func activeNodes(order []*node) map[*node]bool {
	active := map[*node]bool{}
	for _, n := range order {
		fed := slices.ContainsFunc(n.inputs, func(input Value) bool { return active[input.node] })
		active[n] = n.op == opParameter || fed && n.kind == Float32
	}
	return active
}

func applyRule(n *node, gradient Value) []Value {
	rule, ok := rules[n.op]
	if !ok {
		panic("graphs: no gradient rule for " + n.op)
	}
	shares := rule(gradient, Value{node: n}, n.inputs)
	for i, share := range shares {
		if want := n.inputs[i].Shape(); !slices.Equal(share.Shape(), want) {
			panic(fmt.Sprintf("graphs: the gradient of %s's input %d has shape %v, not %v", n.op, i, share.Shape(), want))
		}
	}
	return shares
}
