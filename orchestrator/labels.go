package orchestrator

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
)

// alignLabels finds the target's labels, and maps each source's to them.
func (r *transferRun) alignLabels() (problems error) {
	own := map[string][]string{}
	for _, source := range r.sources {
		model := source.checkpoint
		own[filepath.Clean(model.Name)], source.labels = model.Labels, r.labelMap.rename(r.Task, model.Name, model.Labels)
		problems = errors.Join(problems, r.checkSource(source))
	}
	for k := 0; k < len(r.data.sourceData) && recipes[r.Method].pools; k++ {
		own[filepath.Clean(r.SourceData[k].Name())] = labelsOf(r.data.sourceData[k])
	}
	if len(r.sources) == len(r.Sources) {
		problems = errors.Join(problems, r.labelMap.check(r.Task, own))
	}
	if problems != nil && len(r.data.labeled) == 0 { // the labels would be those of the sources
		return problems
	}
	var err error
	if r.labels, err = r.targetLabels(); r.labels == nil {
		return errors.Join(problems, err)
	}
	for _, source := range r.sources {
		if r.checkSource(source) == nil {
			err = errors.Join(err, r.mapSource(source))
		}
	}
	if recipes[r.Method].pools {
		err = errors.Join(err, r.mapSourceData())
	}
	return errors.Join(problems, err)
}

func (r *transferRun) checkSource(s *source) error {
	if s.checkpoint.Head != task.HeadFor(r.Task) {
		return fmt.Errorf("%s is not a model for --task %s; use a source that is, such as one from `polyview finetune --task %[2]s`", s.checkpoint.Name, r.Task)
	}
	return checkNamed(s.checkpoint.Name, r.Task, s.labels)
}

func checkNamed(model string, task corpus.Task, names []string) error {
	at := slices.IndexFunc(names, labels.IsPlaceholder)
	if at < 0 {
		return nil
	}
	meaning := map[corpus.Task]string{corpus.NER: "O", corpus.POS: "NOUN", corpus.Dep: "nsubj"}[task]
	return fmt.Errorf("%s has labels without names, such as %s; %s", model, names[at], askForLabelMap(model, names[at], meaning))
}

// targetLabels takes the declared labels, else those of the labelled sentences, else the sources'.
func (r *transferRun) targetLabels() (target []string, err error) {
	switch {
	case len(r.Labels) > 0:
		target = declaredLabels(r.Task, r.Labels)
	case len(r.data.labeled) > 0:
		target = labels.Target(r.Task, slices.Concat(tagsOf(r.data.labeled)...))
	default:
		var all [][]string
		for _, source := range r.sources {
			all = append(all, source.labels)
		}
		for k, sentences := range r.data.sourceData {
			all = append(all, r.labelMap.rename(r.Task, r.SourceData[k].Name(), labelsOf(sentences)))
		}
		target = labels.Shared(r.Task, all...)
	}
	if len(target) < 2 {
		return nil, fmt.Errorf("the only label is %s, so there is nothing to learn; label more sentences, or name the labels with --labels", strings.Join(target, ""))
	}
	r.notify("labels: %s", strings.Join(target, " "))
	r.noteRareTypes()
	return target, r.data.checkLabels(target)
}

func declaredLabels(task corpus.Task, declared []string) []string {
	switch task {
	case corpus.POS:
		return slices.Compact(slices.Sorted(slices.Values(declared)))
	case corpus.Dep:
		return labels.WithRoot(declared)
	default:
		return labels.Target(task, declared)
	}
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

// mapSource aligns a source's labels with the target's, and says how well it reads the text.
func (r *transferRun) mapSource(s *source) (err error) {
	model := s.checkpoint
	if s.Mapping, err = labels.Map(r.Task, s.labels, r.labels); err != nil {
		return fmt.Errorf("%s has %w: its labels are %s; use a source for this task, or %s",
			model.Name, err, strings.Join(model.Labels, " "), askForLabelMap(model.Name, model.Labels[len(model.Labels)-1], r.labels[1]))
	}
	r.notify("source %s: %s; %s", model.Name, describeUnknown(r.data.unknownShare(model)), s.Mapping.Describe(r.Task, model.Labels, r.labels))
	return nil
}
