// Package foreign knows the formats that are not read, so that they are refused by name.
package foreign

import (
	"regexp"

	"github.com/polyview/polyview/corpus/internal/format"
)

var Format = format.Format{Recognize: recognize}

var known = []struct {
	firstLine    *regexp.Regexp
	name, remedy string
}{
	{regexp.MustCompile(`^#FORMAT=WebAnno`), "WebAnno TSV", `export it as "CoNLL 2002" for entities, or as "CoNLL-U"`},
	{regexp.MustCompile(`^#begin document`), "CoNLL-2012 (OntoNotes), with entities in brackets", "convert it to a word and a tag such as B-PER on each line"},
	{regexp.MustCompile(`^T\d+\t\S+ \d+ \d+[\t;]`), "brat's standoff format", "convert it with brat's tools/anntoconll.py"},
	{regexp.MustCompile(`(?i)^\s*(<\?xml|<!doctype|<html)`), "XML or HTML", "export it as CoNLL-U, as columns or as plain text"},
}

func recognize(source format.Source) (format.Evidence, error) {
	for _, other := range known {
		if len(source.Head) > 0 && other.firstLine.MatchString(source.Head[0].Text) {
			return format.Declared, source.File.ErrorAt(source.Head[0].Number, "this is %s, which is not read; %s", other.name, other.remedy)
		}
	}
	return format.None, nil
}
