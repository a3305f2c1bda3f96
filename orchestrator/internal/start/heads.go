package start

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
)

type memberHead struct {
	labels  []string
	mapping labels.Mapping
	scheme  *ud.Scheme
	weights graphs.Tensors
}

// perLabel names a head's weights that have rows for each label.
func perLabel(head task.Head) map[string]bool {
	names, more := map[string]bool{}, head.Shapes(1, 2)
	for name, shape := range head.Shapes(1, 1) {
		names[name] = !slices.Equal(shape, more[name])
	}
	return names
}

// blendHeads overwrites a fresh head with the mean of the members'. A label's rows are those of the members that have it.
func blendHeads(fresh graphs.Tensors, heads []memberHead, perLabel map[string]bool, target []string) {
	for name, weight := range fresh {
		if !perLabel[name] {
			var all []graphs.Tensor
			for _, head := range heads {
				all = append(all, head.weights[name])
			}
			setToMean(weight, all)
			continue
		}
		for at, label := range target {
			var known []graphs.Tensor
			for _, head := range heads {
				known = append(known, head.rowsFor(name, label)...)
			}
			setToMean(rows(weight, at, len(target)), known)
		}
	}
}

// columnHeads returns the weights of a scheme's heads. A label has the mean of the rows of the members that have it in that column.
func columnHeads(scheme *ud.Scheme, hidden int, seed uint64, members []memberHead) graphs.Tensors {
	weights := graphs.Tensors{}
	for c, column := range scheme.All() {
		var own []memberHead
		for _, member := range members {
			theirs := member.scheme.LabelsOf(column.Name)
			own = append(own, memberHead{labels: theirs, mapping: theirs, weights: member.weights})
		}
		head := task.ColumnHead(column.Name)
		fresh := head.New(hidden, len(column.Labels), seed+uint64(1+c)<<32)
		blendHeads(fresh, own, perLabel(head), column.Labels)
		maps.Copy(weights, fresh)
	}
	return weights
}

// rowsFor returns the rows of a weight that stand for one of the target's labels.
func (h memberHead) rowsFor(name, label string) (found []graphs.Tensor) {
	prefix, entityType := corpus.SplitTag(label)
	isEntity := prefix == 'B' || prefix == 'I'
	if isEntity && !slices.Contains(h.mapping, label) { // in some tag schemes one tag does for both
		label = map[byte]string{'B': "I-", 'I': "B-"}[prefix] + entityType
	}
	for own, mapped := range h.mapping {
		if mapped != label {
			continue
		}
		block := rows(h.weights[name], own, len(h.mapping))
		if !isEntity && h.labels[own] == label { // and not the types or subtypes that fall back to it
			return []graphs.Tensor{block}
		}
		found = append(found, block)
	}
	return found
}

// rows returns one label's part of a weight, without copying it.
func rows(weight graphs.Tensor, label, labels int) graphs.Tensor {
	size := len(weight.Floats()) / labels
	return graphs.Vector(weight.Floats()[label*size:][:size]...)
}

// setToMean leaves the weight as it is if there is nothing to average.
func setToMean(weight graphs.Tensor, all []graphs.Tensor) {
	for k, other := range all {
		if k == 0 {
			copy(weight.Bytes, other.Bytes)
		}
		weight.MoveToward(other, 1/float32(k+1))
	}
}
