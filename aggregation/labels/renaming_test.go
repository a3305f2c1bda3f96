package labels_test

import (
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
)

func TestRenamingKeepsATypesPlaceInTheEntity(t *testing.T) {
	names := list("O S-GPE GPE-E B-NORP I-NORP B-FAC I-FAC LABEL_7")
	renaming := labels.Renaming{"GPE": "LOC", "NORP": "O", "FAC": "ORG", "I-FAC": "", "LABEL_7": "B-PER", "GEP": "LOC"}
	got, err := labels.Map(corpus.NER, renaming.Apply(corpus.NER, names), labels.Target(corpus.NER, list("PER LOC ORG NORP")))
	if err != nil || !slices.Equal(got, list("O B-LOC I-LOC O O B-ORG O B-PER")) {
		t.Errorf("got %v, error %v", got, err)
	}
	if unused := renaming.Unused(corpus.NER, names); !slices.Equal(unused, list("GEP")) {
		t.Errorf("unused: %v", unused)
	}
}

func TestARenamedPartOfSpeechMayBeIgnored(t *testing.T) {
	renamed := labels.Renaming{"NN": "NOUN", "X": ""}.Apply(corpus.POS, list("NN X VERB"))
	got, err := labels.Map(corpus.POS, renamed, labels.Shared(corpus.POS, renamed))
	if err != nil || !slices.Equal(got, []string{"NOUN", "", "VERB"}) {
		t.Errorf("got %q, error %v", got, err)
	}
}
