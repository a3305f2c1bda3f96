package sheet

import (
	"strings"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// filledValues returns what is not blank in a column.
func filledValues(rows []row, column int) (values []string) {
	for _, row := range rows {
		if value := row.value(column); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func holdsKnownTags(rows []row, column int) bool {
	values := filledValues(rows, column)
	return tagging.Share(values, isTag) > 0.5 || tagging.HoldsSpans(values)
}

// holdsTags allows for tags of any set that are in capitals.
func holdsTags(rows []row, column int) bool {
	inCapitals := func(value string) bool { return tagging.OtherPOS.MatchString(value) && value == strings.ToUpper(value) }
	return holdsKnownTags(rows, column) || tagging.Share(filledValues(rows, column), inCapitals) > 0.5
}

// holdsNumbers allows for 1.0, as pandas writes a column with gaps.
func holdsNumbers(rows []row, column int) bool {
	return tagging.Share(filledValues(rows, column), func(value string) bool { return tagging.IsNumber(strings.TrimSuffix(value, ".0")) }) > 0.9
}

func holdsPhrases(rows []row, column int) bool {
	return tagging.Share(filledValues(rows, column), func(value string) bool {
		return strings.Count(value, " ") >= 2 || strings.Contains(value, " ") && strings.ContainsAny(value[len(value)-1:], ".!?") ||
			len(value) > len("。") && strings.ContainsAny(value, "。，！？")
	}) > 0.5
}

func isList(value string) bool {
	return strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") && len(value) > len("[x]") && strings.Contains(`'"`, value[1:2])
}

// runs compares each cell of a column with the one above it. A blank one repeats it.
type runs struct{ repeats, changes int }

func runsOf(rows []row, column int) (r runs) {
	latest := ""
	for i, row := range rows {
		value := row.value(column)
		switch {
		case latest == "" || row.Number > rows[i-1].Number+1:
		case value == "" || value == latest:
			r.repeats++
		default:
			r.changes++
		}
		if value != "" {
			latest = value
		}
	}
	return r
}

func (r runs) prevail() bool { return r.repeats > 0 && r.repeats >= r.changes }

// holdsIDs reports whether a column has runs of values such as 1, s1 or "Sentence: 1", or long runs of any others.
func holdsIDs(rows []row, column int) bool {
	r := runsOf(rows, column)
	if !r.prevail() || rows[0].value(column) == "" || holdsKnownTags(rows, column) {
		return false
	}
	endsInDigit := func(value string) bool { return tagging.IsNumber(value[len(value)-1:]) }
	return tagging.Share(filledValues(rows, column), endsInDigit) > 0.9 || r.changes > 0 && r.repeats >= max(input.EnoughLines, 3*r.changes)
}
