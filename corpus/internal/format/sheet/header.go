package sheet

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// maxTitleRows is how many rows may stand above a header.
const maxTitleRows = 10

func rolesOf(names []string) []format.Role {
	roles := make([]format.Role, len(names))
	for i, name := range names {
		roles[i] = format.RoleOf(name)
	}
	return roles
}

func mayHoldWords(role format.Role) bool {
	return role == format.Word || role == format.Text || role == format.Sentence
}

// namedHeader returns the index of the row that names the columns, or -1.
func namedHeader(file input.File, rows []row) int {
	names := slices.DeleteFunc(input.CommaList(strings.ToLower(file.Columns)), tagging.IsNumber)
	for i, header := range rows[:min(len(rows), maxTitleRows+1)] {
		values, below := header.values(), rows[i+1:]
		lacks := func(name string) bool {
			return !slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, name) })
		}
		if len(names) > 0 && !slices.ContainsFunc(names, lacks) {
			return i
		}
		// X is also what R calls an unnamed column.
		if slices.ContainsFunc(values, func(value string) bool { return value != "X" && tagging.IsKnown(value) }) {
			break
		}
		// Further down, a line of prose could pass for a header.
		fits := func(r row) bool { return len(r.cells) > 1 && r.filled() <= len(values) }
		if isHeader(header, below) && (i == 0 || tagging.Share(below, fits) > 0.8) {
			return i
		}
	}
	return -1
}

// isHeader asks for a name for the words, and a second sign: a word and its lemma may both be "text".
func isHeader(header row, below []row) bool {
	roles := rolesOf(header.values())
	words := slices.IndexFunc(roles, mayHoldWords)
	if words < 0 {
		return false
	}
	for column, other := range roles {
		headsTags := holdsKnownTags(below, column) && isAboveTags(header.value(column), filledValues(below, column))
		headsIndex := column == 0 && header.value(0) == "" && holdsNumbers(below, 0)
		if column != words && (other != format.NoRole && other != roles[words] || headsTags || headsIndex) {
			return true
		}
	}
	return false
}

// isAboveTags is false for a slip such as PER above B-PER.
func isAboveTags(name string, tags []string) bool {
	isType := slices.ContainsFunc(tags, func(tag string) bool { return strings.HasSuffix(tag, name) })
	return !isType && (format.IsNoTagAtAll(name) || len(name) > 1 && !isTag(name))
}

// isUnknownHeader finds a header in any language by its text above a column of numbers.
func isUnknownHeader(header row, below []row) bool {
	if len(below) < 3 || header.filled() < 2 || header.hasTag() {
		return false
	}
	return !strings.ContainsAny(header.value(0), "0123456789") && holdsNumbers(below, 0)
}

// isTitle is for a sheet without a header, where a title must not pass for a word that lacks its tag.
func isTitle(title row, below []row) bool {
	words := strings.Fields(title.value(0))
	if len(below) == 0 || title.filled() != 1 || len(words) < 2 || tagging.IsKnown(words[len(words)-1]) {
		return false
	}
	standsApart := below[0].Number > title.Number+1
	return (len(words) > 2 || standsApart) && tagging.Share(below, func(r row) bool { return r.filled() > 1 }) > 0.5
}
