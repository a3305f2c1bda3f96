package labels_test

import (
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation/labels"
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
		names := labels.Target(corpus.Dep, list(given))
		if len(names) != c.count || !slices.Contains(names, c.has) || slices.Contains(names, c.lacks) {
			t.Errorf("%s gives %v", given, names)
		}
	}
	if shared := labels.Shared(corpus.Dep, list("root dobj"), list("root obl:tmod")); len(shared) != 37 {
		t.Errorf("zero-shot labels: %v", shared)
	}
}

func TestRelationsMapAcrossSubtypesAndVersions(t *testing.T) {
	for _, c := range []struct{ target, source, want string }{
		{"nsubj:pass", "nsubj:pass aux:pass obl:tmod dobj nsubjpass auxpass nmod ROOT", "nsubj:pass aux obl obj nsubj:pass aux nmod root"},
		{"dobj", "obj nsubj:pass obl:tmod flat:name advmod", "dobj nsubjpass nmod name advmod"},
	} {
		got, err := labels.Map(corpus.Dep, list(c.source), labels.Target(corpus.Dep, list(c.target)))
		if err != nil || !slices.Equal(got, list(c.want)) {
			t.Errorf("%s: got %v, error %v", c.source, got, err)
		}
	}
}
