package onnxfile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/polyview/polyview/graphs/wire"
)

// place is a kind of message in which a tensor may lie.
type place int

const (
	inModel place = iota + 1
	inTraining
	inFunction
	inGraph
	inNode
	inAttribute
	inTensor
	inSparseTensor
)

// routes lists every field that leads to a tensor.
var routes = map[place]map[wire.Number]place{
	inModel:    {wire.ModelGraph: inGraph, wire.ModelTraining: inTraining, wire.ModelFunction: inFunction},
	inTraining: {wire.TrainingStart: inGraph, wire.TrainingAlgorithm: inGraph},
	inFunction: {wire.FunctionNode: inNode, wire.FunctionAttribute: inAttribute},
	inGraph:    {wire.GraphNode: inNode, wire.GraphInitializer: inTensor, wire.GraphSparse: inSparseTensor},
	inNode:     {wire.NodeAttribute: inAttribute},
	inAttribute: {
		wire.AttributeTensor: inTensor, wire.AttributeTensors: inTensor, wire.AttributeGraph: inGraph, wire.AttributeGraphs: inGraph,
		wire.AttributeSparse: inSparseTensor, wire.AttributeSparses: inSparseTensor,
	},
}

const (
	deepest      = 100 // protobuf's own limit
	mostElements = 1 << 40
)

// elementBits has the size of each element type of 16 bits or more, and of the bytes. Others count as 2 bits.
var elementBits = map[int]int64{1: 32, 2: 8, 3: 8, 4: 16, 5: 16, 6: 32, 7: 64, 9: 8, 10: 16, 11: 64, 12: 32, 13: 64, 14: 64, 15: 128, 16: 16}

// editTensors calls edit on every tensor within m. Both return nil for a message that stays as it is.
func (r *reader) editTensors(m wire.Message, at place, depth int, edit func(wire.Message) wire.Message) (edited wire.Message) {
	switch {
	case at == inTensor:
		return edit(m)
	case at == inSparseTensor: // the runtime would make it dense, at any size that it claims
		r.Fail(errors.New("it has sparse tensors"))
	case depth > deepest:
		r.Fail(errors.New("its graphs are nested too deeply"))
	}
	copied := 0
	for field := range r.Fields(m) {
		if inner := routes[at][field.Number]; inner != 0 {
			if changed := r.editTensors(field.Content, inner, depth+1, edit); changed != nil {
				edited, copied = append(edited, m[copied:field.Start]...), field.End
				edited.Nest(field.Number, changed)
			}
		}
	}
	if edited == nil {
		return nil
	}
	return append(edited, m[copied:]...)
}

// weigh counts a tensor's bytes, and notes or checks where they are.
func (g *Graph) weigh(r *reader, tensor wire.Message) {
	lie := func() {
		r.Fail(fmt.Errorf("its tensor %.80q does not hold what its shape claims", r.Text(tensor, wire.TensorName)))
	}
	elements := int64(1)
	for _, dim := range r.Integers(tensor, wire.TensorDims) {
		if dim < 0 || int64(dim) > mostElements/max(elements, 1) {
			lie()
			return
		}
		elements *= int64(dim)
	}
	size := (elements*cmp.Or(elementBits[r.Last(tensor, wire.TensorType).Integer], 2) + 7) / 8
	g.WeightBytes += size

	external := map[string]string{}
	for entry := range r.All(tensor, wire.TensorExternal) {
		external[r.Text(entry.Content, wire.EntryKey)] = r.Text(entry.Content, wire.EntryValue)
	}
	raw := r.Last(tensor, wire.TensorBytes).Content
	switch location, outside := external["location"]; {
	case outside && r.Last(tensor, wire.TensorLocation).Integer == wire.LocationExternal:
		offset, err := strconv.ParseUint(cmp.Or(external["offset"], "0"), 10, 60)
		length, lengthErr := strconv.ParseUint(cmp.Or(external["length"], "0"), 10, 60)
		if err != nil || lengthErr != nil {
			lie()
		}
		g.External[location] = max(g.External[location], int64(offset)+max(size, int64(length)))
	case raw != nil && int64(len(raw)) < size, 8*int64(len(tensor)) < size: // a varint takes at least one byte
		lie()
	}
}

// relocate gives a tensor the new path of its external data. A path that was not checked becomes empty.
func (r *reader) relocate(tensor wire.Message, paths map[string]string) (edited wire.Message) {
	if r.Last(tensor, wire.TensorExternal).Content == nil {
		return nil
	}
	for field := range r.Fields(tensor) {
		if field.Number == wire.TensorExternal && r.Text(field.Content, wire.EntryKey) == "location" {
			edited.Nest(field.Number, wire.Entry("location", paths[r.Text(field.Content, wire.EntryValue)]))
		} else {
			edited = append(edited, tensor[field.Start:field.End]...)
		}
	}
	return edited
}
