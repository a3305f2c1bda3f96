package labels_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
)

var (
	list        = strings.Fields
	approximate = cmpopts.EquateApprox(0, 1e-5)
)

func TestTargetLabels(t *testing.T) {
	for _, c := range []struct {
		task       corpus.Task
		tags, want string
	}{
		{corpus.NER, "O B-PER O B-LOC I-LOC", "O B-LOC B-PER I-LOC I-PER"},
		{corpus.NER, "PER creative-work", "O B-PER B-creative-work I-PER I-creative-work"},
		{corpus.POS, "NOUN VERB", strings.Join(corpus.UniversalTags, " ")},
		{corpus.POS, "VBZ NN NN", "NN VBZ"},
	} {
		if got := labels.Target(c.task, list(c.tags)); !slices.Equal(got, list(c.want)) {
			t.Errorf("%s: got %v", c.tags, got)
		}
	}
}

func TestSharedLabelsHaveOneNameForEachType(t *testing.T) {
	got := labels.Shared(corpus.NER, list("O B-PER I-PER"), list("person-I date-B O"))
	if !slices.Equal(got, list("O B-PER B-date I-PER I-date")) {
		t.Errorf("got %v", got)
	}
}

func TestMapLabels(t *testing.T) {
	entities := list("O B-LOC B-PER I-LOC I-PER")
	for source, want := range map[string]string{
		"B-PER I-PER O B-MISC I-MISC":  "B-PER I-PER O O O",
		"O B-PERSON i-per PER-B LOC_I": "O B-PER I-PER B-PER I-LOC",
		"O S-PER E-PER U-LOC L-LOC":    "O B-PER I-PER B-LOC I-LOC",
		"O B-PER M-PER E-PER":          "O B-PER I-PER I-PER",
		"O PER LOC":                    "O I-PER I-LOC",
	} {
		if got, err := labels.Map(corpus.NER, list(source), entities); err != nil || !slices.Equal(got, list(want)) {
			t.Errorf("%s: got %v, error %v", source, got, err)
		}
	}
	if got, _ := labels.Map(corpus.POS, list("CONJ noun _"), corpus.UniversalTags); !slices.Equal(got, []string{"CCONJ", "NOUN", ""}) {
		t.Errorf("got %q", got)
	}
	if _, err := labels.Map(corpus.NER, list("NOUN VERB O"), entities); !errors.Is(err, labels.ErrNoCommonLabel) {
		t.Errorf("error %v", err)
	}
}

func TestASourceWithoutBeginTagsOpensEntities(t *testing.T) {
	aligner := labels.NewAligner(corpus.NER, list("I-PER O"), list("O B-PER I-PER"), false)
	got := aligner.Align([]float32{0.8, 0.2, 0.9, 0.1, 0, 1, 1, 0})
	if difference := cmp.Diff([]float32{0.2, 0.8, 0, 0.1, 0.1, 0.8, 1, 0, 0, 0, 1, 0}, got, approximate); difference != "" {
		t.Error(difference)
	}
}

func TestIgnoredLabelsGiveTheirMassToTheRest(t *testing.T) {
	aligner := labels.NewAligner(corpus.POS, []string{"B", "", "A"}, list("A B"), false)
	if difference := cmp.Diff([]float32{0.75, 0.25, 0.5, 0.5}, aligner.Align([]float32{0.1, 0.6, 0.3, 0, 1, 0}), approximate); difference != "" {
		t.Error(difference)
	}
}
