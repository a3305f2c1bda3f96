package graphs

import "math"

// A rule takes the gradient g of the result y = op(x...), and returns those of the leading
// inputs. Inputs after them are indices or axes. Unused gradients are never emitted.
type rule func(g, y Value, x []Value) []Value

var rules = map[string]rule{
	"Add": broadcasting(func(g, _, _, _ Value) (Value, Value) { return g, g }),
	"Sub": broadcasting(func(g, _, _, _ Value) (Value, Value) { return g, g.Scale(-1) }),
	"Mul": broadcasting(func(g, _, a, b Value) (Value, Value) { return g.Mul(b), g.Mul(a) }),
	"Div": broadcasting(func(g, y, _, b Value) (Value, Value) { return g.Div(b), g.Mul(y).Div(b).Scale(-1) }),

	"Exp":  single(func(g, y, _ Value) Value { return g.Mul(y) }),
	"Log":  single(func(g, _, x Value) Value { return g.Div(x) }),
	"Sqrt": single(func(g, y, _ Value) Value { return g.Div(y).Scale(0.5) }),
	"Gelu": single(geluRule),

	"Softmax":    single(softmaxRule),
	"LogSoftmax": single(func(g, y, _ Value) Value { return g.Sub(y.Exp().Mul(g.SumLast())) }),
	"ReduceSum":  single(func(g, _, x Value) Value { return g.expandLike(x) }),
	"Reshape":    single(func(g, _, x Value) Value { return g.Reshape(x.Shape()...) }),
	"Flatten":    single(func(g, _, x Value) Value { return operator("Reshape", x.Shape(), g, x.lengths(0, len(x.Shape()))) }),

	"Product":            productRule,
	"Linear":             linearRule,
	"Int8Linear":         int8LinearRule,
	"Attention":          attentionRule,
	"JoinedAttention":    joinedAttentionRule,
	"Interleave":         interleaveRule,
	"Mask":               func(g, _ Value, x []Value) []Value { return []Value{g.mask(x[1], x[2])} },
	"LayerNormalization": layerNormRule,
	"Gather":             rowsRule,
	"Concat":             stackRule,
	"Slice":              columnsRule,
}

func single(derive func(g, y, x Value) Value) rule {
	return func(g, y Value, x []Value) []Value { return []Value{derive(g, y, x[0])} }
}

func broadcasting(derive func(g, y, a, b Value) (Value, Value)) rule {
	return func(g, y Value, x []Value) []Value {
		a, b := derive(g, y, x[0], x[1])
		return []Value{a.sumTo(x[0].Shape()), b.sumTo(x[1].Shape())}
	}
}

func softmaxRule(g, y, _ Value) Value { return g.Sub(g.Dot(y)).Mul(y) }

// geluRule: the slope of x·Φ(x) is Φ(x) + x·φ(x). With u = x/√2, the second term is u·exp(−u²)/√π.
func geluRule(g, _, x Value) Value {
	if g.node.beforeGelu.exists() {
		return g.node.beforeGelu
	}
	u := x.Scale(1 / math.Sqrt2)
	// Within erf's range, this hard sigmoid is (erf + 1) / 2 in one pass.
	cumulative := u.unary("Erf").unary("HardSigmoid").with("alpha", float32(0.5)).with("beta", float32(0.5))
	timesDensity := scalar(float32(-math.Log(math.SqrtPi))).Sub(u.Mul(u)).Exp().Mul(u)
	return kernel("GeluGradient", x, g).replaces(g.Mul(cumulative.Add(timesDensity)))[0]
}

func productRule(g, y Value, x []Value) []Value {
	a, b, flags := x[0], x[1], y.node.attributes["transposed"].(transposed)
	forA := product(g, b, transposed{right: !flags.right})
	if flags.left {
		forA = product(b, g, transposed{left: flags.right, right: true})
	}
	forB := product(a, g, transposed{left: !flags.left})
	if flags.right {
		forB = product(g, a, transposed{left: true, right: flags.left})
	}
	return []Value{forA, forB}
}

func linearRule(g, _ Value, x []Value) []Value {
	input, weight, bias := x[0], x[1], x[2]
	return []Value{g.MatMul(weight), product(g, input, transposed{left: true}), g.sumTo(bias.Shape())}
}

func int8LinearRule(g, y Value, x []Value) []Value {
	fused := x[0].denseKernel("Int8LinearGradient", x[1], g)
	gradients := linearRule(g, y, x)
	if fused.node.inputs[0] == x[0] {
		fused.replaces(gradients...)
	} else { // the kernel reads a GELU's input, and gives the gradient of that
		gradients[0].node.beforeGelu = composite("BeforeGelu", geluRule(gradients[0], x[0], fused.node.inputs[0]))
		fused.replaces(gradients[0].node.beforeGelu, gradients[1], gradients[2])
	}
	// The norms of its parts save clipping a pass over the weight's gradient.
	gradients[1].node.norms = composite("Norms", gradients[1])
	gradients[1].node.norms.node.fused = fused.extra()
	return gradients
}

func layerNormRule(g, y Value, x []Value) []Value {
	input, gain, bias := x[0], x[1], x[2]
	standard, inverseDeviation := input.standardized(y.node.attributes["epsilon"].(float32))
	forGain := g.Mul(standard)
	forInput := g.Mul(gain).Sub(g.meanOfProducts(gain)).Sub(standard.Mul(forGain.meanOfProducts(gain))).Mul(inverseDeviation)
	fused := input.normKernel("AddLayerNormGradient", gain, scalar(y.node.attributes["epsilon"].(float32)), g)
	return fused.replaces(forInput, forGain.sumTo(gain.Shape()), g.sumTo(bias.Shape()))
}

// rowsRule adds each row's gradient to the row that it came from. ScatterND would be the
// obvious operator, but on several threads it loses updates when an index repeats.
func rowsRule(g, _ Value, x []Value) []Value {
	table, index, updates := x[0], x[1], g.Flatten()
	places := operator("Reshape", updates.Shape().withLast(one), index, integers(-1, 1)).expandLike(updates)
	zeros := operator("ConstantOfShape", table.Shape(), table.lengths(0, 2)).typed(Float32)
	return kernel("SumRows", table, index, g).replaces(operator("ScatterElements", table.Shape(), zeros, places, updates).with("reduction", "add"))
}

func stackRule(g, _ Value, x []Value) []Value {
	columns := make([]Value, len(x))
	for position := range columns {
		columns[position] = g.Column(position)
	}
	return columns
}

// columnsRule puts zeros on both sides of the slice's gradient.
func columnsRule(g, _ Value, x []Value) []Value {
	whole, start, end := x[0], x[1], x[2]
	after := integers(whole.Shape().Last().Size()).Sub(end)
	margins := operator("Concat", Shape{Fixed(2)}, start, after).with("axis", 0)
	return []Value{operator("Pad", whole.Shape(), g, margins, scalar[float32](0), integers(-1))}
}
