package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// correctionName finds "corrected" and "Fixed", in a header such as "corrected head" or "ner_correction".
var correctionName = regexp.MustCompile(`(?i)corrections?|corrected|fixed|revised|correcci[oó]n|corregid[oa]|corrigée?|correção|korrektur|korrigiert`)

// correction is a column whose filled cells replace the labels beside them.
type correction struct {
	column  int
	targets []int // the columns of labels that it may be meant for
}

// labelColumns returns those that the header says hold labels.
func (s *sheet) labelColumns() []int {
	where := func(roles ...format.Role) (columns []int) {
		for column, field := range s.columns {
			if column != s.words && slices.Contains(roles, field.Role) && !s.isCorrection(column) {
				columns = append(columns, column)
			}
		}
		return columns
	}
	if columns := where(format.Entity, format.Universal, format.POS, format.AnyTag, format.Head, format.Relation); columns != nil {
		return columns
	}
	return where(format.Predicted)
}

func (s *sheet) isCorrection(column int) bool {
	return slices.ContainsFunc(s.corrections, func(c correction) bool { return c.column == column })
}

// findCorrections leaves a sheet alone whose columns the user has named.
func (s *sheet) findCorrections() {
	labels := slices.DeleteFunc(s.labelColumns(), func(column int) bool { return correctionName.MatchString(s.columns[column].Name) })
	if len(labels) == 0 || s.named != nil {
		return
	}
	for column, field := range s.columns {
		rest := strings.Trim(correctionName.ReplaceAllString(field.Name, ""), " _-.:()0123456789")
		role := format.RoleOf(rest)
		targets := slices.DeleteFunc(slices.Clone(labels), func(label int) bool { return s.columns[label].Role != role })
		if len(targets) == 0 && (rest == "" || role == format.AnyTag) {
			targets = labels
		}
		if column != s.words && len(targets) > 0 && correctionName.MatchString(field.Name) {
			s.corrections, s.isMarker[column] = append(s.corrections, correction{column, targets}), false
		}
	}
}

// target returns the column that a correction replaces, or noColumn. Among several, its value decides.
func (s *sheet) target(c correction, value string) int {
	if len(c.targets) == 1 {
		return c.targets[0]
	}
	upper, roles := strings.ToUpper(value), []format.Role{format.Relation, format.POS}
	switch {
	case tagging.IsNumber(value):
		roles = []format.Role{format.Head}
	case tagging.IsEntity(upper):
		roles = []format.Role{format.Entity, format.AnyTag}
	case value == tagging.Open:
		return noColumn
	case tagging.IsUniversal(upper) && (value == upper || s.columnFor(format.Relation) < 0): // det and DET
		roles = []format.Role{format.Universal, format.POS, format.AnyTag}
	}
	for _, role := range roles {
		if at := slices.IndexFunc(c.targets, func(column int) bool { return s.columns[column].Role == role }); at >= 0 {
			return c.targets[at]
		}
	}
	return noColumn
}

// corrected returns the column in which a row has its last word on a label.
func (s *sheet) corrected(label int, cells []input.Cell) int {
	for _, c := range s.corrections {
		if value := (row{cells: cells}).value(c.column); value != "" && s.target(c, value) == label {
			return c.column
		}
	}
	return label
}

// checkCorrections refuses one that would be passed over.
func (s *sheet) checkCorrections(r row) error {
	for _, c := range s.corrections {
		value := r.value(c.column)
		if value == "" {
			continue
		}
		target := s.target(c, value)
		if target == noColumn {
			return s.File.BadRow(r.Number, "it is unclear which label %.40q in %s corrects; type it over that label", value, s.columns[c.column].Column)
		}
		if other := s.corrected(target, r.cells); !strings.EqualFold(r.value(other), value) {
			return s.File.BadRow(r.Number, "%s and %s correct one label in two ways; empty one of the cells", s.columns[other].Column, s.columns[c.column].Column)
		}
	}
	return nil
}
