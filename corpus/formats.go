package corpus

import (
	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/columns"
	"github.com/polyview/polyview/corpus/internal/format/conllu"
	"github.com/polyview/polyview/corpus/internal/format/jsonl"
	"github.com/polyview/polyview/corpus/internal/format/sheet"
	"github.com/polyview/polyview/corpus/internal/format/text"
)

// The values of File.Format.
const (
	FormatCoNLLU  = "conllu"  // CoNLL-U and CoNLL-X
	FormatColumns = "columns" // a word a line, a blank line after each sentence
	FormatCSV     = "csv"     // a spreadsheet's export, with commas, semicolons or tabs
	FormatJSONL   = "jsonl"   // JSON Lines, with a list of words or raw text on each
	FormatText    = "text"    // raw text, a sentence or paragraph a line
	FormatTokens  = "tokens"  // a sentence a line, already split at spaces
)

// formats go from the most particular to the least, since the first wins a tie.
var formats = []format.Format{conllu.Format, jsonl.Format, sheet.Format, columns.Format, text.Raw, text.Tokens}

// formatOf returns the format that the user named, or the one with the best evidence.
func formatOf(source format.Source) (best format.Format, err error) {
	name, strongest := source.File.Format, format.None
	for _, candidate := range formats {
		if candidate.Name == name {
			return candidate, nil
		}
		if name != "" || candidate.Recognize == nil {
			continue
		}
		if evidence, doubt := candidate.Recognize(source); evidence > strongest {
			best, strongest, err = candidate, evidence, doubt
		}
	}
	if name != "" {
		err = source.File.Errorf("unknown --format %q; use conllu, columns, csv, jsonl, text or tokens", name)
	}
	return best, err
}
