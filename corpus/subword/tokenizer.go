package subword

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// Tokenizer turns words into a model's piece ids. It is safe for concurrent use.
type Tokenizer struct {
	rawTokens        addedTokens // matched before normalizing
	normalize        normalizer
	normalizedTokens addedTokens
	split            splitter
	model            segmenter

	start, end, unknown int32
	size                int

	cache       wordCache
	definition  *definition
	fingerprint func() string
}

// A segmenter cuts one normalized fragment of a word into pieces.
type segmenter interface {
	appendPieces(ids []int32, fragment string) []int32
}

// Load reads the tokenizer of a model folder: tokenizer.json, or else those of
// VocabularyFiles that its class uses, with the options in tokenizer_config.json.
func Load(dir string) (*Tokenizer, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("tokenizer of %s: %w", dir, err)
	}
	t, err := load(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("tokenizer of %s: %w", dir, err)
	}
	return t, nil
}

func load(folder fs.FS) (*Tokenizer, error) {
	def, err := readDefinition(folder)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{
		start:       int32(def.ids[def.roles[startRole]]),
		end:         int32(def.ids[def.roles[endRole]]),
		unknown:     int32(def.ids[def.roles[unknownRole]]),
		definition:  def,
		fingerprint: sync.OnceValue(def.fingerprint),
	}
	t.size = len(def.model.scored) // A repeated Unigram piece is in ids only once.
	for _, id := range def.ids {
		t.size = max(t.size, id+1)
	}

	t.normalize, err = newNormalizer(def.normalizers)
	if err != nil {
		return nil, err
	}
	t.split, err = newSplitter(def.splitters)
	if err != nil {
		return nil, err
	}
	t.model, err = newSegmenter(def)
	if err != nil {
		return nil, err
	}
	for _, token := range def.added {
		switch {
		case token.Special: // Text never yields a special token.
		case token.Normalized:
			token.Content = t.normalize(token.Content)
			t.normalizedTokens.add(token)
		default:
			t.rawTokens.add(token)
		}
	}
	return t, nil
}

// Pieces returns the ids of a word's pieces, without Start and End. The result
// is empty for a word that normalizing removes, and is the caller's to change.
// A word that spells a special token is ordinary text.
func (t *Tokenizer) Pieces(word string) []int32 {
	ids, ok := t.cache.get(word)
	if !ok {
		ids = t.encode(strings.ToValidUTF8(word, "\uFFFD"))
		t.cache.put(word, ids)
	}
	return slices.Clone(ids)
}

func (t *Tokenizer) encode(word string) []int32 {
	return t.rawTokens.encode(nil, word, func(ids []int32, raw string) []int32 {
		return t.normalizedTokens.encode(ids, t.normalize(raw), t.appendPieces)
	})
}

func (t *Tokenizer) appendPieces(ids []int32, normalized string) []int32 {
	for _, fragment := range t.split(normalized) {
		ids = t.model.appendPieces(ids, fragment)
	}
	return ids
}

// Start returns the id that opens a sequence: [CLS] or <s>.
func (t *Tokenizer) Start() int32 { return t.start }

// End returns the id that closes a sequence: [SEP] or </s>.
func (t *Tokenizer) End() int32 { return t.end }

// Unknown returns the id of text that the vocabulary can't spell.
func (t *Tokenizer) Unknown() int32 { return t.unknown }

// Mask returns the id that stands for a hidden piece, if the vocabulary has one.
func (t *Tokenizer) Mask() (id int32, found bool) {
	token, found := t.definition.roles[maskRole]
	return int32(t.definition.ids[token]), found
}

// Size returns the highest id plus one.
func (t *Tokenizer) Size() int { return t.size }

// Fits reports whether a table of that many rows has one for each piece that text can give. Special pieces
// may lie past it: transformers adds one to CamemBERT's tokenizer whenever it saves that.
func (t *Tokenizer) Fits(rows int) bool {
	special := map[int]bool{}
	for _, token := range t.definition.added {
		if token.Special && token.ID >= rows {
			special[token.ID] = true
		}
	}
	return rows+len(special) >= t.size && int(max(t.start, t.end, t.unknown)) < rows
}

// Fingerprint returns a hex hash of everything that decides the ids. It is the
// same after saving Files and loading them again.
func (t *Tokenizer) Fingerprint() string { return t.fingerprint() }

// Files returns, by name, the files to put in a saved model folder. Load and
// transformers' AutoTokenizer both read this tokenizer back from them.
func (t *Tokenizer) Files() map[string][]byte { return t.definition.files() }
