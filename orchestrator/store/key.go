package store

import (
	"crypto/sha256"
	"encoding/binary"
)

// Key stands for the words of a sentence. Its bits are as good as random.
type Key [16]byte

// KeyOf returns the key of a sentence.
func KeyOf(words []string) Key {
	var spelled []byte
	for _, word := range words {
		spelled = append(binary.AppendUvarint(spelled, uint64(len(word))), word...)
	}
	digest := sha256.Sum256(spelled)
	return Key(digest[:len(Key{})])
}
