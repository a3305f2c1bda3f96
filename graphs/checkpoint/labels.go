package checkpoint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

const mostUnnamedLabels = 10_000

// parseLabels names the head's outputs as id2label does. If that is absent or has only
// LABEL_0, LABEL_1 and so on, label2id may name them; its values may be strings.
func parseLabels(content []byte, isTagger bool) ([]string, error) {
	var head struct {
		Names    map[int]string  `json:"id2label"`
		IDs      json.RawMessage `json:"label2id"`
		Count    json.Number     `json:"num_labels"`
		OldCount json.Number     `json:"_num_labels"`
	}
	if err := json.Unmarshal(content, &head); err != nil {
		return nil, err
	}
	labels := inOrder(head.Names)
	if len(labels) < len(head.Names) {
		return nil, fmt.Errorf("id2label has no label %d; number the labels from 0, without gaps", len(labels))
	}
	if !slices.Equal(labels, unnamed(len(labels))) {
		return labels, nil
	}
	if named := invert(head.IDs); len(named) > 0 && (len(labels) == 0 || len(labels) == len(named)) {
		return named, nil
	}
	if len(labels) == 0 && isTagger { // transformers leaves out its default, two labels without names
		count, err := cmp.Or(head.Count, head.OldCount, "2").Int64()
		if err != nil || count < 0 || count > mostUnnamedLabels {
			return nil, fmt.Errorf("num_labels is not a number from 0 to %d", mostUnnamedLabels)
		}
		return unnamed(int(count)), nil
	}
	return labels, nil
}

// invert returns the labels of a label2id that gives each number from 0 to one label, or else nil.
func invert(encoded json.RawMessage) []string {
	var ids map[string]json.Number
	if json.Unmarshal(encoded, &ids) != nil {
		return nil
	}
	names := map[int]string{}
	for label, id := range ids {
		if number, err := id.Int64(); err == nil {
			names[int(number)] = label
		}
	}
	if labels := inOrder(names); len(labels) == len(ids) {
		return labels
	}
	return nil
}

// inOrder lists the names up to the first gap.
func inOrder(names map[int]string) (labels []string) {
	for label, ok := names[0]; ok; label, ok = names[len(labels)] {
		labels = append(labels, label)
	}
	return labels
}

func unnamed(count int) (labels []string) {
	for id := range count {
		labels = append(labels, fmt.Sprint("LABEL_", id))
	}
	return labels
}
