package subword

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far SentencePiece scores an unknown character below the rarest piece.
const unknownPenalty = 10

// unigram is XLM-R's model: the pieces whose scores have the highest sum.
//
// The search in sugarme/tokenizer v0.3.0 can't serve. It never finds a piece of
// over 20 bytes, which is seven letters of Hindi, and scans the whole vocabulary per word.
type unigram struct {
	ids          map[string]int
	pieces       []scoredPiece
	longest      int // bytes
	unknown      int32
	unknownScore float64
	fallback     bytePieces
}

func newUnigram(m modelSpec, ids map[string]int, unknown int) unigram {
	lowest := slices.MinFunc(m.scored, func(a, b scoredPiece) int { return cmp.Compare(a.Score, b.Score) }).Score
	return unigram{ids, m.scored, longestPiece(ids), int32(unknown), lowest - unknownPenalty, newBytePieces(m)}
}

// bestPath is the best way found to spell a prefix, told by its last piece.
type bestPath struct {
	score  float64
	id     int32
	length int // of the last piece in bytes; 0 until a way is found
}

// offer keeps the earlier of two equal paths, as Hugging Face does.
func (b *bestPath) offer(path bestPath) {
	if b.length == 0 || path.score > b.score {
		*b = path
	}
}

func (u unigram) appendPieces(ids []int32, fragment string) []int32 {
	best := u.search(fragment)
	first := len(ids)
	for end := len(fragment); end > 0; {
		id, start := best[end].id, end-best[end].length
		for id == u.unknown && start > 0 && best[start].id == id { // A run of unknown characters is one piece.
			start -= best[start].length
		}
		spelled, before := false, len(ids)
		if id == u.unknown {
			ids, spelled = u.fallback.spell(ids, fragment[start:end])
			slices.Reverse(ids[before:])
		}
		if !spelled {
			ids = append(ids, id)
		}
		end = start
	}
	slices.Reverse(ids[first:])
	return ids
}

// search returns the best path to each byte offset that ends a character (Viterbi).
func (u unigram) search(fragment string) []bestPath {
	best := make([]bestPath, len(fragment)+1)
	for start := range fragment {
		rest, score := fragment[start:], best[start].score
		_, firstLength := utf8.DecodeRuneInString(rest)
		for length := firstLength; length <= min(max(u.longest, firstLength), len(rest)); length++ {
			if length < len(rest) && !utf8.RuneStart(rest[length]) {
				continue
			}
			if id, ok := u.ids[rest[:length]]; ok {
				best[start+length].offer(bestPath{score + u.pieces[id].Score, int32(id), length})
			} else if length == firstLength {
				best[start+length].offer(bestPath{score + u.unknownScore, u.unknown, length})
			}
		}
	}
	return best
}
