package inputs

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
)

// twins returns the pairs of entity types or tags that are probably one: the same but for case, an ending or one letter.
// Of the names that a standard has, none is another's twin.
func twins(task corpus.Task, tags []string) (pairs [][2]string) {
	var names []string
	for _, tag := range tags {
		if task == corpus.NER {
			_, tag = corpus.SplitTag(tag)
		}
		names = append(names, tag)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	standard := labels.Target(task, nil)
	if task == corpus.POS {
		standard = corpus.UniversalTags
	}
	for i, a := range names {
		for _, b := range names[i+1:] {
			isSubtype := task == corpus.Dep && (corpus.BaseRelation(a) == corpus.BaseRelation(b) || strings.Contains(a+b, ":"))
			areStandard := slices.Contains(standard, a) && slices.Contains(standard, b)
			if !isSubtype && !areStandard && areAlike(strings.ToUpper(a), strings.ToUpper(b)) {
				pairs = append(pairs, [2]string{a, b})
			}
		}
	}
	return pairs
}

func areAlike(a, b string) bool {
	const shortest = 3
	if min(len(a), len(b)) < shortest {
		return false
	}
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) || smetrics.WagnerFischer(a, b, 1, 1, 1) <= 1
}
