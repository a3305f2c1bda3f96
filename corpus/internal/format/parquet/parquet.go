// Package parquet reads data sets as the Hugging Face hub ships them: a row has a list of words and lists of labels, or a text.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
)

var Format = format.Format{Name: "parquet", Recognize: recognize, Read: read}

func recognize(source format.Source) (format.Evidence, error) {
	return max(format.Declared.If(source.IsParquet), format.Marked.If(source.File.HasExtension(".parquet"))), nil
}

type reader struct {
	*input.Document
	table    *parquet.File
	splitter split.Splitter
	leaves   []*parquet.Column // the words or the text, and then each field
	fields   []format.Field
}

func read(source format.Source) (layout format.Layout, err error) {
	r := &reader{Document: source.Document, splitter: split.New(source.File.Splitting)}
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
	lists, texts, fields := format.Keys(r.File)
	words := r.find(lists, true)
	if words == nil {
		words, layout.RawText = r.find(texts, false), true
	}
	if words == nil {
		return layout, r.File.Errorf("the data set has neither a list of words in %q nor raw text in %q; name the columns with --columns WORDS,TAGS", lists[0], texts[0])
	}
	r.leaves = append(r.leaves, words)
	for _, field := range fields {
		if leaf := r.find([]string{field.Name}, true); leaf != nil && !layout.RawText {
			if !slices.Contains(r.leaves, leaf) {
				field.Names = r.tagNames(leaf.Path()[0])
				r.leaves, r.fields = append(r.leaves, leaf), append(r.fields, field)
			}
		} else if field.Role == format.Named {
			return layout, r.File.Errorf("the data set has no list of tags in %q beside a list of words; check --columns", field.Name)
		}
	}
	layout.Blocks, layout.Words.Name, layout.Fields, layout.Declared, layout.ReadOnly = r.blocks, words.Path()[0], r.fields, true, true
	return layout, nil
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

// find returns the values of the first of some columns that is a plain list, or no list.
func (r *reader) find(names []string, isList bool) *parquet.Column {
	columns := r.table.Root().Columns()
	for _, name := range names {
		at := slices.IndexFunc(columns, func(column *parquet.Column) bool { return strings.EqualFold(column.Name(), name) })
		if at < 0 {
			continue
		}
		leaf := columns[at]
		for len(leaf.Columns()) == 1 {
			leaf = leaf.Columns()[0]
		}
		if depth := leaf.MaxRepetitionLevel(); leaf.Leaf() && (isList && depth == 1 || !isList && depth == 0) {
			return leaf
		}
	}
	return nil
}

// tagNames returns what the datasets library says that a column's numbers stand for.
func (r *reader) tagNames(column string) (names []string) {
	metadata, _ := r.table.Lookup("huggingface")
	feature := gjson.Get(metadata, "info.features").Map()[column]
	for _, name := range slices.Concat(feature.Get("feature.names").Array(), feature.Get("0.names").Array()) {
		names = append(names, name.String())
	}
	return names
}

// blocks numbers each row as a line.
func (r *reader) blocks(yield func(format.Block, error) bool) {
	number := 0
	for _, group := range r.table.RowGroups() {
		var rows parquet.RowReadSeekCloser
		err := r.guarded(func() error {
			chunks := make([]parquet.ColumnChunk, len(r.leaves))
			for i, leaf := range r.leaves {
				chunks[i] = group.ColumnChunks()[leaf.Index()]
			}
			rows = parquet.NewColumnChunkRowReader(chunks)
			return nil
		})
		if err != nil {
			yield(format.Block{}, err)
			return
		}
		goOn := r.yieldRows(rows, &number, yield)
		_ = rows.Close() // it only frees buffers
		if !goOn {
			return
		}
	}
}

func (r *reader) yieldRows(rows parquet.RowReader, number *int, yield func(format.Block, error) bool) (goOn bool) {
	row := make([]parquet.Row, 1)
	for empty := 0; ; {
		var block format.Block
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
		if err == nil {
			block, err = r.block(row[0], *number)
		}
		empty++
		if len(block.Records) > 0 {
			empty = 0
		}
		if !yield(block, cmp.Or(err, r.File.CheckFiller(*number, empty))) {
			return false
		}
	}
}

func (r *reader) block(row parquet.Row, number int) (block format.Block, err error) {
	lists := map[int][]string{} // by leaf
	for _, value := range row {
		if !value.IsNull() {
			text := strings.Clone(value.String())
			lists[value.Column()], block.Size = append(lists[value.Column()], text), block.Size+len(text)
		}
	}
	words := lists[r.leaves[0].Index()]
	switch {
	case len(words) == 0:
	case slices.ContainsFunc(words, func(word string) bool { return !utf8.ValidString(word) }):
		err = r.File.BadRow(number, "the text is not UTF-8; correct or remove the row")
	case r.leaves[0].MaxRepetitionLevel() == 0:
		block.Records, err = prose.Cut(r.File, r.splitter, number, words[0])
	default:
		block.Records, err = []format.Record{{Words: words, Line: number}}, format.CheckWords(r.File, number, words)
	}
	block.Values = func(field format.Field) ([]string, error) {
		at := slices.IndexFunc(r.fields, func(other format.Field) bool { return other.Name == field.Name })
		items := slices.Clone(lists[r.leaves[1+at].Index()])
		return format.OnePerWord(r.File, number, field, items, len(items), len(words))
	}
	return block, err
}
