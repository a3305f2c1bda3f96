package graphs

import (
	"maps"
	"slices"
)

func RuleNames() []string { return slices.Sorted(maps.Keys(rules)) }

func (v Value) Op() string { return v.node.op }

func Product(a, b Value, left, right bool) Value { return product(a, b, transposed{left, right}) }
