package graphs

import "slices"

// On a GPU every operator costs a launch, so attention's three dense layers become one.
// Its result is [pieces, heads, 3, head width]: each head's query, key and value together.

// joinedAttention takes three results of Linear, and leaves them uncomputed.
func (g Grid) joinedAttention(projected []Value, dropout *Dropout, rate float64) Value {
	var weights, biases []Value
	for _, p := range projected {
		weights, biases = append(weights, p.node.inputs[1]), append(biases, p.node.inputs[2])
	}
	joined := projected[0].node.inputs[0].Linear(interleave(g.heads(), weights...), interleave(g.heads(), biases...))
	a := g.newAttention(g.spreadJoined(joined), dropout, rate)
	return composite("JoinedAttention", a.context(projected[0].Shape()), joined).with("forward", a)
}

func joinedAttentionRule(g, y Value, x []Value) []Value {
	a := y.node.attributes["forward"].(*attention)
	return []Value{a.collect(join(a.gradients(g)), x[0].Shape())}
}

func (g Grid) spreadJoined(joined Value) []Value { return g.spread(joined).split(3) }

// interleave cuts each of some equal parts into that many groups of rows, and stacks them group by group.
func interleave(groups int, parts ...Value) Value {
	shape, byGroups := parts[0].Shape(), make([]Value, len(parts))
	for i, part := range parts {
		byGroups[i] = part.inGroups(groups)
	}
	stacked := slices.Concat(Shape{Fixed(len(parts) * shape[0].Size())}, shape[1:])
	return composite("Interleave", join(byGroups).Reshape(stacked...), parts...).with("groups", groups)
}

func interleaveRule(g, y Value, x []Value) []Value {
	shares := g.inGroups(y.node.attributes["groups"].(int)).split(len(x))
	for i, share := range shares {
		shares[i] = share.Reshape(x[i].Shape()...)
	}
	return shares
}

// interleaveOnce is interleave for leaves that never change. They are read as the graph is compiled.
func interleaveOnce(groups int, parts []Value) Value {
	dims := slices.Clone(parts[0].Tensor().Dims)
	dims[0] *= len(parts)
	return Parameter(parts[0].Name()+".joined", Tensor{Type: Float32, Dims: dims, Stored: interleaved{groups, parts}})
}

type interleaved struct {
	groups int
	parts  []Value
}

// Read gives only the whole.
func (s interleaved) Read(into []float32, _ ...int) error {
	size := len(into) / s.groups / len(s.parts)
	for i, part := range s.parts {
		loaded, err := part.Tensor().Load()
		if err != nil {
			return err
		}
		for group := range s.groups {
			copy(into[(group*len(s.parts)+i)*size:][:size], loaded.Floats()[group*size:])
		}
	}
	return nil
}

func (v Value) inGroups(groups int) Value {
	elements := 1
	for _, dim := range v.Shape() {
		elements *= dim.Size()
	}
	return v.Reshape(Fixed(groups), Fixed(elements/groups))
}

// join puts equal parts side by side along the last axis, and split undoes that. Neither is for differentiating.
func join(parts []Value) Value {
	shape := parts[0].Shape()
	return operator("Concat", shape.withLast(Fixed(len(parts)*shape.Last().Size())), parts...).with("axis", -1)
}

func (v Value) split(count int) []Value {
	shape := v.Shape().withLast(Fixed(v.Shape().Last().Size() / count))
	n := operator("Split", shape, v).with("axis", -1).with("num_outputs", count).node
	n.shapes = slices.Repeat([]Shape{shape}, count)
	parts := make([]Value, count)
	for i := range parts {
		parts[i] = Value{n, i}
	}
	return parts
}
