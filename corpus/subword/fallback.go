package subword

import "fmt"

// bytePieces holds the ids of the pieces <0x00> to <0xFF>, with which a model that has
// byte_fallback spells what it has no other piece for. It is empty for any other model.
type bytePieces map[byte]int

func newBytePieces(m modelSpec) bytePieces {
	pieces := bytePieces{}
	if !m.ByteFallback {
		return pieces
	}
	for b := range 256 {
		if id, ok := m.vocabulary[fmt.Sprintf("<0x%02X>", b)]; ok {
			pieces[byte(b)] = id
		}
	}
	return pieces
}

// spell appends a piece for each byte of text, or none if any is missing.
func (p bytePieces) spell(ids []int32, text string) ([]int32, bool) {
	for i := range len(text) {
		id, ok := p[text[i]]
		if !ok {
			return ids[:len(ids)-i], false
		}
		ids = append(ids, int32(id))
	}
	return ids, true
}
