package graphs

// Value is a tensor in a graph. The zero Value stands for none.
type Value struct {
	node   *node
	output int // which of the node's outputs
}

// node is a leaf, an ONNX operator, or a composite: a group of operators with one gradient rule.
type node struct {
	op, domain string
	inputs     []Value
	attributes map[string]any // int, float32, string or []int
	kind       Type
	shapes     []Shape // one per output

	name   string     // of a leaf
	tensor Tensor     // of a leaf that brings its own elements
	derive derivation // of a leaf whose elements are made from its tensor, and only if it is emitted
	lookup *Lookup    // of an input that a session reads from a stored table
	onHost Value      // what is emitted in its place for a target that looks rows up
	body   Value      // of a composite: what is emitted in its place
	fused  Value      // what is emitted in its place for a target with kernels
	norms  Value      // if set: a value with the same norm, which a kernel makes short
	plain  Value      // of ONNX Runtime's own operator: the same in standard ones

	beforeGelu Value // of the gradient of a GELU's result, if set: that of its input

	half   Value // if set: the same in float16
	onGPU  Value // what is emitted in its place for a GPU
	onCUDA Value // the same, where that takes an operator which only CUDA has
	joins  bool  // of a dense layer: attention is to compute it in one product with its fellows
}

// The leaves. The lower-case names can't clash with an ONNX operator.
const (
	opInput     = "input"
	opParameter = "parameter"
	opResident  = "resident"
	opConstant  = "constant"
	opAbsent    = "absent"
)

// Input returns a value that each run must be given under this name.
func Input(name string, kind Type, shape ...Dim) Value {
	return Value{node: &node{op: opInput, name: name, kind: kind, shapes: []Shape{shape}}}
}

// ScalarInput returns an input that holds one float32, with shape [1].
func ScalarInput(name string) Value { return Input(name, Float32, one) }

// Parameter returns a trainable value. Sessions read the tensor where it lies, so
// every graph built on it sees its updates.
func Parameter(name string, tensor Tensor) Value { return leaf(opParameter, name, tensor) }

// Constant returns a value that is written into the ONNX model. It suits small tensors.
func Constant(tensor Tensor) Value { return leaf(opConstant, "", tensor) }

// resident is like Parameter, but has no gradient.
func resident(name string, tensor Tensor) Value { return leaf(opResident, name, tensor) }

// derivation makes a tensor from another, which it must not keep.
type derivation func(target Target, source Tensor) Tensor

// derived returns a constant or resident value that is computed from a parameter as the graph is compiled.
func (v Value) derived(op, name string, kind Type, shape Shape, derive derivation) Value {
	return Value{node: &node{op: op, name: name, kind: kind, shapes: []Shape{shape}, tensor: v.Tensor(), derive: derive}}
}

func scalar[E Element](element E) Value { return Constant(NewTensor([]E{element})) }

func integers(elements ...int) Value { return Constant(Vector(Convert[int64](elements)...)) }

func leaf(op, name string, tensor Tensor) Value {
	shapes := []Shape{fixedShape(tensor.Dims)}
	return Value{node: &node{op: op, name: name, tensor: tensor, kind: tensor.Type, shapes: shapes}}
}

// operator adds an ONNX operator whose result has the element type of its first input.
func operator(op string, shape Shape, inputs ...Value) Value {
	return Value{node: &node{op: op, inputs: inputs, kind: inputs[0].node.kind, shapes: []Shape{shape}}}
}

// runtimeOperator adds one of ONNX Runtime's own.
func runtimeOperator(op string, shape Shape, inputs ...Value) Value {
	v := operator(op, shape, inputs...)
	v.node.domain = runtimeDomain
	return v
}

// absent stands for an optional input that is left out.
func absent() Value { return Value{node: &node{op: opAbsent}} }

// composite computes body, and is differentiated by op's rule as a function of inputs.
func composite(op string, body Value, inputs ...Value) Value {
	return Value{node: &node{op: op, inputs: inputs, body: body, kind: body.node.kind, shapes: []Shape{body.Shape()}}}
}

// with sets an attribute of a node that was just made.
func (v Value) with(attribute string, setting any) Value {
	if v.node.attributes == nil {
		v.node.attributes = map[string]any{}
	}
	v.node.attributes[attribute] = setting
	return v
}

// typed sets the element type of a node that was just made.
func (v Value) typed(kind Type) Value {
	v.node.kind = kind
	return v
}

// Shape returns the value's dimensions. The caller must not change them.
func (v Value) Shape() Shape { return v.node.shapes[v.output] }

// Name returns the name of an input or parameter.
func (v Value) Name() string { return v.node.name }

// Tensor returns the elements of a parameter.
func (v Value) Tensor() Tensor { return v.node.tensor }

// Detach returns the same value, but no gradient flows back through it.
func (v Value) Detach() Value {
	detached := composite("Detach", v)
	detached.node.half = v.node.half
	return detached
}

func (v Value) exists() bool { return v.node != nil }

// ancestors lists the nodes that the roots depend on, each after its own inputs.
func ancestors(inputsOf func(*node) []Value, roots ...Value) []*node {
	var order []*node
	seen := map[*node]bool{}
	var visit func([]Value)
	visit = func(values []Value) {
		for _, value := range values {
			if !seen[value.node] {
				seen[value.node] = true
				visit(inputsOf(value.node))
				order = append(order, value.node)
			}
		}
	}
	visit(roots)
	return order
}
