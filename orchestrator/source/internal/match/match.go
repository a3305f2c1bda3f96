// Package match finds a sentence in another system's output, which may split sentences and words in other places.
// Only characters count: spaces don't, and accents are composed.
package match

import (
	"slices"
	"sort"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// anchorBytes of text are taken to be no accident. A shorter sentence must be a whole one of the file's.
const anchorBytes = 24

// mostEdits bounds the cells of the table that aligns two texts which differ, as expanded contractions make them.
const mostEdits = 1 << 22

// Index holds a file's words, which it numbers from 0 through all its sentences.
type Index struct {
	text      string
	starts    []int // of each word in text, and then the text's length
	firsts    []int // the first word of each sentence, and then the number of words
	sentences map[string]int
	anchors   map[string]int // the first word that each stretch of anchorBytes begins at
}

// NewIndex takes the words of each sentence.
func NewIndex(sentences [][]string) *Index {
	x := &Index{sentences: map[string]int{}, anchors: map[string]int{}}
	x.text, x.starts = join(slices.Concat(sentences...))
	x.firsts = []int{0}
	for sentence, words := range sentences {
		x.firsts = append(x.firsts, x.firsts[sentence]+len(words))
	}
	for sentence := len(sentences) - 1; sentence >= 0; sentence-- {
		x.sentences[x.text[x.startOf(sentence):x.startOf(sentence+1)]] = sentence
	}
	for word, start := range slices.Backward(x.starts) {
		if start+anchorBytes <= len(x.text) {
			x.anchors[x.text[start:start+anchorBytes]] = word
		}
	}
	return x
}

func join(words []string) (text string, starts []int) {
	var joined strings.Builder
	for _, word := range corpus.Composed(words) {
		starts = append(starts, joined.Len())
		for part := range strings.FieldsSeq(word) {
			joined.WriteString(part)
		}
	}
	return joined.String(), append(starts, joined.Len())
}

func (x *Index) startOf(sentence int) int { return x.starts[x.firsts[sentence]] }

// holder returns the stretch that a place lies in, given where each begins.
func holder(starts []int, place int) int {
	return sort.SearchInts(starts, place+1) - 1
}

// Overlap says how many bytes of a word are those of one of the file's.
type Overlap struct{ Word, Bytes int }

// Find returns, for each word, the file's words that share characters with it, in order. It is nil if the file lacks the sentence.
func (x *Index) Find(words []string) [][]Overlap {
	text, starts := join(words)
	places := x.place(text, starts)
	if places == nil {
		return nil
	}
	found := make([][]Overlap, len(words))
	for word := range words {
		for _, place := range places[starts[word]:starts[word+1]] {
			if place < 0 {
				continue
			}
			theirs, last := holder(x.starts, place), len(found[word])-1
			if last < 0 || found[word][last].Word != theirs {
				found[word], last = append(found[word], Overlap{Word: theirs}), last+1
			}
			found[word][last].Bytes++
		}
	}
	return found
}

// place returns where each byte of a text is in the file's, or -1.
func (x *Index) place(text string, starts []int) []int {
	if sentence, whole := x.sentences[text]; whole {
		return stretch(x.startOf(sentence), len(text))
	}
	var near []int // sentences that have some of the text
	for _, start := range starts {
		if start+anchorBytes > len(text) {
			break
		}
		word, found := x.anchors[text[start:start+anchorBytes]]
		if !found {
			continue
		}
		if at := x.starts[word] - start; at >= 0 && strings.HasPrefix(x.text[at:], text) {
			return stretch(at, len(text))
		}
		near = append(near, holder(x.firsts, word))
	}
	for _, sentence := range slices.Compact(near) {
		if places := align(text, x.text[x.startOf(sentence):x.startOf(sentence+1)], x.startOf(sentence)); places != nil {
			return places
		}
	}
	return nil
}

func stretch(from, length int) []int {
	places := make([]int, length)
	for i := range places {
		places[i] = from + i
	}
	return places
}

// align places the longest common subsequence of two texts, if that is nine tenths of each. theirs begins at offset.
func align(ours, theirs string, offset int) []int {
	needed, width := 9*max(len(ours), len(theirs))/10, len(theirs)+1
	if min(len(ours), len(theirs)) < needed || len(ours)*len(theirs) > mostEdits {
		return nil
	}
	common := make([]int32, (len(ours)+1)*width) // of each pair of endings
	for i := len(ours) - 1; i >= 0; i-- {
		for j := len(theirs) - 1; j >= 0; j-- {
			common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			if ours[i] == theirs[j] {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			}
		}
	}
	if int(common[0]) < needed {
		return nil
	}
	places := slices.Repeat([]int{-1}, len(ours))
	for i, j := 0, 0; i < len(ours) && j < len(theirs); {
		switch {
		case ours[i] == theirs[j]:
			places[i] = offset + j
			i, j = i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			i++
		default:
			j++
		}
	}
	return places
}
