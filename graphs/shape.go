package graphs

import (
	"fmt"
	"slices"
	"strconv"
)

// Dim is the length of an axis: fixed when the graph is built, or free until it runs.
type Dim struct {
	name string
	size int
}

// Fixed returns a dimension of known length.
func Fixed(size int) Dim { return Dim{size: size} }

// Free returns a dimension whose length comes with each run. Equal names mean equal lengths.
func Free(name string) Dim { return Dim{name: name} }

// Size returns the length of a fixed dimension.
func (d Dim) Size() int {
	if d.isFree() {
		panic("graphs: dimension " + d.name + " is free")
	}
	return d.size
}

func (d Dim) String() string {
	if d.isFree() {
		return d.name
	}
	return strconv.Itoa(d.size)
}

func (d Dim) isFree() bool { return d.name != "" }

// Shape lists the dimensions of a value, outermost first.
type Shape []Dim

var one = Fixed(1)

func fixedShape(sizes []int) Shape {
	shape := make(Shape, len(sizes))
	for axis, size := range sizes {
		shape[axis] = Fixed(size)
	}
	return shape
}

// Last returns the innermost dimension.
func (s Shape) Last() Dim { return s[len(s)-1] }

func (s Shape) withLast(last Dim) Shape { return append(slices.Clone(s[:len(s)-1]), last) }

// padded prepends ones up to the given rank, as broadcasting does.
func (s Shape) padded(rank int) Shape {
	return append(slices.Repeat(Shape{one}, rank-len(s)), s...)
}

func broadcast(op string, a, b Shape) Shape {
	rank := max(len(a), len(b))
	shape := a.padded(rank)
	for axis, dim := range b.padded(rank) {
		if shape[axis] == one {
			shape[axis] = dim
		}
		require(dim == one || dim == shape[axis], op, a, b)
	}
	return shape
}

func require(ok bool, op string, shapes ...Shape) {
	if !ok {
		panic(fmt.Sprintf("graphs: %s does not take shapes %v", op, shapes))
	}
}
