package corpus

import (
	"cmp"
	"slices"
	"strings"
)

// edit replaces text[start:end].
type edit struct {
	start, end int
	text       string
}

func (c cell) replacedBy(text string) edit { return edit{c.offset, c.end(), text} }

// edited applies edits that don't overlap. Insertions at one place keep their order.
func edited(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	copied := 0
	for _, e := range edits {
		out.WriteString(text[copied:e.start])
		out.WriteString(e.text)
		copied = e.end
	}
	out.WriteString(text[copied:])
	return out.String()
}
