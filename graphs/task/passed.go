package task

import (
	"fmt"

	"github.com/polyview/polyview/graphs"
)

// PassRelations returns weights with which [Relations] gives, for any head, the distributions that [PassedRoles] holds.
// So a parser of which only the output is known looks like any other.
func PassRelations(labels int) (graphs.Tensors, error) {
	if labels > relationWidth {
		return nil, fmt.Errorf("it has %d relations, and %d is the limit; leave out their subtypes", labels, relationWidth)
	}
	weights := graphs.Tensors{}
	for name, shape := range RelationShapes(labels) {
		weights[name] = graphs.Zeros(shape...)
	}
	for label := range labels {
		weights[priorDense+".weight"].Floats()[label*relationWidth+label] = 1
	}
	return weights, nil
}

// PassedRoles takes probabilities [words, labels], and returns [1 + words, RolesWidth].
func PassedRoles(probabilities []float32, words int) []float32 {
	roles, labels := make([]float32, (1+words)*RolesWidth), len(probabilities)/words
	for i, probability := range probabilities {
		roles[(1+i/labels)*RolesWidth+i%labels] = float32(logOf(probability))
	}
	return roles
}
