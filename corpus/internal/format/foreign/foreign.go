// Package foreign knows the formats that are not read, so that they are refused by name.
package foreign

import (
	"regexp"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
)

var Format = format.Format{Recognize: recognize}

// startLines are enough to know a format by, even if it is JSON with an item on each line.
const startLines = 20

var known = []struct {
	start        *regexp.Regexp
	name, remedy string
}{
	{regexp.MustCompile(`^#FORMAT=WebAnno`), "WebAnno TSV", `export it as "CoNLL 2002" for entities, or as "CoNLL-U"`},
	{regexp.MustCompile(`^#begin document`), "CoNLL-2012 (OntoNotes), with entities in brackets", "convert it to a word and a tag such as B-PER on each line"},
	{regexp.MustCompile(`^T\d+\t\S+ \d+ \d+[\t;]`), "brat's standoff format", "convert it with brat's tools/anntoconll.py"},
	{regexp.MustCompile(`(?i)^\s*(<\?xml|<!doctype|<html)`), "XML or HTML", "export it as CoNLL-U, as columns or as plain text"},
	{regexp.MustCompile(`^(\\_?[a-zA-Z][\w@-]*([ \t].*)?\n){2}`), "interlinear text with backslash markers, as Toolbox, ELAN and FLEx write it", "save the tier of the text alone, with a sentence on each line"},
	{
		regexp.MustCompile(`^\s*(\w+\s*=\s*|\{\s*"classes"\s*:[^\]]*\]\s*,\s*"annotations"\s*:\s*)?(\[\s*)?[\[(]\s*("([^"\\]|\\.)*"|'([^'\\]|\\.)*')\s*,\s*\{\s*["']entities["']`),
		"spaCy's list of pairs of a text and its entities", `write each pair as a line of JSON: {"text": "Ana left", "entities": [[0, 3, "PER"]]}`,
	},
}

func recognize(source format.Source) (format.Evidence, error) {
	var start strings.Builder
	for _, line := range source.Head[:min(len(source.Head), startLines)] {
		start.WriteString(line.Text + "\n")
	}
	for _, other := range known {
		if other.start.MatchString(start.String()) {
			return format.Declared, source.File.ErrorAt(source.Head[0].Number, "this is %s, which is not read; %s", other.name, other.remedy)
		}
	}
	return format.None, nil
}
