package aggregation_test

import (
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
)

func TestRenamingKeepsATypesPlaceInTheEntity(t *testing.T) {
	labels := list("O S-GPE GPE-E B-NORP I-NORP B-FAC I-FAC LABEL_7")
	renaming := aggregation.Renaming{"GPE": "LOC", "NORP": "O", "FAC": "ORG", "I-FAC": "", "LABEL_7": "B-PER", "GEP": "LOC"}
	got, err := aggregation.MapLabels(corpus.NER, renaming.Apply(corpus.NER, labels), aggregation.TargetLabels(corpus.NER, list("PER LOC ORG NORP")))
	if err != nil || !slices.Equal(got, list("O B-LOC I-LOC O O B-ORG O B-PER")) {
		t.Errorf("got %v, error %v", got, err)
	}
	if unused := renaming.Unused(corpus.NER, labels); !slices.Equal(unused, list("GEP")) {
		t.Errorf("unused: %v", unused)
	}
}

func TestARenamedPartOfSpeechMayBeIgnored(t *testing.T) {
	renamed := aggregation.Renaming{"NN": "NOUN", "X": ""}.Apply(corpus.POS, list("NN X VERB"))
	got, err := aggregation.MapLabels(corpus.POS, renamed, aggregation.SharedLabels(corpus.POS, renamed))
	if err != nil || !slices.Equal(got, []string{"NOUN", "", "VERB"}) {
		t.Errorf("got %q, error %v", got, err)
	}
}
