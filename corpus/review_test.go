package corpus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func checkReviewed(t *testing.T, file corpus.File) error {
	t.Helper()
	c, err := corpus.ReadPartial(file, corpus.NER)
	check(t, err)
	return c.CheckReviewed()
}

func converted(t *testing.T, content, named, path string) (string, corpus.Conversion) {
	t.Helper()
	var out strings.Builder
	done, err := openStream(t, inMemory(content)).Convert(t.Context(), &out, named, path)
	check(t, err)
	return out.String(), done
}

func TestUntouchedGuessesAreNotGoldInAnyFormatThatCanTell(t *testing.T) {
	formats := slices.DeleteFunc(slices.Clone(outputFormats), func(format string) bool { return format == corpus.FormatColumns })
	for _, format := range formats {
		guesses := selected(t, format, guess("Eva Rial vino", "B-PER I-PER O"), guess("Sí vino hoy", "O O O"))
		wantError(t, checkReviewed(t, inMemory(guesses)), "in:", "2 of the 2 sentences seem unreviewed", "--reviewed in")
		check(t, checkReviewed(t, corpus.File{Path: "in", Content: guesses, Reviewed: true}))
		for _, other := range formats {
			t.Run(format+" to "+other, func(t *testing.T) {
				content, _ := converted(t, guesses, other, "")
				wantError(t, checkReviewed(t, inMemory(content)), "2 of the 2")
			})
		}
	}
}

func TestAModelsNewLabelsAreNoCorrections(t *testing.T) {
	for _, format := range []string{corpus.FormatCSV, corpus.FormatCoNLLU} {
		guesses := readWords(t, selected(t, format, guess("Eva vino", "B-PER O")), corpus.File{})
		wantError(t, checkReviewed(t, inMemory(write(t, guesses, corpus.NER, [][]string{{"B-LOC", "O"}}))), "1 of the 1")
	}
}

func TestCorrectionsThatStopTooEarlyLeaveTheRestUnreviewed(t *testing.T) {
	for _, test := range []struct {
		corrected []int
		want      string
	}{
		{[]int{1}, ""}, // 1 in 50 by chance
		{[]int{3, 17, 22, 40}, ""},
		{[]int{2, 4, 5, 9, 10}, "in:22: 40 of the 50"}, // 252 in 2,118,760
	} {
		sheet := selected(t, corpus.FormatCSV, slices.Repeat([]corpus.Record{guess("Eva vino", "O O")}, 50)...)
		for _, sentence := range test.corrected {
			sheet = strings.Replace(sheet, fmt.Sprintf("\n%d,1,Eva,O", sentence), fmt.Sprintf("\n%d,1,Eva,B-PER", sentence), 1)
		}
		if err := checkReviewed(t, inMemory(sheet)); test.want == "" {
			check(t, err)
		} else {
			wantError(t, err, test.want)
		}
	}
}

func TestATaskThatNobodySubmittedStaysUnreviewedInASheet(t *testing.T) {
	const task = `{"data": {"text": "Eva vino"}, %q: [{"result": [{"type": "labels", "value": {"start": 0, "end": 3, "labels": ["PER"]}}]}]}`
	sheet, _ := converted(t, fmt.Sprintf("["+task+",\n"+task+"]", "annotations", "predictions"), corpus.FormatCSV, "")
	wantError(t, checkReviewed(t, inMemory(sheet)), "in:4: 1 of the 2")
}
