package inputs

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
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/source"
)

// settleLabels finds the target's labels, and maps those of each source and of its corpus to them.
// Unless all the sources are open, the label map may rightly name others.
func (in *Inputs) settleLabels(declared []string, renamer source.LabelMap, method recipe.Method, allOpen bool) (problems error) {
	own, renamed := map[string][]string{}, map[string][]string{} // by the name of a source or corpus
	add := func(name string, theirs []string) {
		own[filepath.Clean(name)], renamed[name] = theirs, renamer.Rename(in.Task, name, theirs)
	}
	var inOrder [][]string
	usable := make([]bool, len(in.Sources))
	for k, s := range in.Sources {
		about := s.About()
		add(about.Name, about.Labels)
		err := checkSource(in.Task, about, renamed[about.Name])
		problems, usable[k], inOrder = errors.Join(problems, err), err == nil, append(inOrder, renamed[about.Name])
	}
	var corpora []dataset.Named
	if method.SourceCorpora == recipe.Required {
		corpora = in.Data.SourceData
	}
	for _, data := range corpora {
		add(data.Name, dataset.Tags(data.Sentences))
		inOrder = append(inOrder, renamed[data.Name])
	}
	if allOpen {
		problems = errors.Join(problems, renamer.Check(in.Task, own))
	}
	if problems != nil && len(in.Data.Labeled) == 0 { // the labels would be those of the sources
		return problems
	}

	in.Labels = targetLabels(*in, declared, inOrder)
	if len(in.Labels) < 2 {
		return errors.Join(problems, fmt.Errorf("the only label is %s, so there is nothing to learn; label more sentences, or name the labels with --labels", strings.Join(in.Labels, "")))
	}
	in.Host.Say("labels: %s", strings.Join(in.Labels, " "))
	noteRareTypes(*in)
	noteTwins(*in)
	problems = errors.Join(problems, checkTags(*in))

	in.Aligned = make([]aggregation.Source, len(in.Sources))
	for k, s := range in.Sources {
		if usable[k] {
			fitted, aligned, err := alignSource(*in, s, renamed[s.About().Name])
			in.Sources[k], in.Aligned[k], problems = fitted, aligned, errors.Join(problems, err)
		}
	}
	for k, data := range corpora {
		mapped, err := alignCorpus(*in, data, renamed[data.Name])
		in.Data.SourceData[k], problems = mapped, errors.Join(problems, err)
	}
	return problems
}

func checkSource(job corpus.Task, about source.About, renamed []string) error {
	if about.Head.Roles() != task.HeadFor(job).Roles() {
		return fmt.Errorf("%s is not a model for --task %s; use a source that is, such as one from `polyview finetune --task %[2]s`", about.Name, job)
	}
	return source.CheckNamed(about.Name, job, renamed)
}

// targetLabels takes the declared labels, else those of the labelled sentences, else the sources'.
func targetLabels(in Inputs, declared []string, ofSources [][]string) []string {
	switch {
	case len(declared) > 0:
		return DeclaredLabels(in.Task, declared)
	case len(in.Data.Labeled) > 0:
		return labels.Target(in.Task, dataset.Tags(in.Data.Labeled))
	default:
		return labels.Shared(in.Task, ofSources...)
	}
}

// DeclaredLabels returns the target's labels, from those that a user names.
func DeclaredLabels(task corpus.Task, declared []string) []string {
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
func checkTags(in Inputs) error {
	for index, labeled := range in.Data.Labeled {
		for word, tag := range labeled.Tags {
			if tag != corpus.Open && !slices.Contains(in.Labels, tag) {
				return fmt.Errorf("%s: the tag %s is not in --labels; add it there, or correct the file", in.Data.Place(index, word), tag)
			}
		}
	}
	return nil
}

// noteRareTypes points out entity types that occur once, since a typing error makes one.
func noteRareTypes(in Inputs) {
	if in.Task != corpus.NER {
		return
	}
	places := map[string][]string{}
	for index, labeled := range in.Data.Labeled {
		for _, span := range corpus.Spans(labeled.Tags) {
			if len(places[span.Type]) < 2 {
				places[span.Type] = append(places[span.Type], in.Data.Place(index, span.Start))
			}
		}
	}
	for _, entityType := range slices.Sorted(maps.Keys(places)) {
		if found := places[entityType]; len(found) == 1 {
			in.Host.Say("%s: the type %s occurs only here; check that it is not a typing error", found[0], entityType)
		}
	}
}

func noteTwins(in Inputs) {
	for _, pair := range twins(in.Task, dataset.Tags(in.Data.Labeled)) {
		in.Host.Say("the labelled sentences have both %s and %s; if those are one label, give it one name", pair[0], pair[1])
	}
}

// alignSource maps a source's labels to the target's, and says how well it reads the text.
func alignSource(in Inputs, s source.Source, renamed []string) (source.Source, aggregation.Source, error) {
	about := s.About()
	mapping, err := labels.Map(in.Task, renamed, in.Labels)
	if err != nil {
		return s, aggregation.Source{}, fmt.Errorf("%s has %w: its labels are %s; use a source for this task, or %s",
			about.Name, err, strings.Join(about.Labels, " "), source.AskForLabelMap(about.Name, about.Labels[len(about.Labels)-1], in.Labels[1]))
	}
	described := mapping.Describe(in.Task, about.Labels, in.Labels)
	if about.Model != nil {
		described = fmt.Sprintf("%.1f%% unknown words; %s", 100*in.UnknownShare(about.Model), described)
	}
	in.Host.Say("source %s: %s", about.Name, described)
	fitted, err := source.Fit(in.Host, s, mapping, in.Data.Sentences)
	if err != nil {
		return s, aggregation.Source{}, err
	}
	aligned := fitted.About().Source
	aligned.Mapping = mapping
	return fitted, aligned, nil
}

// alignCorpus gives a source's labelled sentences the target's labels.
func alignCorpus(in Inputs, data dataset.Named, renamed []string) (dataset.Named, error) {
	own := dataset.Tags(data.Sentences)
	mapping, err := labels.Map(in.Task, renamed, in.Labels)
	if err != nil {
		return data, fmt.Errorf("%s has %w: its labels are %s; %s", data.Name, err, strings.Join(own, " "), source.AskForLabelMap(data.Name, own[0], in.Labels[1]))
	}
	in.Host.Say("source data %s: %s", data.Name, mapping.Describe(in.Task, own, in.Labels))
	data.Sentences = slices.Clone(data.Sentences)
	for i, s := range data.Sentences {
		data.Sentences[i].Tags = make([]string, len(s.Tags))
		for word, tag := range s.Tags {
			data.Sentences[i].Tags[word] = mapping[slices.Index(own, tag)]
		}
	}
	return data, nil
}
