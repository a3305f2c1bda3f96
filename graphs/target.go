package graphs

// The domains of operators that are not standard ONNX.
const (
	// KernelDomain holds polyview's own operators.
	KernelDomain  = "polyview"
	runtimeDomain = "com.microsoft"
)

// Target says which operators a program may use. The zero Target has those of ONNX Runtime.
type Target struct {
	// Kernels allows polyview's own operators, each of which replaces a group of standard ones.
	Kernels bool
	// Lacks, if set, names those of them that this CPU has to do without.
	Lacks func(operator string) bool
	// Pack, needed with Kernels, turns a frozen weight into the operand of PackedLinear.
	Pack func(weight Tensor) Tensor
	// Saturates is for x86 without VNNI, which adds pairs of int8 products in 16 bits. Weights then get 7 bits.
	Saturates bool
	// LooksUp is for a session that reads the rows of a stored table for each run, and never the whole.
	LooksUp bool
	// GPU is for a device on which every operator costs a launch, and float16 is fast. CUDA adds the operators that only it has.
	GPU, CUDA bool
	// Threads is how many weights are rounded at a time.
	Threads int

	standard    bool            // not even ONNX Runtime's own operators
	substitutes map[*node]Value // what is emitted in the place of some leaves
}

// emitted looks through composites and replacements to the value that stands in the model.
func (t Target) emitted(v Value) Value {
	for {
		switch {
		case t.substitutes[v.node].exists():
			v = t.substitutes[v.node]
		case v.node.fused.exists() && v.output == 0 && t.has(v.node.fused.node.op):
			return v.node.fused
		case t.GPU && v.node.onGPU.exists():
			v = v.node.onGPU
		case t.CUDA && v.node.onCUDA.exists():
			v = v.node.onCUDA
		case t.LooksUp && v.node.onHost.exists():
			v = v.node.onHost
		case t.standard && v.node.plain.exists():
			v = v.node.plain
		case v.node.body.exists():
			v = v.node.body
		default:
			return v
		}
	}
}

func (t Target) has(kernel string) bool { return t.Kernels && (t.Lacks == nil || !t.Lacks(kernel)) }

func (t Target) emittedInputs(n *node) []Value {
	inputs := make([]Value, len(n.inputs))
	for i, input := range n.inputs {
		inputs[i] = t.emitted(input)
	}
	return inputs
}

// kernelCall is one of polyview's own operators with its inputs. The zero value replaces nothing.
type kernelCall struct{ node *node }

func kernel(op string, inputs ...Value) kernelCall {
	return kernelCall{node: &node{op: op, domain: KernelDomain, inputs: inputs, kind: Float32}}
}

// replaces lets the operator's outputs stand in for values that were just made, and returns
// those. They remain the definition: of the gradient, on other targets, and in tests.
func (k kernelCall) replaces(standard ...Value) []Value {
	if k.node == nil {
		return standard
	}
	for output, value := range standard {
		value.node.fused = Value{k.node, output}
		k.node.shapes = append(k.node.shapes, value.Shape())
	}
	return standard
}

// extra adds an output that has no standard counterpart.
func (k kernelCall) extra() Value {
	k.node.shapes = append(k.node.shapes, nil)
	return Value{k.node, len(k.node.shapes) - 1}
}

// shaped returns the outputs of an operator that no standard ones can define. They have the shapes of those values.
func (k kernelCall) shaped(like ...Value) (outputs []Value) {
	for output, value := range like {
		k.node.shapes, outputs = append(k.node.shapes, value.Shape()), append(outputs, Value{k.node, output})
	}
	return outputs
}
