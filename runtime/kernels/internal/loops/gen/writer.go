package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

type (
	vector  = reg.VecVirtual
	integer = reg.GPVirtual
	memory  = operand.Mem
)

const floatBytes = 4

// writer emits the instructions of one set. This file has its parameters, tables and control flow.
type writer struct {
	*build.Context
	loops.Layout
	tables map[string]memory
	labels int
}

func (w *writer) wide() bool { return w.Lanes == 16 }

// size is that of a vector, in bytes.
func (w *writer) size() int { return w.Lanes * floatBytes }

func at(pointer reg.Register, offset int) memory { return memory{Base: pointer, Disp: offset} }

func number(n int) operand.Constant { return operand.I32(n) }

func address(component gotypes.Component) memory {
	resolved, err := component.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func (w *writer) copyOf(from operand.Op) integer {
	r := w.GP64()
	w.MOVQ(from, r)
	return r
}

func (w *writer) pointer(slice string) integer { return w.copyOf(address(w.Param(slice).Base())) }
func (w *writer) length(slice string) integer  { return w.copyOf(address(w.Param(slice).Len())) }
func (w *writer) count(name string) integer    { return w.copyOf(address(w.Param(name))) }

// stride loads a distance in float32, as bytes.
func (w *writer) stride(name string) integer {
	r := w.count(name)
	w.SHLQ(operand.U8(2), r)
	return r
}

// scalar loads a parameter of 32 bits into every lane.
func (w *writer) scalar(name string) vector { return w.broadcast(address(w.Param(name))) }

// result returns the first lane of v.
func (w *writer) result(index int, v vector) { w.VMOVSS(v.AsX(), address(w.ReturnIndex(index))) }

func (w *writer) advance(bytes int, pointers ...integer) {
	for _, pointer := range pointers {
		w.ADDQ(number(bytes), pointer)
	}
}

// rows returns the addresses of n rows, a stride apart.
func (w *writer) rows(first, stride integer, n int) []memory {
	var rows []memory
	for len(rows) < n {
		if len(rows) > 0 {
			next := w.GP64()
			w.LEAQ(at(first, 0).Idx(stride, 2), next)
			w.ADDQ(stride, next)
			first = next
		}
		rows = append(rows, at(first, 0), at(first, 0).Idx(stride, 1), at(first, 0).Idx(stride, 2))
	}
	return rows[:n]
}

// table returns read-only memory with the given words.
func (w *writer) table(words ...uint32) memory {
	key := fmt.Sprint(words)
	if _, made := w.tables[key]; !made {
		w.tables[key] = w.StaticGlobal(fmt.Sprintf("table%d", len(w.tables)))
		w.DataAttributes(readOnly)
		for _, word := range words {
			w.AppendDatum(operand.U32(word))
		}
	}
	return w.tables[key]
}

// tabulate returns a table with a word for each lane.
func (w *writer) tabulate(word func(lane int) uint32) memory {
	words := make([]uint32, w.Lanes)
	for lane := range words {
		words[lane] = word(lane)
	}
	return w.table(words...)
}

func (w *writer) newLabel(name string) string {
	w.labels++
	return fmt.Sprint(name, w.labels)
}

// repeat runs body while at least step is left, and takes step off each time.
func (w *writer) repeat(left integer, step int, body func()) {
	top, test := w.newLabel("loop"), w.newLabel("test")
	w.JMP(operand.LabelRef(test))
	w.Label(top)
	body()
	w.SUBQ(number(step), left)
	w.Label(test)
	w.CMPQ(left, number(step))
	w.JGE(operand.LabelRef(top))
}

// unless runs body if jump, which reads the flags, is not taken.
func (w *writer) unless(jump func(operand.Op), body func()) {
	after := w.newLabel("after")
	jump(operand.LabelRef(after))
	body()
	w.Label(after)
}
