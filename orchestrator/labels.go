package orchestrator

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/outlook"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/source"
)

// withLabels finds the target's labels, and maps those of each source and of its corpus to them.
// Unless all the sources are open, the label map may rightly name others.
func withLabels(spec method.Spec, declared []string, renamer source.LabelMap, allOpen bool) (_ method.Spec, problems error) {
	own, renamed := map[string][]string{}, map[string][]string{} // by the name of a source or corpus
	add := func(name string, theirs []string) {
		own[filepath.Clean(name)], renamed[name] = theirs, renamer.Rename(spec.Task, name, theirs)
	}
	var inOrder [][]string
	usable := make([]bool, len(spec.Sources))
	for k, s := range spec.Sources {
		about := s.About()
		add(about.Name, about.Labels)
		err := checkSource(spec.Task, about, renamed[about.Name])
		problems, usable[k], inOrder = errors.Join(problems, err), err == nil, append(inOrder, renamed[about.Name])
	}
	var corpora []dataset.Named
	if spec.SourceCorpora == method.Required {
		corpora = spec.Data.SourceData
	}
	for _, data := range corpora {
		add(data.Name, dataset.Tags(data.Sentences))
		inOrder = append(inOrder, renamed[data.Name])
	}
	if allOpen {
		problems = errors.Join(problems, renamer.Check(spec.Task, own))
	}
	if problems != nil && len(spec.Data.Labeled) == 0 { // the labels would be those of the sources
		return spec, problems
	}

	spec.Labels = targetLabels(spec, declared, inOrder)
	if len(spec.Labels) < 2 {
		return spec, errors.Join(problems, fmt.Errorf("the only label is %s, so there is nothing to learn; label more sentences, or name the labels with --labels", strings.Join(spec.Labels, "")))
	}
	spec.Host.Say("labels: %s", strings.Join(spec.Labels, " "))
	noteRareTypes(spec)
	noteTwins(spec)
	problems = errors.Join(problems, checkTags(spec))

	spec.Sources, spec.Aligned = slices.Clone(spec.Sources), make([]aggregation.Source, len(spec.Sources))
	for k, s := range spec.Sources {
		if usable[k] {
			fitted, aligned, err := alignSource(spec, s, renamed[s.About().Name])
			spec.Sources[k], spec.Aligned[k], problems = fitted, aligned, errors.Join(problems, err)
		}
	}
	spec.Data.SourceData = slices.Clone(spec.Data.SourceData)
	for k, data := range corpora {
		mapped, err := alignCorpus(spec, data, renamed[data.Name])
		spec.Data.SourceData[k], problems = mapped, errors.Join(problems, err)
	}
	return spec, problems
}

func checkSource(job corpus.Task, about source.About, renamed []string) error {
	if about.Head != task.HeadFor(job) {
		return fmt.Errorf("%s is not a model for --task %s; use a source that is, such as one from `polyview finetune --task %[2]s`", about.Name, job)
	}
	return source.CheckNamed(about.Name, job, renamed)
}

// targetLabels takes the declared labels, else those of the labelled sentences, else the sources'.
func targetLabels(spec method.Spec, declared []string, ofSources [][]string) []string {
	switch {
	case len(declared) > 0:
		return declaredLabels(spec.Task, declared)
	case len(spec.Data.Labeled) > 0:
		return labels.Target(spec.Task, dataset.Tags(spec.Data.Labeled))
	default:
		return labels.Shared(spec.Task, ofSources...)
	}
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

// checkTags finds the first labelled word whose tag is not among the labels.
func checkTags(spec method.Spec) error {
	for index, labeled := range spec.Data.Labeled {
		for word, tag := range labeled.Tags {
			if tag != corpus.Open && !slices.Contains(spec.Labels, tag) {
				return fmt.Errorf("%s: the tag %s is not in --labels; add it there, or correct the file", spec.Data.Place(index, word), tag)
			}
		}
	}
	return nil
}

// noteRareTypes points out entity types that occur once, since a typing error makes one.
func noteRareTypes(spec method.Spec) {
	if spec.Task != corpus.NER {
		return
	}
	places := map[string][]string{}
	for index, labeled := range spec.Data.Labeled {
		for _, span := range corpus.Spans(labeled.Tags) {
			if len(places[span.Type]) < 2 {
				places[span.Type] = append(places[span.Type], spec.Data.Place(index, span.Start))
			}
		}
	}
	for _, entityType := range slices.Sorted(maps.Keys(places)) {
		if found := places[entityType]; len(found) == 1 {
			spec.Host.Say("%s: the type %s occurs only here; check that it is not a typing error", found[0], entityType)
		}
	}
}

func noteTwins(spec method.Spec) {
	for _, pair := range outlook.Twins(spec.Task, dataset.Tags(spec.Data.Labeled)) {
		spec.Host.Say("the labelled sentences have both %s and %s; if those are one label, give it one name", pair[0], pair[1])
	}
}

// alignSource maps a source's labels to the target's, and says how well it reads the text.
func alignSource(spec method.Spec, s source.Source, renamed []string) (source.Source, aggregation.Source, error) {
	about := s.About()
	mapping, err := labels.Map(spec.Task, renamed, spec.Labels)
	if err != nil {
		return s, aggregation.Source{}, fmt.Errorf("%s has %w: its labels are %s; use a source for this task, or %s",
			about.Name, err, strings.Join(about.Labels, " "), source.AskForLabelMap(about.Name, about.Labels[len(about.Labels)-1], spec.Labels[1]))
	}
	described := mapping.Describe(spec.Task, about.Labels, spec.Labels)
	if about.Model != nil {
		described = fmt.Sprintf("%.1f%% unknown words; %s", 100*unknownShare(spec, about.Model), described)
	}
	spec.Host.Say("source %s: %s", about.Name, described)
	fitted, err := source.Fit(spec.Host, s, mapping, spec.Data.Sentences)
	if err != nil {
		return s, aggregation.Source{}, err
	}
	aligned := fitted.About().Source
	aligned.Mapping = mapping
	return fitted, aligned, nil
}

// alignCorpus gives a source's labelled sentences the target's labels.
func alignCorpus(spec method.Spec, data dataset.Named, renamed []string) (dataset.Named, error) {
	own := dataset.Tags(data.Sentences)
	mapping, err := labels.Map(spec.Task, renamed, spec.Labels)
	if err != nil {
		return data, fmt.Errorf("%s has %w: its labels are %s; %s", data.Name, err, strings.Join(own, " "), source.AskForLabelMap(data.Name, own[0], spec.Labels[1]))
	}
	spec.Host.Say("source data %s: %s", data.Name, mapping.Describe(spec.Task, own, spec.Labels))
	data.Sentences = slices.Clone(data.Sentences)
	for i, s := range data.Sentences {
		data.Sentences[i].Tags = make([]string, len(s.Tags))
		for word, tag := range s.Tags {
			data.Sentences[i].Tags[word] = mapping[slices.Index(own, tag)]
		}
	}
	return data, nil
}
