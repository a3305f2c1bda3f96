package subword

import (
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Window is a stretch of a sentence that an encoder reads at once.
type Window struct {
	// Pieces begins with the start token and ends with the end token.
	Pieces []int32
	// Firsts holds the position in Pieces of each word that takes its state from this window.
	Firsts []int32
}

// Sentence is a sentence as one model reads it. Its windows hold each word once, in order.
type Sentence []Window

// mostWordPieces keeps one huge word, such as an encoded image, from filling windows of its own.
// The state of a word is that of its first piece, so the rest are only context.
const mostWordPieces = 100

// Encode composes words (NFC), as models met them in training, and then splits them.
func (t *Tokenizer) Encode(words []string, positions int) Sentence {
	composed := make([]string, len(words))
	for i, word := range words {
		composed[i] = norm.NFC.String(word)
	}
	return t.EncodeVerbatim(composed, positions)
}

// EncodeVerbatim splits words into pieces, and those into windows of at most the given length.
// A word that gives no pieces is read as the unknown token, so that it still has a state,
// and a word of over 100 pieces as its first 100.
func (t *Tokenizer) EncodeVerbatim(words []string, positions int) Sentence {
	var pieces []int32
	firsts := make([]int, len(words))
	for i, word := range words {
		firsts[i] = len(pieces)
		own := t.Pieces(word)
		if len(own) == 0 {
			own = []int32{t.Unknown()}
		}
		pieces = append(pieces, own[:min(len(own), mostWordPieces)]...)
	}
	return windows(pieces, firsts, positions, t.Start(), t.End())
}

// UnknownShare returns the share of words in which the model meets its unknown token.
func (t *Tokenizer) UnknownShare(sentences [][]string) float64 {
	unknown, total := 0, 0
	for _, words := range sentences {
		total += len(words)
		for _, word := range words {
			if slices.Contains(t.Pieces(norm.NFC.String(word)), t.Unknown()) {
				unknown++
			}
		}
	}
	return float64(unknown) / float64(max(total, 1))
}

// windows overlap, so that every word has an eighth of a window of context on either
// side, or as much as the sentence has.
func windows(pieces []int32, firsts []int, positions int, start, end int32) Sentence {
	room := max(positions-2, 1)
	context := room / 8
	var sentence Sentence
	for len(firsts) > 0 {
		from := max(min(firsts[0]-context, len(pieces)-room), 0)
		to := min(from+room, len(pieces))
		window := Window{Pieces: slices.Concat([]int32{start}, pieces[from:to], []int32{end})}
		for len(firsts) > 0 && (to == len(pieces) || firsts[0] < to-context) {
			window.Firsts = append(window.Firsts, int32(1+firsts[0]-from))
			firsts = firsts[1:]
		}
		sentence = append(sentence, window)
	}
	return sentence
}

// Pieces counts the pieces that the encoder reads, start and end tokens included.
func (s Sentence) Pieces() int {
	total := 0
	for _, window := range s {
		total += len(window.Pieces)
	}
	return total
}
