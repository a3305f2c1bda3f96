package aggregation_test

import (
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
)

func TestTheTargetsRelations(t *testing.T) {
	for given, c := range map[string]struct {
		count      int
		has, lacks string
	}{
		"root nsubj:pass det": {38, "obl", "dobj"},
		"root dobj":           {40, "nsubjpass", "obl"},
		"SBJ OBJ":             {3, "root", "det"},
		"SBJ ROOT":            {2, "ROOT", "root"},
	} {
		labels := aggregation.TargetLabels(corpus.Dep, list(given))
		if len(labels) != c.count || !slices.Contains(labels, c.has) || slices.Contains(labels, c.lacks) {
			t.Errorf("%s gives %v", given, labels)
		}
	}
	if shared := aggregation.SharedLabels(corpus.Dep, list("root dobj"), list("root obl:tmod")); len(shared) != 37 {
		t.Errorf("zero-shot labels: %v", shared)
	}
}

func TestRelationsMapAcrossSubtypesAndVersions(t *testing.T) {
	for _, c := range []struct{ target, source, want string }{
		{"nsubj:pass", "nsubj:pass aux:pass obl:tmod dobj nsubjpass auxpass nmod ROOT", "nsubj:pass aux obl obj nsubj:pass aux nmod root"},
		{"dobj", "obj nsubj:pass obl:tmod flat:name advmod", "dobj nsubjpass nmod name advmod"},
	} {
		got, err := aggregation.MapLabels(corpus.Dep, list(c.source), aggregation.TargetLabels(corpus.Dep, list(c.target)))
		if err != nil || !slices.Equal(got, list(c.want)) {
			t.Errorf("%s: got %v, error %v", c.source, got, err)
		}
	}
}
