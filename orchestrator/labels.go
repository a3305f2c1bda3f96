package orchestrator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
)

// targetLabels takes the declared labels, else those of the labelled sentences, else the sources'.
func (r *transferRun) targetLabels() (labels []string, err error) {
	switch {
	case len(r.Labels) > 0 && r.Task == corpus.POS:
		labels = slices.Compact(slices.Sorted(slices.Values(r.Labels)))
	case len(r.Labels) > 0 && r.Task == corpus.Dep:
		labels = aggregation.WithRoot(r.Labels)
	case len(r.Labels) > 0:
		labels = aggregation.TargetLabels(r.Task, r.Labels)
	case len(r.data.labeled) > 0:
		labels = aggregation.TargetLabels(r.Task, slices.Concat(tagsOf(r.data.labeled)...))
	default:
		var all [][]string
		for _, source := range r.sources {
			all = append(all, source.checkpoint.Labels)
		}
		labels = aggregation.SharedLabels(r.Task, all...)
	}
	if len(labels) < 2 {
		return nil, fmt.Errorf("the only label is %s, so there is nothing to learn; label more sentences, or name the labels with --labels", labels[0])
	}
	r.notify("labels: %s", strings.Join(labels, " "))
	r.noteRareTypes()
	return labels, r.data.checkLabels(labels)
}

// noteRareTypes points out entity types that occur once, since a typing error makes one.
func (r *transferRun) noteRareTypes() {
	if r.Task != corpus.NER {
		return
	}
	places := map[string][]string{}
	for _, read := range r.data.labeledCorpora {
		for index, labeled := range read.Sentences {
			for _, span := range corpus.Spans(labeled.Tags) {
				if len(places[span.Type]) < 2 {
					places[span.Type] = append(places[span.Type], read.Place(index, span.Start))
				}
			}
		}
	}
	for _, entityType := range slices.Sorted(maps.Keys(places)) {
		if found := places[entityType]; len(found) == 1 {
			r.notify("%s: the type %s occurs only here; check that it is not a typing error", found[0], entityType)
		}
	}
}

// mapSources aligns each source's labels with the target's, and says how well it reads the text.
func (r *transferRun) mapSources() (err error) {
	for _, source := range r.sources {
		model := source.checkpoint
		if model.Head != task.HeadFor(r.Task) {
			return fmt.Errorf("%s is not a model for --task %s; use a source that is, such as one from `polyview finetune --task %[2]s`", model.Name, r.Task)
		}
		if aggregation.Unnamed(model.Labels) {
			return unnamedLabels(model)
		}
		if source.Mapping, err = aggregation.MapLabels(r.Task, model.Labels, r.labels); err != nil {
			return fmt.Errorf("%s has %w: its labels are %s; use a source for this task, or rename them under id2label in its config.json",
				model.Name, err, strings.Join(model.Labels, " "))
		}
		r.notify("source %s: %s; %s", model.Name, r.data.unknownWords(model), source.Mapping.Describe(r.Task, model.Labels, r.labels))
	}
	return nil
}
