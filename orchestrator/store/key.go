package store

import (
	"crypto/sha256"
	"encoding/binary"

	"golang.org/x/text/unicode/norm"
)

// Key stands for the words of a sentence. Its bits are as good as random.
type Key [16]byte

// KeyOf returns the key of a sentence, composed as models see it. Labels that were stored
// for decomposed text before models saw it so are under keys that nothing asks for.
func KeyOf(words []string) Key {
	var spelled []byte
	for _, word := range words {
		word = norm.NFC.String(word)
		spelled = append(binary.AppendUvarint(spelled, uint64(len(word))), word...)
	}
	digest := sha256.Sum256(spelled)
	return Key(digest[:len(Key{})])
}
