package corpus

import (
	"slices"
	"strconv"
	"strings"
)

// The keys of JSON Lines, the preferred first.
var (
	wordKeys    = []string{"tokens", "words"}
	textKeys    = []string{"text", "sentence"}
	headKeys    = []string{"head", "heads"}
	anyTaskKeys = []string{"tags", labelsKey}
	taskKeys    = map[Task][]string{
		NER: {"ner_tags", "ner"},
		POS: {"upos", "pos_tags", "pos"},
		Dep: {"deprel", "deprels"},
	}
)

const (
	startsKey = "sentence_starts" // for a line of several sentences

	// WriteJSONL writes these.
	labelsKey      = "labels"
	confidencesKey = "confidences"
	entitiesKey    = "entities"
	offsetsKey     = "offsets"
)

// jsonKeys is the layout of JSON Lines.
type jsonKeys struct {
	file      File
	wanted    []string // all that may be read or written
	words     string   // the key of the words or the raw text
	holdsText bool
	named     string // the tags' key, if the user named it
	tagNames  []string

	tallies map[string]*keyTally // for each key that any line has, in lower case
}

// keyTally is what all lines have under a key.
type keyTally struct {
	columnTally
	numbers majority
	fits    bool // some line has an item for each word
	isOther bool // some line has a value that is no list of tags
}

// newJSONKeys takes the layout from the first line.
func newJSONKeys(d *document, needsTags bool) (*jsonKeys, error) {
	k := &jsonKeys{file: d.file, tallies: map[string]*keyTally{}}
	if d.file.TagNames != "" {
		k.tagNames = commaList(d.file.TagNames)
	}
	lists, texts := wordKeys, textKeys
	// Numbers are meant for another file, as when gold columns are scored against JSON Lines.
	names := slices.DeleteFunc(d.file.columnNames(), isNumber)
	if len(names) > 0 {
		lists, texts = names[:1], names[:1]
	}
	if len(names) > 1 {
		k.named = names[1]
	}
	k.wanted = slices.Concat(names, wordKeys, textKeys, headKeys, anyTaskKeys, taskKeys[NER], taskKeys[POS], taskKeys[Dep],
		[]string{startsKey, confidencesKey, entitiesKey, offsetsKey, wordOffsetsKey})
	first, err := firstRecord(d, k.wanted)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(lists, func(key string) bool { return first.starts(key, "[") }); at >= 0 {
		k.words = lists[at]
		return k, nil
	}
	at := slices.IndexFunc(texts, func(key string) bool { return first.starts(key, quote) || first.starts(key, "null") })
	switch {
	case at < 0:
		return nil, d.file.errorAt(first.line, "the line has neither a list of words in %q nor raw text in %q; name the keys with --columns WORDS,TAGS", lists[0], texts[0])
	case needsTags:
		return nil, d.file.errorAt(first.line, `%q is raw text, without a tag for each word; give the lists "tokens" and "tags" on each line`, texts[at])
	}
	k.words, k.holdsText = texts[at], true
	return k, nil
}

func firstRecord(d *document, wanted []string) (record, error) {
	filler := 0
	for l, err := range d.wholeLines(maxRecordBytes) {
		if err == nil && !l.isBlank() {
			return parseRecord(d.file, l, wanted)
		}
		if filler += l.size(); err == nil {
			err = d.file.checkFiller(l.number, filler)
		}
		if err != nil {
			return record{}, err
		}
	}
	return record{}, emptyError(d.file)
}

func (k *jsonKeys) tallyRecord(r record) {
	for key := range r.members {
		if k.tallies[key] == nil {
			k.tallies[key] = &keyTally{}
		}
		if k.holdsText || !k.mayHoldLabels(key) {
			continue
		}
		t := k.tallies[key]
		items, count, err := r.list(key, len(r.words))
		t.fits = t.fits || count > 0 && count == len(r.words)
		t.isOther = t.isOther || err != nil || count > 0 && count != len(r.words)
		for i, item := range items {
			number, err := strconv.Atoi(item)
			if t.numbers.vote(err == nil); err == nil && number >= 0 && number < len(k.tagNames) {
				items[i] = k.tagNames[number]
			}
		}
		t.add(items, r.words)
	}
}

func (k *jsonKeys) mayHoldLabels(key string) bool {
	return strings.EqualFold(key, k.named) || slices.Contains(anyTaskKeys, key) || slices.Contains(taskKeys[NER], key) || slices.Contains(taskKeys[POS], key)
}

// tally returns nil for a key that no line has.
func (k *jsonKeys) tally(key string) *keyTally { return k.tallies[strings.ToLower(key)] }

// firstPresent returns the first of the keys that the file has or, failing that, the first.
func (k *jsonKeys) firstPresent(keys []string) (key string, found bool) {
	at := slices.IndexFunc(keys, func(key string) bool { return k.tally(key) != nil })
	return keys[max(0, at)], at >= 0
}

// labelKey returns the key that holds a task's labels or, failing that, the one to add.
func (k *jsonKeys) labelKey(task Task) (key string, found bool) {
	if k.named != "" {
		return k.named, k.tally(k.named) != nil
	}
	if key, found = k.firstPresent(taskKeys[task]); found || k.holdsText {
		return key, found
	}
	for _, other := range anyTaskKeys {
		if t := k.tally(other); t != nil && (t.fits || !t.isOther) && k.mayBeFor(task, other, t) {
			return other, true
		}
	}
	return key, false
}

// mayBeFor judges a key such as "tags" by what it holds.
func (k *jsonKeys) mayBeFor(task Task, key string, t *keyTally) bool {
	if _, hasHeads := k.firstPresent(headKeys); hasHeads && key == labelsKey {
		return task == Dep
	}
	switch {
	case task == Dep:
		return false
	case !t.filled || t.numbers.holds() && k.tagNames == nil:
		return true
	case task == NER:
		return t.spans >= 0 && !t.chunks.holds()
	}
	return !t.spans.holds()
}
