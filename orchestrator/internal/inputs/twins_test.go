package inputs

import (
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func TestTwinsAreNotTheStandardsOwnNames(t *testing.T) {
	for task, c := range map[corpus.Task]struct {
		tags string
		want [][2]string
	}{
		corpus.NER: {"O B-LOC I-LOC B-LOCATION B-PER B-ORG B-DATE B-DATA", [][2]string{{"DATA", "DATE"}, {"LOC", "LOCATION"}}},
		corpus.POS: {"ADJ ADP ADV CCONJ SCONJ NOUN NUON NOUNS", [][2]string{{"NOUN", "NOUNS"}}},
		corpus.Dep: {"nsubj csubj obj obl nmod nmod:poss amod", nil},
	} {
		if got := twins(task, strings.Fields(c.tags)); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v", task, got)
		}
	}
}
