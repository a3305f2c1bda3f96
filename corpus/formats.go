package corpus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/columns"
	"github.com/polyview/polyview/corpus/internal/format/conllu"
	"github.com/polyview/polyview/corpus/internal/format/doccano"
	"github.com/polyview/polyview/corpus/internal/format/foreign"
	"github.com/polyview/polyview/corpus/internal/format/inline"
	"github.com/polyview/polyview/corpus/internal/format/jsonl"
	"github.com/polyview/polyview/corpus/internal/format/labelstudio"
	"github.com/polyview/polyview/corpus/internal/format/parquet"
	"github.com/polyview/polyview/corpus/internal/format/sheet"
	"github.com/polyview/polyview/corpus/internal/format/text"
)

// The values of File.Format, and the formats that a Writer writes.
const (
	FormatCoNLLU           = "conllu"        // CoNLL-U, CoNLL-U Plus and CoNLL-X
	FormatColumns          = "columns"       // a word a line, a blank line after each sentence
	FormatCSV              = "csv"           // a spreadsheet's export, with commas, semicolons or tabs
	FormatWorkbook         = "xlsx"          // a spreadsheet as its program saves it
	FormatJSONL            = "jsonl"         // JSON Lines, with a list of words, or a text and its spans, on each
	FormatLabelStudio      = "label-studio"  // Label Studio's tasks
	FormatDoccano          = "doccano"       // only written: it is read as JSON Lines
	FormatEntities         = "entities"      // only written: CSV with a row for each entity
	FormatEntitiesWorkbook = "entities-xlsx" // the same as a workbook
	FormatParquet          = "parquet"       // only read, as are the following
	FormatInline           = "inline"        // a sentence a line, each word joined to its tags
	FormatText             = "text"          // raw text, a sentence or paragraph a line
	FormatSentences        = "sentences"     // raw text, exactly one sentence a line
	FormatParagraphs       = "paragraphs"    // raw text whose paragraphs are wrapped over lines
	FormatTokens           = "tokens"        // a sentence a line, already split at spaces
)

var formats = []format.Format{
	columns.Format, conllu.Format, sheet.Format, sheet.Workbook, jsonl.Format, labelstudio.Format, doccano.Format, sheet.Entities, sheet.EntitiesWorkbook,
	parquet.Format, inline.Format, text.Raw, text.Sentences, text.Paragraphs, text.Tokens, foreign.Format,
}

// formatNamed also returns a list of the names that would do.
func formatNamed(name string, isFit func(format.Format) bool) (found format.Format, names string) {
	var fit []string
	for _, candidate := range formats {
		if isFit(candidate) {
			fit = append(fit, candidate.Name)
			if candidate.Name == name {
				found = candidate
			}
		}
	}
	return found, strings.Join(fit[:len(fit)-1], ", ") + " or " + fit[len(fit)-1]
}

// formatOf returns the format that the user named, or else the one with the best evidence.
func formatOf(source format.Source) (format.Format, error) {
	if name := source.File.Format; name != "" {
		if name == FormatDoccano {
			name = FormatJSONL
		}
		found, names := formatNamed(name, func(f format.Format) bool { return f.Read != nil })
		switch {
		case found.Name == "":
			return found, source.File.Errorf("unknown --format %q; use %s", name, names)
		case source.IsParquet && name != FormatParquet:
			return found, source.File.Errorf("this is a Parquet file; leave out --format")
		case source.IsZip && name != FormatWorkbook:
			return found, source.File.Errorf("this is a workbook or an archive; leave out --format")
		}
		return found, nil
	}
	var claims []claim
	for _, candidate := range formats {
		if candidate.Recognize != nil {
			evidence, doubt := candidate.Recognize(source)
			claims = append(claims, claim{candidate, evidence, doubt})
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.evidence, a.evidence) })
	switch best, second := claims[0], claims[1]; {
	case best.evidence == format.None: // raw text, which would take any file, has said why not
		return best.Format, claims[slices.IndexFunc(claims, func(c claim) bool { return c.doubt != nil })].doubt
	case best.evidence == second.evidence && best.doubt == nil && second.doubt == nil:
		return best.Format, source.File.ErrorAt(source.FirstLine(), "this could be read as %s or as %s; choose with --format %[1]s or --format %[2]s", best.Name, second.Name)
	case best.evidence == second.evidence:
		return best.Format, cmp.Or(best.doubt, second.doubt)
	default:
		return best.Format, best.doubt
	}
}

// claim is what a format makes of a file.
type claim struct {
	format.Format
	evidence format.Evidence
	doubt    error
}
