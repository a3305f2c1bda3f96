package tagging

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Unnamed is the type of entities whose tags are only B and I, as seqeval calls it.
const Unnamed = "_"

// Other stands for O in a column that has no O. Beside O, it is a type.
const Other = "OTHER"

var suffixed = regexp.MustCompile(`^\pL[\pL_-]*[-_][BI]$`)

// respell gives B_PER, PER-B, PER_B, B and the digit 0 their usual spelling.
func respell(tag string) (usual string, as spelling) {
	last := len(tag) - 1
	switch {
	case tag == "0":
		return Outside, spelling{zero: true}
	case tag == "B" || tag == "I":
		return tag + "-" + Unnamed, spelling{untyped: true}
	case last < 2 || tag[1] == '-' && IsEntity(tag):
	case tag[1] == '_' && strings.Contains("BIESLU", tag[:1]):
		return tag[:1] + "-" + tag[2:], spelling{underscore: true}
	case strings.Contains("BI", tag[last:]) && suffixed.MatchString(tag):
		return tag[last:] + "-" + tag[:last-1], spelling{suffix: true, underscore: tag[last-1] == '_'}
	}
	return tag, spelling{}
}

type spelling struct{ zero, untyped, underscore, suffix bool }

func isBareType(tag string) bool { return strings.IndexFunc(tag, unicode.IsLetter) == 0 }

// EntityColumn is what a column's tags say about how it marks entities, if it does.
type EntityColumn struct {
	total, outside, zeros, others, typed, untyped, bare int
	underscore, suffix, chunks                          Majority
	schemes                                             schemeTally
}

// Add takes in a sentence's tags, in capitals. Blank and open ones have no say.
func (c *EntityColumn) Add(tags []string) {
	usual := make([]string, len(tags))
	for i, tag := range tags {
		if tag == "" || tag == Open {
			continue
		}
		c.total++
		respelt, as := respell(tag)
		usual[i] = respelt
		switch {
		case as.zero:
			c.zeros++
		case tag == Outside:
			c.outside++
		case strings.EqualFold(tag, Other):
			c.others++
		case as.untyped:
			c.untyped++
		case IsEntity(respelt):
			c.typed++
			c.underscore.Vote(as.underscore)
			c.suffix.Vote(as.suffix)
		case isBareType(tag):
			c.bare++
		}
	}
	for _, span := range Spans(usual) {
		if span.Type != "" {
			c.chunks.Vote(slices.Contains(chunkTypes, span.Type))
		}
	}
	c.schemes.add(usual)
}

// IsMarked reports whether any tag has a prefix.
func (c *EntityColumn) IsMarked() bool { return c.typed+c.untyped > 0 }

// HoldsSpans reports whether the column marks entities or chunks.
func (c *EntityColumn) HoldsSpans() bool {
	outside := c.outside
	if c.hasOtherForO() {
		outside = c.others
	}
	if c.IsMarked() {
		return 2*(outside+c.zeros+c.typed+c.untyped) > c.total
	}
	return 3*outside > c.total // types without prefixes may outnumber O
}

func (c *EntityColumn) hasOtherForO() bool { return c.others > 0 && c.outside == 0 }

// HoldsEntities is HoldsSpans, but for chunks.
func (c *EntityColumn) HoldsEntities() bool { return c.HoldsSpans() && !c.chunks.Holds() }

// Scheme returns the scheme that the tags follow.
func (c *EntityColumn) Scheme() Scheme {
	if !c.IsMarked() && c.HoldsSpans() && (c.bare > 0 || c.others > 0 && c.outside > 0) {
		return bare
	}
	return c.schemes.scheme()
}

// Read gives a sentence's tags their usual spelling, in place. It leaves alone any that is a slip.
func (c *EntityColumn) Read(tags []string) {
	isBare := c.Scheme() == bare
	for i, tag := range tags {
		usual, as := respell(tag)
		switch {
		case isBare && strings.EqualFold(usual, Outside), c.hasOtherForO() && strings.EqualFold(tag, Other):
			tags[i] = Outside
		case isBare && i > 0 && (tags[i-1] == "B-"+tag || tags[i-1] == "I-"+tag):
			tags[i] = "I-" + tag
		case isBare && isBareType(tag):
			tags[i] = "B-" + tag
		case !as.untyped || c.typed == 0:
			tags[i] = usual
		}
	}
}

// Write returns a sentence's tags as the column would have them.
func (c *EntityColumn) Write(tags []string) []string {
	written, joint := c.Scheme().Convert(tags), "-"
	if c.underscore.Holds() {
		joint = "_"
	}
	for i, tag := range written {
		switch prefix, entityType := SplitTag(tag); {
		case prefix == 'O' && c.zeros > c.outside && c.IsMarked():
			written[i] = "0"
		case prefix == 'O' && c.hasOtherForO():
			written[i] = Other
		case prefix == 'O' || prefix == 0:
		case entityType == Unnamed && c.untyped > 0:
			written[i] = tag[:1]
		case c.suffix.Holds():
			written[i] = entityType + joint + tag[:1]
		default:
			written[i] = tag[:1] + joint + entityType
		}
	}
	return written
}

// HoldsSpans reports whether the values of a column mark entities or chunks, in any spelling.
func HoldsSpans(values []string) bool {
	var column EntityColumn
	column.Add(values)
	return column.HoldsSpans()
}
