package graphs

import "strings"

// Precision is the type of the numbers that a dense layer multiplies.
// Everything between the dense layers stays in float32, but for FP16 on a GPU.
type Precision string

// The precisions.
const (
	FP32 Precision = "fp32"
	FP16 Precision = "fp16"
	INT8 Precision = "int8"
	// TF32 is for training on a GPU, whose session then rounds the factors of every product to 10 bits. The graph is float32.
	TF32 Precision = "tf32"
	// AutoPrecision leaves the choice to a job. A layer takes it for FP32.
	AutoPrecision Precision = "auto"
)

// Dense is the weight [out, in] and the bias [out] of a dense layer.
type Dense struct{ Weight, Bias Value }

// FrozenLinear is FrozenLinears for one layer.
func (v Value) FrozenLinear(precision Precision, weight, bias Value) Value {
	return v.FrozenLinears(precision, Dense{weight, bias})[0]
}

// TrainedLinears applies one layer or three to v. With INT8 on a target with kernels, a layer and both its
// gradients round their operands to int8 at each run. In all other cases it is float32.
func (v Value) TrainedLinears(precision Precision, layers ...Dense) (ys []Value) {
	if precision == TF32 {
		return v.FrozenLinears(TF32, layers...)
	} else if precision != INT8 {
		return v.FrozenLinears(FP32, layers...)
	}
	var operands []Value
	for _, l := range layers {
		ys = append(ys, composite("Int8Linear", v.Linear(l.Weight, l.Bias), v, l.Weight, l.Bias))
		operands = append(operands, l.Weight, l.Bias)
	}
	return v.denseKernel("Int8Linear"+several[len(layers)], operands...).replaces(ys...)
}

// denseKernel is an operator that reads v first. It computes a GELU itself, so that a layer's widest states pass through memory only once.
func (v Value) denseKernel(op string, others ...Value) kernelCall {
	if v.node.op == "Gelu" && !strings.HasSuffix(op, several[3]) {
		op, v = "Gelu"+op, v.node.inputs[0]
	}
	return kernel(op, append([]Value{v}, others...)...)
}

// several ends the name of a kernel that rounds its input once for that many layers.
var several = map[int]string{1: "", 3: "Triple"}

// FrozenLinears applies one layer or three, whose parameters never change. In FP16 and INT8 it rounds a copy of
// each weight once, and has no gradient rule. Each row of v is rounded on its own.
func (v Value) FrozenLinears(precision Precision, layers ...Dense) (ys []Value) {
	var operands []Value
	for _, l := range layers {
		y := v.Linear(l.Weight, l.Bias)
		switch precision {
		case FP16:
			y = v.halfLinear(l)
		case TF32:
			y.node.joins = true
		case INT8:
			y = composite("FrozenLinear", v.int8Product(l.Weight).Add(l.Bias), v, l.Weight, l.Bias)
			operands = append(operands, l.Weight.packed(), l.Bias)
		default:
		}
		ys = append(ys, y)
	}
	if precision != INT8 {
		return ys
	}
	return v.denseKernel("PackedLinear"+several[len(layers)], operands...).replaces(ys...)
}

// packed returns a parameter in the layout of the kernel PackedLinear.
func (v Value) packed() Value {
	name := v.Name() + "." + string(INT8)
	return v.derived(opResident, name, Uint8, Shape{Free(name)}, func(t Target, source Tensor) Tensor { return t.Pack(source) })
}

// FrozenRows is Rows for a parameter that never changes. Below FP32 it reads a rounded copy.
func (v Value) FrozenRows(precision Precision, index Value) Value {
	switch precision {
	case FP16:
		return v.half().Rows(index).Float()
	case INT8:
		table := v.Tensor()
		rows, width := table.Dims[0], table.Dims[1]
		rounded, scales := make([]int8, rows*width), Zeros(rows, 1)
		for row := range rows {
			scales.Floats()[row] = roundRow(table.Floats()[row*width:][:width], 127, rounded[row*width:], 1)
		}
		return Constant(NewTensor(rounded, rows, width)).Rows(index).Float().Mul(Constant(scales).Rows(index))
	default:
		rows := v.Rows(index)
		if v.Tensor().Stored != nil && index.node.op == opInput && len(index.Shape()) == 1 {
			rows.node.onHost = Input(v.Name()+".rows", Float32, rows.Shape()...)
			rows.node.onHost.node.lookup = &Lookup{Table: v.Tensor(), Index: index.Name()}
		}
		return rows
	}
}
