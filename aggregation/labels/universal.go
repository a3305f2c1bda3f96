package labels

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
)

// The universal relations of Universal Dependencies, in both its versions.
var (
	newInVersion2      = strings.Fields("clf fixed flat obj obl orphan")
	sharedRelations    = slices.DeleteFunc(slices.Clone(corpus.UniversalRelations), func(relation string) bool { return slices.Contains(newInVersion2, relation) })
	relationsOfVersion = [][]string{
		slices.Concat(sharedRelations, newInVersion2),
		slices.Concat(sharedRelations, strings.Fields("auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant")),
	}
)

// renamed pairs relations of version 1 with those of version 2. Of several pairs for a name, the first counts.
var renamed = [][2]string{
	{"dobj", "obj"}, {"nsubjpass", "nsubj:pass"}, {"csubjpass", "csubj:pass"}, {"auxpass", "aux:pass"}, {"mwe", "fixed"},
	{"name", "flat"}, {"foreign", "flat:foreign"}, {"neg", "advmod"}, {"remnant", "orphan"}, {"nmod", "obl"},
}

// englishRelations gives the universal names of relations in Stanford's and ClearNLP's schemes, which spaCy's
// English models use. prep, pobj and attr have none: those schemes choose other heads there.
var englishRelations = map[string]string{
	"dative": "iobj", "intj": "discourse", "nn": "compound", "npadvmod": "obl:npmod", "num": "nummod", "poss": "nmod:poss",
	"preconj": "cc:preconj", "predet": "det:predet", "prt": "compound:prt", "quantmod": "advmod", "rcmod": "acl:relcl", "relcl": "acl:relcl",
}

// dressedTag matches a tag with a piece's place before it (B-NOUN), or with features (NOUN|Case=Nom)
// or the tags of a contraction's other parts (ADP+DET) after it.
var dressedTag = regexp.MustCompile(`^(?:[BI]-)?([A-Z]+)(?:[+|].*)?$`)

// universalTagIn returns the universal part of speech that a label starts with, or else the label.
func universalTagIn(label string) string {
	if parts := dressedTag.FindStringSubmatch(label); parts != nil && match(parts[1], corpus.UniversalTags) != "" {
		return parts[1]
	}
	return label
}

// relationLabels adds to the given relations all the universal ones, if those are universal, and in any case root.
func relationLabels(given []string) []string {
	for _, universal := range relationsOfVersion {
		if !slices.ContainsFunc(given, func(relation string) bool { return !slices.Contains(universal, corpus.BaseRelation(relation)) }) {
			return distinct(slices.Concat(given, universal))
		}
	}
	return WithRoot(given)
}

// WithRoot returns the label set of the given relations and, if they lack it, root.
func WithRoot(given []string) []string {
	if !slices.ContainsFunc(given, task.IsRoot) {
		given = append(slices.Clone(given), "root")
	}
	return distinct(given)
}

// matchRelation falls back on the other version's name, and then on the relation without its subtype.
func matchRelation(relation string, target []string) string {
	for _, name := range []string{relation, corpus.BaseRelation(relation)} {
		names := []string{name}
		for _, pair := range renamed {
			if at := slices.Index(pair[:], name); at >= 0 {
				names = append(names, pair[1-at], corpus.BaseRelation(pair[1-at]))
			}
		}
		for _, name := range names {
			if found := match(name, target); found != "" {
				return found
			}
		}
	}
	if universal, ok := englishRelations[relation]; ok {
		return matchRelation(universal, target)
	}
	return ""
}

// sharedRelationLabels covers several parsers in one version of the universal relations, without their subtypes.
func sharedRelationLabels(sources []string) []string {
	var relations []string
	for _, relation := range sources {
		relations = append(relations, cmp.Or(matchRelation(relation, relationsOfVersion[0]), corpus.BaseRelation(relation)))
	}
	return relationLabels(relations)
}
