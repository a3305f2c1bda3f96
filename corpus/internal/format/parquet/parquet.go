// Package parquet reads data sets as the Hugging Face hub ships them. A row is read as the line of JSON that has the same columns.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/jsonl"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/objects"
)

var Format = format.Format{Name: "parquet", Recognize: recognize, Read: read}

func recognize(source format.Source) (format.Evidence, error) {
	return max(format.Declared.If(source.IsParquet), format.Marked.If(source.File.HasExtension(".parquet"))), nil
}

type reader struct {
	*input.Document
	table    *parquet.File
	features map[string]gjson.Result // what the datasets library says of each column
	columns  []column                // that are read
}

func read(source format.Source) (layout format.Layout, err error) {
	r := &reader{Document: source.Document}
	if source.Gzipped {
		return layout, r.File.Errorf("a Parquet file can't be read while it is gzipped; unpack it")
	}
	data, err := source.Bytes()
	if err != nil {
		return layout, err
	}
	err = r.guarded(func() (err error) {
		r.table, err = parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(1<<18))
		return err
	})
	if err != nil {
		return layout, err
	}
	metadata, _ := r.table.Lookup("huggingface")
	r.features = gjson.Get(metadata, "info.features").Map()
	unread := r.chooseColumns()
	if len(r.columns) == 0 {
		lists, texts, _ := format.Keys(r.File)
		return layout, r.File.Errorf("the data set has neither a list of words in %q nor raw text in %q; name the columns with --columns WORDS,TAGS", lists[0], texts[0])
	}
	layout, err = jsonl.Layout(objects.File{File: r.File, Pieces: r.lines}, source.Purpose)
	for i, field := range layout.Fields {
		if at := slices.IndexFunc(r.columns, func(c column) bool { return strings.EqualFold(c.name, field.Name) }); at >= 0 {
			layout.Fields[i].Names = namesIn(r.features[r.columns[at].name])
		}
	}
	blocks := layout.Blocks
	layout.Unread, layout.ReadOnly = unread, true
	layout.Blocks = func(yield func(format.Block, error) bool) {
		for block, err := range blocks {
			block.Extras = r.extras
			if !yield(block, err) {
				return
			}
		}
	}
	return layout, err
}

func (r *reader) extras(read []format.Column) (names []string) {
	for _, top := range r.table.Root().Columns() {
		if !slices.ContainsFunc(read, func(c format.Column) bool { return strings.EqualFold(c.Name, top.Name()) }) {
			names = append(names, format.Column{Name: top.Name()}.String())
		}
	}
	return names
}

// chooseColumns takes those whose names are known, since others may be large. It returns the other lists.
func (r *reader) chooseColumns() (unread []format.Field) {
	lists, texts, fields := format.Keys(r.File)
	known := slices.Concat(lists, texts, format.WordKeys, format.SpanKeys, []string{"sentence_starts", "tokenized_text"})
	for _, field := range fields {
		known = append(known, field.Name)
	}
	for _, top := range r.table.Root().Columns() {
		c := column{name: top.Name(), leaves: leavesOf(top, "", r.features[top.Name()])}
		switch {
		case len(c.leaves) == 0:
		case slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, c.name) }):
			r.columns = append(r.columns, c)
		case slices.ContainsFunc(c.leaves, leaf.isList):
			unread = append(unread, format.Key(c.name, format.NoRole))
		}
	}
	return unread
}

// guarded runs the library, which trusts a file more than a damaged one deserves.
func (r *reader) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = cmp.Or(r.Context.Err(), r.File.Errorf("damaged Parquet data (%w); fetch the file again", err))
		}
	}()
	return work()
}

// lines numbers each row as a line.
func (r *reader) lines(yield func(input.Line, error) bool) {
	number := 0
	for _, group := range r.table.RowGroups() {
		var rows parquet.RowReadSeekCloser
		err := r.guarded(func() error {
			var chunks []parquet.ColumnChunk
			for _, c := range r.columns {
				for _, l := range c.leaves {
					chunks = append(chunks, group.ColumnChunks()[l.Index()])
				}
			}
			rows = parquet.NewColumnChunkRowReader(chunks)
			return nil
		})
		if err != nil {
			yield(input.Line{}, err)
			return
		}
		goOn := r.yieldRows(rows, &number, yield)
		_ = rows.Close() // it only frees buffers
		if !goOn {
			return
		}
	}
}

func (r *reader) yieldRows(rows parquet.RowReader, number *int, yield func(input.Line, error) bool) (goOn bool) {
	for row := make([]parquet.Row, 1); ; {
		var count int
		err := r.guarded(func() (err error) {
			count, err = rows.ReadRows(row)
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
		if count == 0 && err == nil {
			return true
		}
		*number++
		line := input.Line{Number: *number}
		if err == nil {
			line.Text, err = r.object(row[0], *number)
		}
		if !yield(line, err) {
			return false
		}
	}
}
