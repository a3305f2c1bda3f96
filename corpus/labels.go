package corpus

import (
	"fmt"
	"slices"
)

// foundTags are the tags that one column or key holds, valid or not.
type foundTags struct {
	tags  [][]string
	place Column
	// vouch is the --columns that names their place, or nothing if the user has named it.
	vouch string
}

// labeled returns a copy of the corpus that has the file's labels for a task.
func (c *Corpus) labeled(task Task) (*Corpus, error) {
	if task == Dep {
		return c.withTrees()
	}
	found, err := c.findTags(task)
	if err != nil {
		return nil, err
	}
	return c.withTags(task, found)
}

func (c *Corpus) findTags(task Task) (foundTags, error) {
	if c.keys != nil {
		return c.recordTags(task)
	}
	column, err := c.table.tagColumn(task)
	if err != nil {
		return foundTags{}, err
	}
	if column == noColumn {
		return foundTags{}, c.table.missingTagsError(task)
	}
	return c.columnTags(task, column), nil
}

func (c *Corpus) columnTags(task Task, column int) foundTags {
	t := c.table
	found := foundTags{tags: make([][]string, len(c.rows)), place: t.place(column)}
	for i, rows := range c.rows {
		found.tags[i] = t.tags(task, column, rows)
	}
	if len(t.namedColumns) == 0 {
		found.vouch = fmt.Sprintf("%d,%d", t.wordColumn+1, column+1)
	}
	switch {
	case task == NER && (t.sheet != nil || t.shape.tabs):
		mendEntityCase(found.tags, t.sheet != nil)
	case task == POS && t.sheet != nil:
		mendUniversalCase(found.tags)
	}
	return found
}

func (c *Corpus) withTags(task Task, found foundTags) (*Corpus, error) {
	if err := c.checkTags(task, found); err != nil {
		return nil, err
	}
	tagged := *c
	tagged.writtenTags, tagged.Sentences = found.tags, slices.Clone(c.Sentences)
	for i, tags := range found.tags {
		if task == NER {
			tags = iob2.convert(tags)
		}
		tagged.Sentences[i].Tags = tags
	}
	return &tagged, nil
}
