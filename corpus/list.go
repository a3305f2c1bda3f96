package corpus

import (
	"context"
	"errors"
	"strings"

	"github.com/polyview/polyview/corpus/internal/input"
)

// longestEntry is in bytes. A longer line is prose or a table, and no entry of a list.
const longestEntry = 1000

// ReadList returns the lines of a file that are not blank, without the spaces around them.
func ReadList(ctx context.Context, file File) (entries []string, err error) {
	document, err := input.Open(ctx, file, true, wholeFile.fragmentBytes)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, document.Close()) }()
	for line, err := range document.Lines(4 * longestEntry) {
		if err != nil {
			return nil, err
		}
		// A spreadsheet ends a row with a separator for each empty cell.
		entry := strings.Trim(line.Text, " \t\u00a0\",;")
		if strings.Contains(entry, "\t") || len(entry) > longestEntry {
			return nil, file.ErrorAt(line.Number, "a list has one word or phrase on each line, and no other column")
		} else if entry != "" {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return nil, input.EmptyError(file)
	}
	return entries, nil
}
