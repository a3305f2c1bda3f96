package graphs

import "strconv"

// Output is a value that a program computes.
type Output struct {
	Name  string
	Value Value
}

// Program is an ONNX model and what a session needs to run it. The weights are not
// in the model: they are inputs that stay in place from run to run.
type Program struct {
	ONNX []byte
	// Inputs names the tensors that each run is given, and Outputs those that it returns.
	Inputs, Outputs []string
	// Resident holds the inputs that every run shares.
	Resident Tensors
}

// Compile emits the operators that the outputs need.
func (t Target) Compile(outputs ...Output) Program {
	program := Program{Resident: Tensors{}}
	model := modelWriter{target: t, names: map[Value]string{}, domains: map[string]int{"": opset}}
	roots := make([]Value, len(outputs))
	for i, output := range outputs {
		roots[i] = t.emitted(output.Value)
		// An output needs an operator of its own to carry its name.
		if _, taken := model.names[roots[i]]; taken || len(roots[i].node.inputs) == 0 {
			roots[i] = roots[i].unary("Identity")
		}
		model.names[roots[i]] = output.Name
		model.addOutput(roots[i])
		program.Outputs = append(program.Outputs, output.Name)
	}

	leaves := map[string]bool{}
	for position, n := range ancestors(t.emittedInputs, roots...) {
		model.nameOutputs(n, position)
		switch n.op {
		case opConstant:
			model.addConstant(n, t.elements(n))
		case opInput, opParameter, opResident:
			if leaves[n.name] {
				panic("graphs: two values are named " + n.name)
			}
			leaves[n.name] = true
			model.addInput(n)
			if n.op == opInput {
				program.Inputs = append(program.Inputs, n.name)
			} else {
				program.Resident[n.name] = t.elements(n)
			}
		default:
			model.addOperator(n)
			model.addTypes(n, roots)
		}
	}
	program.ONNX = model.bytes()
	return program
}

func (t Target) elements(leaf *node) Tensor {
	if leaf.derive != nil {
		return leaf.derive(t)
	}
	return leaf.tensor
}

func (w *modelWriter) nameOutputs(n *node, position int) {
	for output := range n.shapes {
		value := Value{n, output}
		switch {
		case w.names[value] != "":
		case n.name != "":
			w.names[value] = n.name
		default:
			w.names[value] = n.op + "_" + strconv.Itoa(position) + "_" + strconv.Itoa(output)
		}
	}
}

// Copy returns the program whose output is its input, a vector of bytes. It moves them between devices.
func Copy() Program {
	return Target{}.Compile(Output{Name: "copy", Value: Input("bytes", Uint8, Free("size"))})
}
