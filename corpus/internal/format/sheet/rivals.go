package sheet

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var noteName = regexp.MustCompile(`(?i)^(notes?|comments?|remarks?)$`)

// rivals looks for corrections under a header that does not say so.
type rivals struct {
	*sheet
	labels []int
	values map[int]map[string]int // of each column that is followed, in capitals, with the first line that has each
	gaps   map[int]bool
}

// mostValues is more than any set of tags has.
const mostValues = 1000

// newRivals returns nil unless the sheet has labels, and a column that nothing explains.
func (s *sheet) newRivals() *rivals {
	r := &rivals{sheet: s, labels: s.labelColumns(), values: map[int]map[string]int{}, gaps: map[int]bool{}}
	for column, field := range s.columns {
		isExplained := column == s.words || s.isMarker[column] || s.isCorrection(column) || s.isAid(column) || noteName.MatchString(field.Name)
		if slices.Contains(r.labels, column) || !isExplained && (field.Role == format.NoRole || field.Role == format.Gold) {
			r.values[column] = map[string]int{}
		}
	}
	if len(r.labels) == 0 || len(r.values) == 1 || s.named != nil {
		return nil
	}
	return r
}

func (r *rivals) add(word row) {
	for column, lines := range r.values {
		value := strings.ToUpper(word.value(column))
		r.gaps[column] = r.gaps[column] || value == ""
		// People also tick rows with x, and mark them with ?.
		if value != "" && value != "X" && value != tagging.Open && lines[value] == 0 && len(lines) < mostValues {
			lines[strings.Clone(value)] = word.Number
		}
	}
}

// doubt says why a column's labels may not be the ones that a person meant, or is nil.
func (r *rivals) doubt(label int) error {
	wasGuessed := slices.ContainsFunc([]string{doubtfulName, confidenceName, format.GuessKey}, func(name string) bool { return r.columnNamed(name) >= 0 })
	for column, field := range r.columns {
		// In a published corpus, a full column of other tags is another layer of annotation.
		mayCorrect := wasGuessed || r.gaps[column] || field.Role == format.Gold && r.columns[label].Role != format.Predicted
		if !mayCorrect || slices.Contains(r.labels, column) && (column == label || !r.isSameKind(column, label)) {
			continue
		}
		if line := r.firstLabel(column, label); line > 0 {
			return r.File.ErrorAt(line, `%s seems to hold corrections of %s; head it "corrected" to have them applied, or "note" to have it ignored`, field.Column, r.columns[label].Column)
		}
	}
	return nil
}

// isSameKind is true of two columns headed "ner", and of "label" beside any.
func (r *rivals) isSameKind(column, label int) bool {
	role := r.columns[column].Role
	return role == r.columns[label].Role || role == format.AnyTag
}

// firstLabel returns the first line on which a column has what another could have, or 0.
func (r *rivals) firstLabel(column, label int) (first int) {
	own := slices.Collect(maps.Keys(r.values[label]))
	isLabel := func(value string) bool { return r.values[label][value] > 0 && value != tagging.Placeholder }
	switch role := r.columns[label].Role; {
	case role == format.Head:
		isLabel = tagging.IsNumber
	case role == format.Relation: // a correction may well be a relation that the model never guessed
		isLabel = func(value string) bool {
			base, _, _ := strings.Cut(strings.ToLower(value), ":")
			return r.values[label][value] > 0 || slices.Contains(tagging.UniversalRelations, base)
		}
	case tagging.Share(own, tagging.IsEntity) > 0.5:
		isLabel = func(value string) bool { return tagging.IsEntity(value) || r.values[label]["B-"+value] > 0 }
	case tagging.Share(own, tagging.IsUniversal) > 0.5:
		isLabel = tagging.IsUniversal
	}
	for value, line := range r.values[column] {
		if isLabel(value) && (first == 0 || line < first) {
			first = line
		}
	}
	return first
}
