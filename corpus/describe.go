package corpus

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// Describe reads a file of any size, a part at a time, and says what it holds.
// It refuses what ReadWords refuses; a mistake in the labels is a Labels.Problem.
func Describe(file File) (Description, error) {
	return DescribeContext(context.Background(), file)
}

// DescribeContext is Describe that stops with ctx's error when ctx ends.
func DescribeContext(ctx context.Context, file File) (Description, error) {
	stream, err := OpenStreamContext(ctx, file)
	if err != nil {
		return Description{}, err
	}
	defer func() { _ = stream.Close() }()
	d := stream.describeLayout()
	counters := []*labelCounter{{Labels: Labels{Task: NER}}, {Labels: Labels{Task: POS}}, {Labels: Labels{Task: Dep}}}
	for part, err := range stream.Parts() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Description{}, err
		}
		for _, sentence := range part.Sentences {
			if len(sentence.Words) > d.Longest {
				d.Longest, d.LongestLine = len(sentence.Words), sentence.Line
			}
		}
		for _, counter := range counters {
			counter.add(part)
		}
	}
	for _, counter := range counters {
		// A column that the user named is tried for each task, but is meant for one.
		isAnothers := slices.ContainsFunc(counters, func(other *labelCounter) bool { return other.Problem == "" && other.place == counter.place })
		if counter.isPresent && (counter.Problem == "" || counter.place == Column{} || !isAnothers) {
			d.addLabels(counter)
		}
	}
	return d, nil
}

func (s *Stream) describeLayout() Description {
	p := s.parser
	d := Description{
		File: p.file.Name(), Format: p.format, Gzipped: p.gzipped, RawText: s.IsRawText(),
		Encoding: p.encodingName(), Sentences: s.Sentences(), Words: s.WordCount(), Columns: []Column{}, Labels: []Labels{},
	}
	sheet, holds := p.textSheet, "words"
	if d.RawText {
		holds = "text"
	}
	switch {
	case p.table != nil:
		sheet = p.table.sheet
		d.addColumn(holds, p.table.place(p.table.wordColumn))
	case p.keys != nil:
		d.addColumn(holds, Column{Name: p.keys.words})
	case sheet != nil:
		d.addColumn(holds, sheet.place(sheet.wordColumn))
	}
	if sheet != nil {
		d.Delimiter = sheet.delimiter
	}
	if sheet != nil && !d.RawText {
		for _, column := range sheet.idColumns {
			d.addColumn("sentence ids", sheet.place(column))
		}
		if sheet.counterColumn != noColumn {
			d.addColumn("word numbers", sheet.place(sheet.counterColumn))
		}
	}
	return d
}

func (d *document) encodingName() string {
	if name, err := htmlindex.Name(d.style.encoding); err == nil {
		return name
	}
	return "utf-8"
}

func (d *Description) addColumn(holds string, place Column) {
	if place != (Column{}) {
		place.Holds = holds
		d.Columns = append(d.Columns, place)
	}
}

func (d *Description) addLabels(c *labelCounter) {
	d.addColumn("heads", c.headPlace)
	d.addColumn(string(c.Task)+" labels", c.place)
	switch {
	case c.Problem != "":
		c.Counts = nil
	case c.Task == NER:
		c.Scheme = c.schemes.scheme().name
	case c.Task == POS && c.hasOtherPOS:
		c.Scheme = "other"
	case c.Task == POS:
		c.Scheme = "universal"
	}
	d.Labels = append(d.Labels, c.Labels)
}

// labelCounter reads each part for one task.
type labelCounter struct {
	Labels
	isPresent        bool
	place, headPlace Column
	schemes          schemeTally
	hasOtherPOS      bool
}

func (c *labelCounter) add(part *Corpus) {
	if len(part.Sentences) == 0 || part.passages != nil || c.isPresent && c.Problem != "" {
		return
	}
	c.locate(part)
	labeled, err := part.labeled(c.Task)
	if err != nil {
		c.Problem = cmp.Or(c.Problem, err.Error())
		return
	}
	if c.Counts == nil {
		c.Counts = map[string]int{}
	}
	for _, tags := range labeled.WrittenTags() {
		if c.Task == NER {
			c.schemes.add(tags)
			for _, span := range Spans(tags) {
				c.count(span.Type)
			}
			continue
		}
		for _, tag := range tags {
			c.hasOtherPOS = c.hasOtherPOS || !isUniversalTag(tag)
			c.count(tag)
		}
	}
}

// count copies the label, or the map would keep the text around it.
func (c *labelCounter) count(label string) { c.Counts[strings.Clone(label)]++ }

// locate finds whether the part has any labels for the task, right or wrong, and where.
func (c *labelCounter) locate(part *Corpus) {
	var found foundTags
	var err error
	if c.Task == Dep {
		var trees foundTrees
		trees, _ = part.findTrees() // labeled reports the error
		found, c.headPlace = trees.relations, trees.heads.place
	} else if found, err = part.findTags(c.Task); err != nil && part.table != nil {
		_, ambiguity := part.table.tagColumn(c.Task)
		c.isPresent = ambiguity != nil
	}
	c.place = found.place
	isLabel := func(tag string) bool { return !isMissing(tag) }
	c.isPresent = c.isPresent || slices.ContainsFunc(found.tags, func(tags []string) bool { return slices.ContainsFunc(tags, isLabel) })
	if part.keys != nil && c.Task != Dep && c.place.Name != "" {
		tally := part.keys.tally(c.place.Name)
		c.isPresent = tally.filled || tally.isOther
	}
}
