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
		halved := derived(opResident, name, Float16, weight.Shape(), func(Target) Tensor {
			return NewTensor(Halve(weight.Tensor().Floats()), weight.Tensor().Dims...)
		})
		return composite("FrozenLinear", v.cast(Float16).MatMulT(halved).Float().Add(bias), v, weight, bias)
	case INT8:
		packed := derived(opResident, name, Uint8, Shape{Free(name)}, func(t Target) Tensor { return t.Pack(weight.Tensor()) })
		y = composite("FrozenLinear", v.int8Product(weight.Tensor()).Add(bias), v, weight, bias)
		return kernel("PackedLinear", v, packed, bias).withScratch().replaces(y)[0]
	default:
		return y
	}
}
