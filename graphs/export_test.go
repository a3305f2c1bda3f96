package graphs

import (
	"maps"
	"slices"
)

func RuleNames() []string { return slices.Sorted(maps.Keys(rules)) }

func (v Value) Op() string { return v.node.op }

func Mask(v, table, rows Value) Value { return v.mask(table, rows) }

func SumOfSquares(v Value) Value { return v.sumOfSquares().Add(Constant(Zeros(1))) }

func Product(a, b Value, left, right bool) Value { return product(a, b, transposed{left, right}) }

var Interleave = interleave
