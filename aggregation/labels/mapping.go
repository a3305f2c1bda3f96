package labels

import (
	"errors"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// ErrNoCommonLabel means that a source could tell the target nothing.
var ErrNoCommonLabel = errors.New("no label in common with the target")

// Mapping gives the target's label for each output of a source, or "" where it has none.
type Mapping []string

// Map matches a source's labels with the target's by name and tag scheme.
// An entity type that the target lacks counts as O.
func Map(task corpus.Task, source, target []string) (Mapping, error) {
	mapping := make(Mapping, len(source))
	useful := false
	for i, label := range source {
		switch task {
		case corpus.NER:
			mapping[i] = matchEntity(label, target)
		case corpus.Dep:
			mapping[i] = matchRelation(label, target)
		default:
			mapping[i] = match(label, target)
		}
		saysNothing := mapping[i] == "" || task == corpus.NER && mapping[i] == Outside
		useful = useful || !saysNothing
	}
	if !useful {
		return nil, ErrNoCommonLabel
	}
	return mapping, nil
}

// Describe lists the source's labels that change, and the target's that it lacks.
func (m Mapping) Describe(task corpus.Task, source, target []string) string {
	var changed, lacking []string
	for i, label := range source {
		switch m[i] {
		case label:
		case "":
			changed = append(changed, label+" is ignored")
		default:
			changed = append(changed, label+" → "+m[i])
		}
	}
	for i, known := range m.Known(task, target) {
		if !known {
			lacking = append(lacking, target[i])
		}
	}
	if len(lacking) > 0 {
		changed = append(changed, "has no say on "+strings.Join(lacking, " "))
	}
	if len(changed) == 0 {
		return "the same labels as the target"
	}
	return strings.Join(changed, ", ")
}

// Known marks the target's labels that the source can give. One tag of an entity type brings the other.
func (m Mapping) Known(task corpus.Task, target []string) []bool {
	given := []string(m)
	if task == corpus.NER {
		given = Target(task, m)
	}
	known := make([]bool, len(target))
	for i, label := range target {
		known[i] = slices.Contains(given, label)
	}
	return known
}

// match prefers the very name to one that only means the same.
func match(name string, candidates []string) string {
	if slices.Contains(candidates, name) {
		return name
	}
	for _, candidate := range candidates {
		if commonName(candidate) == commonName(name) {
			return candidate
		}
	}
	return ""
}

func matchEntity(label string, target []string) string {
	prefix, entityType := splitLabel(label)
	if found := match(entityType, entityTypes(target)); found != "" {
		return prefix + found
	}
	return Outside
}

func entityTypes(labels []string) []string {
	var types []string
	for _, label := range labels {
		if prefix, entityType := corpus.SplitTag(label); prefix == 'B' {
			types = append(types, entityType)
		}
	}
	return types
}
