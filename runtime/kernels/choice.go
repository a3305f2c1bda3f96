package kernels

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// Off is the limit that allows no operator.
const Off = "off"

// limits are the instruction sets, the fastest first.
var limits = []string{"avx512", "avxvnni", "avx2", Off}

// Sets names the instruction sets that this CPU can run, the fastest first.
func Sets() (names []string) {
	for _, set := range loops.Supported() {
		names = append(names, set.Name)
	}
	return names
}

// Choice gives each operator its instruction set. An operator may have none.
type Choice struct {
	kernels map[string]kernel
	best    string // the fastest set that was allowed
	registration
}

// kernel is an operator on one instruction set.
type kernel struct {
	operator
	set *loops.Set
}

var choices = map[string]func() *Choice{}

func init() {
	for place, limit := range limits {
		choices[limit] = sync.OnceValue(func() *Choice {
			return choose(slices.DeleteFunc(loops.Supported(), func(set *loops.Set) bool { return slices.Index(limits, set.Name) < place }))
		})
	}
	choices[""] = choices[limits[0]]
}

// Choose takes for each operator the fastest set that this CPU has, that is not above the limit,
// and that computes a tiny case as its definition does. The empty limit allows all.
func Choose(limit string) (*Choice, error) {
	choice, known := choices[limit]
	if !known {
		return nil, fmt.Errorf("there is no instruction set %q; choose one of %s", limit, strings.Join(limits, ", "))
	}
	return choice(), nil
}

func choose(sets []*loops.Set) *Choice {
	c := &Choice{kernels: map[string]kernel{}, best: Off}
	if len(sets) > 0 {
		c.best = sets[0].Name
	}
	// Operators that read one layout of weights must take one set.
	groups := map[string][]string{}
	for name := range operators {
		group := name
		if strings.Contains(name, packedLinear) {
			group = packedLinear
		}
		groups[group] = append(groups[group], name)
	}
	for _, names := range groups {
		at := slices.IndexFunc(sets, func(set *loops.Set) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return !operators[name].agrees(set) })
		})
		if at < 0 {
			continue
		}
		for _, name := range names {
			c.kernels[name] = kernel{operators[name], sets[at]}
		}
	}
	return c
}

// Has reports whether the operator of this name has a set.
func (c *Choice) Has(operator string) bool { return c.kernels[operator].set != nil }

// String names the instruction set, and any operators that had to step down from it.
func (c *Choice) String() string {
	description := c.best
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		chosen := Off
		if c.Has(name) {
			chosen = c.kernels[name].set.Name
		}
		if chosen != c.best {
			description += fmt.Sprintf(", %s %s", name, chosen)
		}
	}
	return description
}

// Target says how to compile a program for these operators.
func (c *Choice) Target() graphs.Target {
	if len(c.kernels) == 0 {
		return graphs.Target{}
	}
	return graphs.Target{Kernels: true, Lacks: func(operator string) bool { return !c.Has(operator) }, Pack: c.Pack}
}

// Pack turns a float32 weight [out, in] into the operand of PackedLinear.
func (c *Choice) Pack(weight graphs.Tensor) graphs.Tensor {
	return graphs.Vector(pack(c.kernels[packedLinear].set, weight)...)
}

func pack(set *loops.Set, weight graphs.Tensor) []byte {
	p := byRows(set, right, weight.Dims[0], weight.Dims[1])
	memory := make([]byte, p.size())
	p.place(memory)
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for panel := range p.panels() {
		s.used = 0
		p.packRows(panel, rowsOf(tensorOf(weight.Floats(), weight.Dims...)), true, s)
	}
	return memory
}
