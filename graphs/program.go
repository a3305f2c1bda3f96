package graphs

import "slices"

// Output is a value that a program computes.
type Output struct {
	Name  string
	Value Value
}

// Program is an ONNX model and what a session needs to run it. The weights of a compiled
// program are not in the model: they are inputs that stay in place from run to run.
type Program struct {
	ONNX []byte
	// Inputs names the tensors that each run is given, and Outputs those that it returns.
	Inputs, Outputs []string
	// Resident holds the inputs that every run shares.
	Resident Tensors
	// Lookups are those of the inputs that the session fills in itself.
	Lookups map[string]Lookup
	// Err tells of a stored weight that could not be read. The program is then of no use.
	Err error
	// ExternalDir is where the paths of the model's external data start, if it has any.
	ExternalDir string
}

// Compile emits the operators that the outputs need.
func (t Target) Compile(outputs ...Output) Program {
	program, model := Program{Resident: Tensors{}, Lookups: map[string]Lookup{}}, newModelWriter(t, outputs)
	for _, output := range outputs {
		program.Outputs = append(program.Outputs, output.Name)
	}
	nodes := model.nodes()
	elements, err := t.elements(withElements(nodes))
	if err != nil {
		return Program{Err: err}
	}
	leaves := map[string]bool{}
	for _, n := range nodes {
		switch n.op {
		case opAbsent:
		case opConstant:
			model.addConstant(n, elements[n])
		case opInput, opParameter, opResident:
			if leaves[n.name] {
				panic("graphs: two values are named " + n.name)
			}
			leaves[n.name] = true
			model.addInput(Value{node: n})
			program.addInput(n, elements[n])
		default:
			model.addOperator(n)
		}
	}
	program.ONNX = model.bytes(0)
	return program
}

func (p *Program) addInput(leaf *node, elements Tensor) {
	if leaf.op != opInput {
		p.Resident[leaf.name] = elements
		return
	}
	p.Inputs = append(p.Inputs, leaf.name)
	if leaf.lookup != nil {
		p.Lookups[leaf.name] = *leaf.lookup
	}
}

// withElements picks the leaves that bring their own.
func withElements(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.op != opConstant && n.op != opParameter && n.op != opResident })
}

// Copy returns the program whose output is its input, a vector of bytes. It moves them between devices.
func Copy() Program {
	return Target{}.Compile(Output{Name: "copy", Value: Input("bytes", Uint8, Free("size"))})
}
