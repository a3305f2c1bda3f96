package graphs

import "strconv"

// Output is a value that a program computes.
type Output struct {
	Name  string
	Value Value
	// Into, if set, is the tensor that every run writes the value into.
	Into Tensor
}

// Program is an ONNX model and what a session needs to run it. The weights are not
// in the model: they are inputs that stay in place from run to run.
type Program struct {
	ONNX []byte
	// Inputs names the tensors that each run is given, and Outputs those that it returns.
	Inputs, Outputs []string
	// Resident holds the inputs that every run shares, and Written the outputs that it writes in place.
	Resident, Written Tensors
}

// Compile emits the operators that the outputs need.
func Compile(outputs ...Output) Program {
	program := Program{Resident: Tensors{}, Written: Tensors{}}
	model := modelWriter{names: map[Value]string{}}
	roots := make([]Value, len(outputs))
	for i, output := range outputs {
		roots[i] = output.Value.emitted()
		// An output needs an operator of its own to carry its name.
		if _, taken := model.names[roots[i]]; taken || len(roots[i].node.inputs) == 0 {
			roots[i] = roots[i].unary("Identity")
		}
		model.names[roots[i]] = output.Name
		model.addOutput(roots[i])
		if output.Into.Bytes != nil {
			program.Written[output.Name] = output.Into
		} else {
			program.Outputs = append(program.Outputs, output.Name)
		}
	}

	leaves := map[string]bool{}
	for position, n := range ancestors(emittedInputs, roots...) {
		model.nameOutputs(n, position)
		switch n.op {
		case opConstant:
			model.addConstant(n)
		case opInput, opParameter, opResident:
			if leaves[n.name] {
				panic("graphs: two values are named " + n.name)
			}
			leaves[n.name] = true
			model.addInput(n)
			if n.op == opInput {
				program.Inputs = append(program.Inputs, n.name)
			} else {
				program.Resident[n.name] = n.tensor
			}
		default:
			model.addOperator(n)
		}
	}
	program.ONNX = model.bytes()
	return program
}

// emitted looks through composites to the value that stands in the model.
func (v Value) emitted() Value {
	for v.node.body.exists() {
		v = v.node.body
	}
	return v
}

func emittedInputs(n *node) []Value {
	inputs := make([]Value, len(n.inputs))
	for i, input := range n.inputs {
		inputs[i] = input.emitted()
	}
	return inputs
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
