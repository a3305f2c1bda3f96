package graphs

// Precision is the type of the numbers that a dense layer multiplies.
// Everything between the dense layers stays in float32.
type Precision string

// The precisions.
const (
	FP32 Precision = "fp32"
	FP16 Precision = "fp16"
	INT8 Precision = "int8"
	// AutoPrecision leaves the choice to a job. A layer takes it for FP32.
	AutoPrecision Precision = "auto"
)

// TrainedLinear is Linear. With INT8 on a target with kernels, it and both its gradients
// round their operands to int8 at each run. In all other cases it is float32.
func (v Value) TrainedLinear(precision Precision, weight, bias Value) Value {
	y := v.Linear(weight, bias)
	if precision != INT8 {
		return y
	}
	return kernel("Int8Linear", v, weight, bias).withScratch().replaces(composite("Int8Linear", y, v, weight, bias))[0]
}

// FrozenLinear is Linear for a parameter that never changes. Below FP32 it rounds a copy of
// the weight once, and has no gradient rule. Each row of v is rounded on its own.
func (v Value) FrozenLinear(precision Precision, weight, bias Value) Value {
	y, name := v.Linear(weight, bias), weight.Name()+"."+string(precision)
	switch precision {
	case FP16:
		return composite("FrozenLinear", v.Cast(Float16).MatMulT(weight.halved()).Float().Add(bias), v, weight, bias)
	case INT8:
		packed := weight.derived(opResident, name, Uint8, Shape{Free(name)}, func(t Target, source Tensor) Tensor { return t.Pack(source) })
		y = composite("FrozenLinear", v.int8Product(weight).Add(bias), v, weight, bias)
		return kernel("PackedLinear", v, packed, bias).withScratch().replaces(y)[0]
	default:
		return y
	}
}

// FrozenRows is Rows for a parameter that never changes. Below FP32 it reads a rounded copy.
func (v Value) FrozenRows(precision Precision, index Value) Value {
	switch precision {
	case FP16:
		return v.halved().Rows(index).Float()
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

// halved returns a parameter in float16.
func (v Value) halved() Value {
	return v.derived(opResident, v.Name()+"."+string(FP16), Float16, v.Shape(), func(_ Target, source Tensor) Tensor {
		return NewTensor(Halve(source.Floats()), source.Dims...)
	})
}
