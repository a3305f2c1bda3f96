package graphs

import "slices"

// Reshape gives the elements another shape. At most one free dimension may change its axis.
func (v Value) Reshape(shape ...Dim) Value {
	if slices.Equal(v.Shape(), shape) {
		return v
	}
	const copied, inferred = 0, -1 // ONNX's codes
	sizes := make([]int, len(shape))
	for axis, dim := range shape {
		switch {
		case !dim.isFree():
			sizes[axis] = dim.size
		case axis < len(v.Shape()) && v.Shape()[axis] == dim:
			sizes[axis] = copied
		default:
			require(!slices.Contains(sizes, inferred), "Reshape", v.Shape(), shape)
			sizes[axis] = inferred
		}
	}
	return operator("Reshape", shape, v, integers(sizes...))
}

// Rows looks up rows of the matrix v: the result has index's shape and then v's width.
func (v Value) Rows(index Value) Value {
	require(len(v.Shape()) == 2, "Rows", v.Shape())
	rows := operator("Gather", append(slices.Clone(index.Shape()), v.Shape().Last()), v, index)
	if v.hasHalf() {
		return rows.withHalf(v.half().Rows(index))
	}
	return rows
}

// Column returns one position of the last axis, which keeps length 1.
func (v Value) Column(position int) Value { return v.Columns(position, position+1) }

// Columns returns the positions of the last axis from start up to end.
func (v Value) Columns(start, end int) Value {
	return v.columns(integers(start), integers(end), Fixed(end-start))
}

// Stack joins values whose last axis has length 1 along that axis.
func Stack(columns ...Value) Value {
	shape := columns[0].Shape()
	for _, column := range columns {
		require(slices.Equal(column.Shape(), shape.withLast(one)), "Stack", shape, column.Shape())
	}
	return operator("Concat", shape.withLast(Fixed(len(columns))), columns...).with("axis", -1)
}

func (v Value) columns(start, end Value, width Dim) Value {
	return operator("Slice", v.Shape().withLast(width), v, start, end, integers(-1))
}

// Flatten merges all axes but the last.
func (v Value) Flatten() Value {
	if len(v.Shape()) == 2 {
		return v
	}
	return operator("Flatten", Shape{Free("merged"), v.Shape().Last()}, v).with("axis", len(v.Shape())-1)
}

// Unflatten is Reshape to free dimensions whose lengths are read off like. It has no gradient.
func (v Value) Unflatten(like Value, shape ...Dim) Value {
	sizes := make([]Value, len(shape))
	for i, dim := range shape {
		if sizes[i] = integers(dim.size); dim.isFree() {
			axis := slices.Index(like.Shape(), dim)
			require(axis >= 0, "Unflatten", like.Shape(), shape)
			sizes[i] = like.lengths(axis, axis+1)
		}
	}
	lengths := operator("Concat", Shape{Fixed(len(shape))}, sizes...).with("axis", 0)
	return composite("Unflatten", operator("Reshape", shape, v, lengths), v)
}

// Transpose puts the axes in the given order. It has no gradient rule.
func (v Value) Transpose(order ...int) Value {
	shape := make(Shape, len(order))
	for i, axis := range order {
		shape[i] = v.Shape()[axis]
	}
	return operator("Transpose", shape, v).with("perm", order)
}

// lengths returns the run-time lengths of v's axes from start up to end.
func (v Value) lengths(start, end int) Value {
	return operator("Shape", Shape{Fixed(end - start)}, v).with("start", start).with("end", end).typed(Int64)
}

// expandLike broadcasts v to the shape of like.
func (v Value) expandLike(like Value) Value {
	return operator("Expand", like.Shape(), v, like.lengths(0, len(like.Shape())))
}
