package tagging

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpans(t *testing.T) {
	for tags, want := range map[string][]Span{
		"O O":             nil,
		"B-A I-A B-A":     {{"A", 0, 2}, {"A", 2, 3}},
		"I-A O I-A I-B":   {{"A", 0, 1}, {"A", 2, 3}, {"B", 3, 4}},
		"S-A I-A E-A E-A": {{"A", 0, 1}, {"A", 1, 3}, {"A", 3, 4}},
		"B-A-B L-A-B U-A": {{"A-B", 0, 2}, {"A", 2, 3}},
	} {
		if got := Spans(strings.Fields(tags)); !slices.Equal(got, want) {
			t.Errorf("Spans(%s) = %v, want %v", tags, got, want)
		}
	}
}

func TestSchemesKeepEntitiesAndAreRecognised(t *testing.T) {
	tag := rapid.SampledFrom([]string{"O", "B-A", "I-A", "E-A", "S-A", "B-B", "I-B"})
	rapid.Check(t, func(t *rapid.T) {
		tags := rapid.SliceOf(tag).Draw(t, "tags")
		for _, s := range []Scheme{iob1, IOB2, bioes, bilou, bmes} {
			written := s.Convert(tags)
			if !slices.Equal(Spans(written), Spans(tags)) {
				t.Errorf("%v has other entities than %v", written, tags)
			}
			var tally schemeTally
			tally.add(written)
			if again := tally.scheme().Convert(tags); !slices.Equal(again, written) {
				t.Errorf("%v is written back as %v", written, again)
			}
		}
	})
}
