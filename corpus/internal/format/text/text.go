// Package text reads plain text: raw, or already split at spaces.
package text

import (
	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
)

var (
	Raw = format.Format{Name: "text", Recognize: recognize, Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.New(source.File.Splitting)), nil
	}}
	// Tokens is never inferred.
	Tokens = format.Format{Name: "tokens", Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.Splitter{AtSpacesOnly: true}), nil
	}}
)

func recognize(format.Source) (format.Evidence, error) { return format.Likely, nil }

func layout(source format.Source, splitter split.Splitter) format.Layout {
	return format.Layout{
		Blocks:   prose.Blocks(source.File, splitter, source.Fragments),
		RawText:  !splitter.AtSpacesOnly,
		Untagged: source.File.ErrorAt(source.FirstLine(), "this is plain text, without tags; give a word and its tag on each line (if the file has that, use --format columns)"),
	}
}
