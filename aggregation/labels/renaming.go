package labels

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Renaming gives labels, or entity types, the names by which they are then mapped.
// A label that is renamed to "" is ignored, or for NER counts as O.
type Renaming map[string]string

// Apply returns the labels under their new names. An entry for a whole label comes before one for its type.
func (r Renaming) Apply(task corpus.Task, labels []string) []string {
	renamed := slices.Clone(labels)
	for i, label := range labels {
		prefix, entityType := splitLabel(label)
		if name, found := r[label]; found {
			renamed[i] = name
		} else if name, found := r[entityType]; found && task == corpus.NER && entityType != "" {
			if _, newType := splitLabel(name); newType != "" {
				renamed[i] = prefix + newType
			} else {
				renamed[i] = Outside
			}
		}
	}
	return renamed
}

// Unused lists the entries that name none of the labels.
func (r Renaming) Unused(task corpus.Task, labels []string) []string {
	unused := maps.Clone(r)
	for _, label := range labels {
		delete(unused, label)
		if task == corpus.NER {
			_, entityType := splitLabel(label)
			delete(unused, entityType)
		}
	}
	return slices.Sorted(maps.Keys(unused))
}
