// Package labels maps one label set to another: it chooses the target's labels, matches a
// source's with them by name and tag scheme, and moves distributions from one to the other.
package labels

import (
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// Outside is the label of a word that is in no entity.
const Outside = "O"

// Target returns the label set for the given tags. A few sentences never show every
// label, so each entity type gets both B- and I-, and universal tags or relations bring in all the others.
// For NER a tag may also be a bare type.
func Target(task corpus.Task, tags []string) []string {
	if task == corpus.Dep {
		return relationLabels(distinct(tags))
	}
	var labels []string
	for _, tag := range distinct(tags) {
		if task != corpus.NER {
			labels = append(labels, tag)
		} else if _, entityType := splitLabel(tag); entityType != "" {
			labels = append(labels, "B-"+entityType, "I-"+entityType)
		}
	}
	if task == corpus.NER {
		return append([]string{Outside}, distinct(labels)...)
	}
	if !slices.ContainsFunc(labels, func(tag string) bool { return !slices.Contains(corpus.UniversalTags, tag) }) {
		return distinct(corpus.UniversalTags)
	}
	return labels
}

// Shared returns the label set that covers several sources, with one name for each label.
func Shared(task corpus.Task, sources ...[]string) []string {
	labels := slices.DeleteFunc(slices.Concat(sources...), func(label string) bool { return label == "" })
	if task == corpus.Dep {
		return sharedRelationLabels(labels)
	}
	var tags []string
	named := map[string]bool{}
	for _, label := range labels {
		_, name := splitLabel(label)
		if task != corpus.NER {
			label = universalTagIn(label)
			name = label
		}
		if task == corpus.NER && commonName(name) == "GPE" && slices.ContainsFunc(sources, countsCitiesAsLocations) {
			continue
		}
		if !named[commonName(name)] {
			named[commonName(name)] = true
			tags = append(tags, label)
		}
	}
	return Target(task, tags)
}

func countsCitiesAsLocations(source []string) bool {
	types := entityTypes(Target(corpus.NER, source))
	return match("LOC", types) != "" && match("GPE", types) == ""
}

// ArePlain reports whether a model's labels can be given out as they are. Those of entities may be in any scheme.
func ArePlain(task corpus.Task, labels []string) bool {
	return task != corpus.NER && !slices.ContainsFunc(labels, func(label string) bool { return universalTagIn(label) != label })
}

// TaskOf tells from a model's labels whether it tags entities or parts of speech. Most unnamed ones tag entities.
func TaskOf(labels []string) corpus.Task {
	ofEntities := func(label string) bool { return strings.EqualFold(label, Outside) || IsPlaceholder(label) }
	if slices.ContainsFunc(labels, ofEntities) && !slices.Contains(labels, "NOUN") {
		return corpus.NER
	}
	return corpus.POS
}

var placeholder = regexp.MustCompile(`^LABEL_\d+$`)

// IsPlaceholder reports whether a label is one that transformers gives to an unnamed output.
func IsPlaceholder(label string) bool { return placeholder.MatchString(label) }

var schemePrefix, schemeSuffix = regexp.MustCompile(`^(?i)([BIESLUM])[-_](.+)$`), regexp.MustCompile(`^(?i)(.+)[-_]([BIESLUM])$`)

// splitLabel reads an entity label of any scheme. It returns "B-" if the label opens an
// entity, else "I-", and the type, which is empty for O.
func splitLabel(label string) (prefix, entityType string) {
	position, entityType := "I", label
	if parts := schemePrefix.FindStringSubmatch(label); parts != nil {
		position, entityType = parts[1], parts[2]
	} else if parts := schemeSuffix.FindStringSubmatch(label); parts != nil {
		position, entityType = parts[2], parts[1]
	} else if strings.EqualFold(label, Outside) {
		return "", ""
	}
	if strings.ContainsAny(position, "BSUbsu") {
		return "B-", entityType
	}
	return "I-", entityType
}

var synonyms = map[string]string{
	"PERSON": "PER", "PERS": "PER", "LOCATION": "LOC", "ORGANIZATION": "ORG", "ORGANISATION": "ORG",
	"MISCELLANEOUS": "MISC", "GEOPOLITICAL_AREA": "GPE",
	"CONJ": "CCONJ", // Universal Dependencies 1
}

func commonName(name string) string {
	upper := strings.ReplaceAll(strings.ToUpper(name), " ", "_")
	if synonym, ok := synonyms[upper]; ok {
		return synonym
	}
	return upper
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
