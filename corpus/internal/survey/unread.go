package survey

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// mostUnread fill a line. A file may have new keys on each of its own.
const mostUnread = 20

func (s *Survey) addUnread(fields []format.Field) {
	for _, field := range fields {
		if len(s.unread) < mostUnread && !slices.ContainsFunc(s.unread, func(other format.Field) bool { return other.Name == field.Name }) {
			field.Name = strings.Clone(field.Name)
			s.unread = append(s.unread, field)
		}
	}
}

// chosen returns the fields that some task has labels in.
func (s *Survey) chosen() (chosen []*Field) {
	for _, task := range tagging.Tasks {
		fields, _ := s.Labels(task) // an error is for those to hear of who read that task
		chosen = append(chosen, slices.DeleteFunc(fields, (*Field).IsBlank)...)
	}
	return chosen
}

// IsBlank reports whether the field has no label, not even a mistaken one. Tools export texts with empty lists of spans before anyone has labelled them.
func (f *Field) IsBlank() bool {
	return !f.Broken && (!f.Filled || f.Role == format.Spans && !f.Entities.IsMarked())
}

// Unread returns what looks like labels, but is read for no task. In a table without labels, any column may be meant for them.
func (s *Survey) Unread() []format.Field {
	read, unread := s.chosen(), slices.Clone(s.unread)
	for _, field := range s.fields {
		if len(read) == 0 && field.Number > 0 && field.Filled {
			unread = append(unread, field.Field)
		}
	}
	read = append(read, s.where(func(f *Field) bool { return f.Role == format.Confidence || f.IsSpans() && f.IsBlank() })...)
	return slices.DeleteFunc(unread, func(field format.Field) bool {
		return slices.ContainsFunc(read, func(f *Field) bool { return f.Number == field.Number && strings.EqualFold(f.Name, field.Name) })
	})
}

// UnreadError is for a file that has no labels but those that are not read. It is nil if there are none such.
func (s *Survey) UnreadError() error {
	unread := s.Unread()
	if len(unread) == 0 || len(s.chosen()) > 0 {
		return nil
	}
	if at := slices.IndexFunc(unread, func(field format.Field) bool { return field.Remedy != "" }); at >= 0 {
		return s.errorf("%s may hold the labels, but that name is not known; if it does, use %s", unread[at].Column, unread[at].Remedy)
	}
	return s.errorf(`%s may hold labels, but in no layout that is known; give "tokens" and "tags" as lists or, for entities in raw text, "text" and "label": [[START, END, TYPE]]`, unread[0].Column)
}
