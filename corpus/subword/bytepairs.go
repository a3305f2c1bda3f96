package subword

import (
	"cmp"
	"container/heap"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/sugarme/tokenizer/model/bpe"
)

// bytePairs is RoBERTa's model: from single letters, join the pair of lowest rank until none is left.
//
// The merge table is sugarme/tokenizer's. Its merging can't serve, because it
// takes equal pairs in any order and so cuts "0000" or "aaa" in the wrong place.
type bytePairs struct {
	ids      map[string]int
	merges   bpe.Merges
	fallback bytePieces
	unknown  int    // none if the model names no unknown token
	suffix   string // of a fragment's last letter

	fuseUnknown, wholeFirst bool
}

func newBytePairs(m modelSpec, ordinary map[string]int) (segmenter, error) {
	if m.Dropout != 0 || m.Prefix != "" || len(m.Suffix) > longestReplacement {
		return nil, unsupported("a BPE model with dropout, a piece prefix or an overlong suffix")
	}
	merges, err := bpe.CreateMerges(m.vocabulary, m.merges)
	if err != nil {
		return nil, fmt.Errorf("the merges don't fit the vocabulary: %s", strings.TrimSpace(err.Error()))
	}
	isOrdinary := make(map[int]bool, len(ordinary))
	for _, id := range ordinary {
		isOrdinary[id] = true
	}
	maps.DeleteFunc(*merges, func(_ bpe.Pair, merged bpe.PairVal) bool { return !isOrdinary[merged.NewId] })

	unknown, ok := m.vocabulary[m.UnknownToken]
	if !ok {
		unknown = none
	}
	return bytePairs{ordinary, *merges, newBytePieces(m), unknown, m.Suffix, m.FuseUnknown, m.IgnoreMerges}, nil
}

const none = -1

// symbol is a link in the chain of a fragment's pieces. Once joined to its left neighbour, its id is none.
type symbol struct{ id, previous, next int }

func (b bytePairs) appendPieces(ids []int32, fragment string) []int32 {
	if b.wholeFirst {
		if id, ok := b.ids[fragment]; ok {
			return append(ids, int32(id))
		}
	}
	letters := b.letters(fragment)
	symbols := make([]symbol, len(letters))
	for i, id := range letters {
		symbols[i] = symbol{int(id), i - 1, i + 1}
	}
	b.mergeAll(symbols)
	for _, s := range symbols {
		if s.id != none {
			ids = append(ids, int32(s.id))
		}
	}
	return ids
}

// letters returns the pieces that merging starts from.
func (b bytePairs) letters(fragment string) []int32 {
	var ids []int32
	for afterUnknown := false; fragment != ""; {
		_, length := utf8.DecodeRuneInString(fragment)
		letter := fragment[:length]
		fragment = fragment[length:]
		if fragment == "" {
			letter += b.suffix
		}
		id, known := b.ids[letter]
		if known {
			ids = append(ids, int32(id))
		} else {
			ids, known = b.fallback.spell(ids, letter)
		}
		// Hugging Face drops a letter that has no piece when the model names no unknown token.
		if !known && b.unknown != none && (!afterUnknown || !b.fuseUnknown) {
			ids = append(ids, int32(b.unknown))
		}
		afterUnknown = !known
	}
	return ids
}

func (b bytePairs) mergeAll(symbols []symbol) {
	var queue mergeQueue
	consider := func(left int) {
		if merged, ok := b.mergeAt(symbols, left); ok {
			heap.Push(&queue, candidate{merged.Rank, left})
		}
	}
	for left := range symbols {
		consider(left)
	}
	for len(queue) > 0 {
		best := heap.Pop(&queue).(candidate)
		merged, ok := b.mergeAt(symbols, best.left)
		if !ok || merged.Rank != best.rank { // An earlier merge took one of the two.
			continue
		}
		left := &symbols[best.left]
		right := &symbols[left.next]
		left.id, left.next, right.id = merged.NewId, right.next, none
		if left.next < len(symbols) {
			symbols[left.next].previous = best.left
		}
		consider(left.previous)
		consider(best.left)
	}
}

func (b bytePairs) mergeAt(symbols []symbol, left int) (bpe.PairVal, bool) {
	if left == none || symbols[left].next == len(symbols) {
		return bpe.PairVal{}, false
	}
	merged, ok := b.merges[bpe.Pair{C1: symbols[left].id, C2: symbols[symbols[left].next].id}]
	return merged, ok
}

type candidate struct{ rank, left int }

// mergeQueue is a heap of candidates: the lowest rank first, then the leftmost.
type mergeQueue []candidate

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *mergeQueue) Push(c any)   { *q = append(*q, c.(candidate)) }

func (q mergeQueue) Less(i, j int) bool {
	return cmp.Or(q[i].rank-q[j].rank, q[i].left-q[j].left) < 0
}

func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
