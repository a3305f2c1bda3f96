package corpus

import (
	"regexp"
	"slices"
	"strings"
)

// maxTitleRows is how many rows may stand above a header.
const maxTitleRows = 10

// role is what a header says of a column.
type role int

const (
	noRole role = iota
	wordRole
	textRole     // words or raw text
	sentenceRole // ids or raw text
	documentRole
	numberRole // of the row, the word or the sentence
	entityRole
	universalRole
	posRole
	tagRole
)

const numbered = `(id|#|no|nr|num|number|idx|index)`

var (
	nameNoise = regexp.MustCompile(`\(.*\)|\[.*\]|[\s\pZ_.:-]`)
	roleNames = [...]*regexp.Regexp{
		wordRole:      regexp.MustCompile(`^(words?|tokens?|(word)?forms?|tokentext|pala[bv]ras?|mots?|wort|woord|parola|слово)$`),
		textRole:      regexp.MustCompile(`^(text[eo]?|content)$`),
		sentenceRole:  regexp.MustCompile(`^((sent|sentences?|satz|frase|oraci[oó]n)` + numbered + `?|sid)$`),
		documentRole:  regexp.MustCompile(`^(doc|document|paragraph)` + numbered + `?$`),
		numberRole:    regexp.MustCompile(`^((word|token|row)` + numbered + `|id|#|idx|index)$`),
		entityRole:    regexp.MustCompile(`^(ner|bio|iob2?|(named)?entit(y|ies))(tags?|labels?)?$`),
		universalRole: regexp.MustCompile(`^upos(tags?|labels?)?$`),
		posRole:       regexp.MustCompile(`^(pos(tags?|labels?)?|partofspeech)$`),
		tagRole:       regexp.MustCompile(`^(tags?|labels?|annotations?|etiquetas?|[eé]tiquettes?)$`),
	}
)

func roleOf(name string) role {
	const longestName = 60
	if len(name) > longestName {
		return noRole
	}
	name = nameNoise.ReplaceAllString(strings.ToLower(name), "")
	for found := wordRole; found <= tagRole; found++ {
		if roleNames[found].MatchString(name) {
			return found
		}
	}
	return noRole
}

func rolesOf(names []string) []role {
	roles := make([]role, len(names))
	for i, name := range names {
		roles[i] = roleOf(name)
	}
	return roles
}

// namedHeader returns the index of the row that names the columns, or -1.
func namedHeader(file File, rows []line) int {
	for i, row := range rows[:min(len(rows), maxTitleRows+1)] {
		below := rows[i+1:]
		if hasNames(row, file.columnNames()) {
			return i
		}
		if hasCertainTag(row) {
			break
		}
		// Further down, a line of prose could pass for a header.
		fits := func(l line) bool { return len(l.fields) > 1 && l.filledFields() <= len(row.fields) }
		if isHeader(row, below) && (i == 0 || share(below, fits) > 0.8) {
			return i
		}
	}
	return -1
}

// hasCertainTag leaves out X, which is what R calls an unnamed column.
func hasCertainTag(row line) bool {
	return slices.ContainsFunc(row.values(), func(value string) bool { return value != "X" && isKnownTag(value) })
}

func hasNames(row line, names []string) bool {
	names = slices.DeleteFunc(names, isNumber)
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return indexFold(row.values(), name) < 0 })
}

// isHeader asks for a name for the words, and a second sign: a word and its lemma may both be "text".
func isHeader(row line, below []line) bool {
	roles := rolesOf(row.values())
	words := slices.IndexFunc(roles, func(r role) bool { return r == wordRole || r == textRole || r == sentenceRole })
	if words < 0 {
		return false
	}
	for column, other := range roles {
		headsTags := isNoTagAtAll(row.field(column)) && holdsKnownTags(below, column)
		headsIndex := column == 0 && row.field(0) == "" && holdsNumbers(below, 0)
		if column != words && (other != noRole && other != roles[words] || headsTags || headsIndex) {
			return true
		}
	}
	return false
}

// isUnknownHeader finds a header in any language by its text above a column of numbers.
func isUnknownHeader(row line, below []line) bool {
	if len(below) < 3 || row.filledFields() < 2 || row.hasTagField() {
		return false
	}
	return !strings.ContainsAny(row.field(0), "0123456789") && holdsNumbers(below, 0)
}

// isTitle is for a sheet without a header, where a title must not pass for a word that lacks its tag.
func isTitle(row line, below []line) bool {
	words := strings.Fields(row.field(0))
	if len(below) == 0 || row.filledFields() != 1 || len(words) < 2 || isKnownTag(words[len(words)-1]) {
		return false
	}
	standsApart := below[0].number > row.number+1
	return (len(words) > 2 || standsApart) && share(below, func(l line) bool { return l.filledFields() > 1 }) > 0.5
}

// filledValues returns what is not blank in a column.
func filledValues(rows []line, column int) (values []string) {
	for _, row := range rows {
		if value := row.field(column); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func holdsKnownTags(rows []line, column int) bool {
	return share(filledValues(rows, column), func(value string) bool { return isKnownTag(strings.ToUpper(value)) }) > 0.5
}

// holdsNumbers allows for 1.0, as pandas writes a column with gaps.
func holdsNumbers(rows []line, column int) bool {
	return share(filledValues(rows, column), func(value string) bool { return isNumber(strings.TrimSuffix(value, ".0")) }) > 0.9
}

func holdsPhrases(rows []line, column int) bool {
	return share(filledValues(rows, column), func(value string) bool {
		return strings.Count(value, " ") >= 2 || strings.Contains(value, " ") && strings.ContainsAny(value[len(value)-1:], ".!?") ||
			len(value) > len("。") && strings.ContainsAny(value, "。，！？")
	}) > 0.5
}
