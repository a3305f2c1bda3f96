package graphs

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
	// ExternalDir is where the paths of the model's external data start, if it has any.
	ExternalDir string
}

// Compile emits the operators that the outputs need.
func (t Target) Compile(outputs ...Output) Program {
	program, model := Program{Resident: Tensors{}}, newModelWriter(t, outputs)
	for _, output := range outputs {
		program.Outputs = append(program.Outputs, output.Name)
	}
	leaves := map[string]bool{}
	for _, n := range model.nodes() {
		switch n.op {
		case opConstant:
			model.addConstant(n, t.elements(n))
		case opInput, opParameter, opResident:
			if leaves[n.name] {
				panic("graphs: two values are named " + n.name)
			}
			leaves[n.name] = true
			model.addInput(Value{node: n})
			if n.op == opInput {
				program.Inputs = append(program.Inputs, n.name)
			} else {
				program.Resident[n.name] = t.elements(n)
			}
		default:
			model.addOperator(n, len(n.shapes))
			model.addTypes(n)
		}
	}
	program.ONNX = model.bytes(0)
	return program
}

func (t Target) elements(leaf *node) Tensor {
	if leaf.derive != nil {
		return leaf.derive(t)
	}
	return leaf.tensor
}

// Copy returns the program whose output is its input, a vector of bytes. It moves them between devices.
func Copy() Program {
	return Target{}.Compile(Output{Name: "copy", Value: Input("bytes", Uint8, Free("size"))})
}
