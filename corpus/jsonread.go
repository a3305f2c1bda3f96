package corpus

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

func (p *parser) jsonParts(yield func(*Corpus, error) bool) {
	part, filler := p.firstPart(), 0
	var text strings.Builder
	for line, err := range p.wholeLines(maxRecordBytes) {
		if err == nil && p.sizes.isFull(len(part.Sentences), text.Len()) {
			full := part
			full.text = text.String()
			if part = p.nextPart(full); !yield(full, nil) {
				return
			}
			text.Reset()
		}
		if before := len(part.Sentences); err == nil {
			if line = line.appendTo(&text); !line.isBlank() {
				err = p.readRecord(part, line)
			}
			if filler += line.size(); len(part.Sentences) > before {
				filler = 0
			}
		}
		if err == nil {
			err = p.file.checkFiller(line.number, filler)
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
	part.text = text.String()
	yield(part, nil)
}

func (p *parser) readRecord(part *Corpus, l line) error {
	r, err := parseRecord(p.file, l, p.keys.wanted)
	if err != nil {
		return err
	}
	if _, found := r.member(p.keys.words); !found {
		return p.file.errorAt(r.line, "the line lacks %q, which the first line has; give every line the same keys", p.keys.words)
	}
	before := len(part.Sentences)
	if p.keys.holdsText {
		err = p.addText(part, r)
	} else {
		r.words, err = part.addWordList(r)
	}
	r.sentences = len(part.Sentences) - before
	part.records = append(part.records, r)
	return err
}

func (p *parser) addText(part *Corpus, r record) error {
	var text string
	if value, _ := r.member(p.keys.words); json.Unmarshal([]byte(value.text), &text) != nil {
		return p.file.errorAt(r.line, "%q is not a string, as it is on the first line; put the text in quotes", p.keys.words)
	}
	passages, err := p.newCutter().add(line{text: text, number: r.line})
	for i := 0; err == nil && i < len(passages); i++ {
		err = part.addPassage(passages[i], p.splitter)
	}
	return err
}

func (c *Corpus) addWordList(r record) ([]string, error) {
	key, starts, most := c.keys.words, []int{0}, MaxSentenceWords
	if value, found := r.member(startsKey); found && value.text != "null" {
		if most = math.MaxInt; json.Unmarshal([]byte(value.text), &starts) != nil {
			starts = nil
		}
	}
	words, count, err := r.list(key, most)
	switch {
	case err != nil:
		return nil, c.File.errorAt(r.line, "%q %w; give the words as in [\"Ana\", \"left\"]", key, err)
	case count > most:
		return nil, c.File.checkLimits(r.line, count, "")
	case count == 0:
		return nil, nil
	case slices.Contains(words, ""):
		return nil, c.File.errorAt(r.line, "word %d of %q is empty; remove it and its tag", slices.Index(words, "")+1, key)
	case !areSentenceStarts(starts, count):
		return nil, c.File.errorAt(r.line, "%q must rise from 0 and stay below the %d words; correct or remove it", startsKey, count)
	}
	starts = append(starts, count)
	for i, start := range starts[:len(starts)-1] {
		sentence := words[start:starts[i+1]:starts[i+1]]
		for _, word := range sentence {
			if err := c.File.checkLimits(r.line, len(sentence), word); err != nil {
				return nil, err
			}
		}
		c.Sentences = append(c.Sentences, Sentence{Words: sentence, Line: r.line})
	}
	return words, nil
}

func areSentenceStarts(starts []int, words int) bool {
	return len(starts) > 0 && starts[0] == 0 && starts[len(starts)-1] < words &&
		slices.IsSorted(starts) && len(slices.Compact(slices.Clone(starts))) == len(starts)
}

// recordLists returns each sentence's items under a key.
func (c *Corpus) recordLists(key string) (foundTags, error) {
	found := foundTags{place: Column{Name: key}}
	for _, r := range c.records {
		if r.sentences == 0 {
			continue
		}
		items, count, err := r.list(key, len(r.words))
		if err != nil {
			return found, c.File.errorAt(r.line, "%q %w; give a list with an item for each word", key, err)
		}
		if count != len(r.words) {
			return found, c.File.errorAt(r.line, "%q has %d items for %d words; give one for each word", key, count, len(r.words))
		}
		for _, sentence := range c.Sentences[len(found.tags):][:r.sentences] {
			length := len(sentence.Words)
			found.tags, items = append(found.tags, items[:length:length]), items[length:]
		}
	}
	return found, nil
}

func (c *Corpus) recordTags(task Task) (foundTags, error) {
	key, isPresent := c.keys.labelKey(task)
	if !isPresent {
		return foundTags{}, c.File.errorAt(c.Sentences[0].Line, "no key holds a %s tag for each word; add %q, check --task, or name the keys with --columns WORDS,TAGS", task, key)
	}
	found, err := c.recordLists(key)
	if err != nil {
		return found, err
	}
	if c.keys.named == "" {
		found.vouch = c.keys.words + "," + key
	}
	return found, c.nameNumbers(found)
}

// nameNumbers never guesses, since each data set numbers its tags in its own order.
func (c *Corpus) nameNumbers(found foundTags) error {
	names := c.keys.tagNames
	for i, tags := range found.tags {
		for j, tag := range tags {
			number, err := strconv.Atoi(tag)
			switch {
			case err != nil:
			case names == nil:
				return c.File.errorAt(c.Sentences[i].Line, "the tags in %s are numbers; say what 0, 1, 2… stand for, in the data set's order, as in --tag-names O,B-PER,I-PER", found.place)
			case number < 0 || number >= len(names):
				return c.File.errorAt(c.Sentences[i].Line, "the tag %d of %.40q has no name, since --tag-names gives those from 0 to %d; name every tag", number, c.Sentences[i].Words[j], len(names)-1)
			default:
				tags[j] = names[number]
			}
		}
	}
	return nil
}

func (c *Corpus) recordTrees() (found foundTrees, err error) {
	headKey, hasHeads := c.keys.firstPresent(headKeys)
	relationKey, hasRelations := c.keys.labelKey(Dep)
	if !hasHeads || !hasRelations || c.keys.holdsText {
		return found, c.File.errorAt(c.Sentences[0].Line, `the lines have no trees; give the lists "tokens", "head" and "deprel" on each, or a treebank in CoNLL-U`)
	}
	if found.heads, err = c.recordLists(headKey); err == nil {
		found.relations, err = c.recordLists(relationKey)
	}
	return found, err
}
