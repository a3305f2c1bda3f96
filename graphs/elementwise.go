package graphs

// Add returns v + w. Like all binary operators it broadcasts as NumPy does.
func (v Value) Add(w Value) Value { return v.binary("Add", w) }

// Sub returns v − w.
func (v Value) Sub(w Value) Value { return v.binary("Sub", w) }

// Mul returns v · w, element by element.
func (v Value) Mul(w Value) Value { return v.binary("Mul", w) }

// Div returns v / w.
func (v Value) Div(w Value) Value { return v.binary("Div", w) }

// Scale multiplies by a constant.
func (v Value) Scale(factor float64) Value { return v.Mul(scalar(float32(factor))) }

// Shift adds a constant.
func (v Value) Shift(offset float64) Value { return v.Add(scalar(float32(offset))) }

// Complement returns 1 − v.
func (v Value) Complement() Value { return scalar[float32](1).Sub(v) }

// Exp returns e to the power v.
func (v Value) Exp() Value { return v.unary("Exp") }

// Log returns the natural logarithm.
func (v Value) Log() Value { return v.unary("Log") }

// Sqrt returns the square root.
func (v Value) Sqrt() Value { return v.unary("Sqrt") }

// Gelu returns v · Φ(v), with the exact normal distribution function.
func (v Value) Gelu() Value { return kernel("Gelu", v).replaces(v.unary("Gelu").withHalfGelu(v))[0] }

// AtLeast returns the larger of v and a constant. It has no gradient rule.
func (v Value) AtLeast(floor float64) Value { return v.binary("Max", scalar(float32(floor))) }

// Differs returns 1 where v and w differ and 0 where they are equal.
func (v Value) Differs(w Value) Value { return v.binary("Equal", w).typed(Bool).Float().Complement() }

// Float converts to float32.
func (v Value) Float() Value { return v.Cast(Float32) }

// Cast converts to another element type.
func (v Value) Cast(to Type) Value { return v.unary("Cast").with("to", int(to)).typed(to) }

func (v Value) unary(op string) Value { return operator(op, v.Shape(), v) }

func (v Value) binary(op string, w Value) Value {
	return operator(op, broadcast(op, v.Shape(), w.Shape()), v, w)
}
