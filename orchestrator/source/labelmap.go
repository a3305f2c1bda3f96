package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
)

// LabelMap is the file of --label-map: new names for the labels of every source, and of some by name.
type LabelMap struct {
	path     string
	all      labels.Renaming
	bySource map[string]labels.Renaming
}

// ReadLabelMap reads the file, if there is a path, and adds the renamings that are given by source.
func ReadLabelMap(path string, given map[string]map[string]string) (LabelMap, error) {
	m := LabelMap{path: cmp.Or(path, "the label map"), all: labels.Renaming{}, bySource: map[string]labels.Renaming{}}
	for source, renaming := range given {
		m.bySource[filepath.Clean(source)] = renaming
	}
	if path == "" {
		return m, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return m, fmt.Errorf("--label-map: %w", err)
	}
	var entries map[string]yaml.Node
	err = yaml.Unmarshal(content, &entries)
	if err == nil && len(entries) == 0 {
		err = errors.New("it is empty")
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[key]
		if entry.Kind != yaml.MappingNode {
			err = errors.Join(err, addName(m.all, key, entry))
			continue
		}
		var names map[string]yaml.Node
		renaming := labels.Renaming{}
		m.bySource[filepath.Clean(key)] = renaming
		err = errors.Join(err, entry.Decode(&names))
		for _, label := range slices.Sorted(maps.Keys(names)) {
			err = errors.Join(err, addName(renaming, label, names[label]))
		}
	}
	if err != nil {
		return m, fmt.Errorf("%s is not a label map, which has lines such as \"PERSON: PER\": %w", path, err)
	}
	return m, nil
}

// addName refuses a name that was left out, which would drop the label.
func addName(renaming labels.Renaming, label string, entry yaml.Node) error {
	var name *string
	if err := entry.Decode(&name); err != nil {
		return err
	}
	if name == nil {
		return fmt.Errorf(`line %d: %s has no new name; to ignore it, write ""`, entry.Line, label)
	}
	renaming[label] = *name
	return nil
}

// Rename returns a source's labels under their new names.
func (m LabelMap) Rename(task corpus.Task, source string, names []string) []string {
	renaming := labels.Renaming{}
	maps.Copy(renaming, m.all)
	maps.Copy(renaming, m.bySource[filepath.Clean(source)])
	return renaming.Apply(task, names)
}

// Check finds the entries that change nothing, since a typing error makes one. names is by source.
func (m LabelMap) Check(task corpus.Task, names map[string][]string) (problems error) {
	report := func(renaming labels.Renaming, own []string, owner string) {
		for _, name := range renaming.Unused(task, own) {
			problems = errors.Join(problems, fmt.Errorf("%s: %s is not a label of %s; `polyview inspect MODEL` lists them", m.path, name, owner))
		}
	}
	report(m.all, slices.Concat(slices.Collect(maps.Values(names))...), "any source")
	for _, source := range slices.Sorted(maps.Keys(m.bySource)) {
		if own, found := names[source]; found {
			report(m.bySource[source], own, source)
		} else {
			problems = errors.Join(problems, fmt.Errorf("%s: %s is none of the sources; name it as --source does", m.path, source))
		}
	}
	return problems
}

// AskForLabelMap ends a message with an example for the model.
func AskForLabelMap(model, label, meaning string) string {
	example, _ := yaml.Marshal(map[string]map[string]string{model: {label: meaning}}) // strings always do
	return "say what each means in a file for --label-map, as in:\n" + string(example[:len(example)-1])
}

// CheckNamed refuses labels such as LABEL_0.
func CheckNamed(model string, task corpus.Task, names []string) error {
	at := slices.IndexFunc(names, labels.IsPlaceholder)
	if at < 0 {
		return nil
	}
	meaning := map[corpus.Task]string{corpus.NER: "O", corpus.POS: "NOUN", corpus.Dep: "nsubj"}[task]
	return fmt.Errorf("%s has labels without names, such as %s; %s", model, names[at], AskForLabelMap(model, names[at], meaning))
}
