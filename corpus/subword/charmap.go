package subword

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/sugarme/tokenizer/spm"
)

const (
	trieUnitBytes = 4
	trieBlock     = 256 // units; a node's children all lie in one block
	// Hugging Face looks a grapheme up whole only below this many bytes.
	longGrapheme = 6
)

var errDamagedCharmap = errors.New("the normalizer's precompiled_charsmap is damaged")

// charmap is SentencePiece's compiled table of replacements. The library reads
// its trie; its NormalizeString is not used, as it stops at the first replacement.
type charmap struct {
	trie         *spm.DoubleArray
	replacements string // each ends in a zero byte
}

func charmapNormalizer(encoded string) (normalizer, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) < trieUnitBytes {
		return nil, errDamagedCharmap
	}
	// The library checks no bounds, so a damaged table must not reach it.
	trieBytes := int64(binary.LittleEndian.Uint32(data))
	if trieBytes == 0 || trieBytes%(trieBlock*trieUnitBytes) != 0 || trieBytes > int64(len(data)-trieUnitBytes) {
		return nil, errDamagedCharmap
	}
	replacements, units := spm.Parse(data)
	for i, unit := range units {
		isNode := i == 0 || unit.Label() <= 0xFF
		if isNode && uint(i)^unit.Offset() >= uint(len(units)) {
			return nil, errDamagedCharmap
		}
	}
	if err := checkReplacements(string(replacements)); err != nil {
		return nil, err
	}
	return charmap{spm.NewDoubleArrayFrom(units), string(replacements)}.normalize, nil
}

func (c charmap) normalize(text string) string {
	var out strings.Builder
	for clusters := graphemes.FromString(text); clusters.Next(); {
		grapheme := clusters.Value()
		if len(grapheme) < longGrapheme {
			if replacement, ok := c.lookup(grapheme); ok {
				out.WriteString(replacement)
				continue
			}
		}
		for _, r := range grapheme {
			if replacement, ok := c.lookup(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// lookup returns the replacement of text's shortest prefix that has one.
func (c charmap) lookup(text string) (string, bool) {
	offsets := c.trie.CommonPrefixSearch([]byte(text))
	if len(offsets) == 0 || offsets[0] > len(c.replacements) {
		return "", false
	}
	replacement, _, _ := strings.Cut(c.replacements[offsets[0]:], "\x00")
	return replacement, utf8.ValidString(replacement) // A damaged offset may point into a character.
}
