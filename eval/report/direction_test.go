package report

import (
	"slices"
	"strings"
	"testing"
)

func TestForeignPhrasesKeepTheirOwnDirection(t *testing.T) {
	for sentence, want := range map[string][]phrase{
		"one , two 3 .":              {{0, 5, leftToRight}},
		"12 .":                       {{0, 2, leftToRight}},
		"Ada כתבה ספר .":             {{0, 1, leftToRight}, {1, 4, rightToLeft}},
		"זרתי את New - York 2 , שוב": {{0, 2, rightToLeft}, {2, 6, leftToRight}, {6, 8, rightToLeft}},
		"he said صباح الخير to me":   {{0, 2, leftToRight}, {2, 4, rightToLeft}, {4, 6, leftToRight}},
	} {
		words := strings.Fields(sentence)
		if got := phrasesOf(words, sentenceDirection(words)); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", sentence, got, want)
		}
	}
}
