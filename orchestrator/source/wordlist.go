package source

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// WordList is a file with a word or phrase on each line, all of one entity type or part of speech.
type WordList struct {
	Type string
	File corpus.File
}

// The places of a word in a match. A list has no say on a word that has none.
const (
	opens = iota
	continues
	places
	unmatched = -1
)

// wordList is a source that speaks only where it matches.
type wordList struct {
	inMemory
	// entries are spelt without spaces, so that they match however the text is split.
	entries map[string]bool
	longest int // bytes
	// says is the distribution over the target's labels for each place.
	says [places][]float32
}

// Open reads the list, and learns from the labelled sentences what its matches turn out to be.
func (list WordList) Open(ctx context.Context, h host.Host, job corpus.Task, labels []string, data dataset.Sentences) (Source, error) {
	name, own := list.Type+"="+list.File.Path, [places]string{list.Type, list.Type}
	if job == corpus.NER {
		own = [places]string{"B-" + list.Type, "I-" + list.Type}
	}
	if !slices.Contains(labels, own[opens]) {
		return nil, fmt.Errorf("--word-list %s: the labels %s have no %s; correct its name, or add it to --labels", name, strings.Join(labels, " "), list.Type)
	}
	lines, err := corpus.ReadList(ctx, list.File)
	if err != nil {
		return nil, err
	}
	l := &wordList{entries: map[string]bool{}}
	for _, line := range lines {
		entry := spell(line)
		l.entries[entry], l.longest = true, max(l.longest, len(entry))
	}
	l.about = About{Name: name, Head: task.Tagger, Labels: labels, Listed: list.Type, Fingerprint: folder.Digest(list.Type, l.entries)}
	l.about.Source = aggregation.Source{Hidden: places + 1, Mapping: labels, IOB2: true, Reliability: &aggregation.Reliability{}}
	right := l.fit(own, labels, data.Labeled)

	matched := 0
	for _, sentence := range data.Unlabeled {
		matched += len(slices.DeleteFunc(l.match(sentence.Words), func(place int) bool { return place == unmatched }))
	}
	h.Say("word list %s: its %d entries match %d unlabelled words, and %d labelled ones, of which %d are %s", name, len(l.entries), matched, right.words, right.right, list.Type)
	return l, nil
}

// fit takes each place's gold labels as they come, drawn toward the list's own.
func (l *wordList) fit(own [places]string, labels []string, labeled []corpus.Sentence) (right tally) {
	for place := range l.says {
		l.says[place] = slices.Repeat([]float32{assumedWords * (1 - assumedRight) / float32(len(labels)-1)}, len(labels))
		l.says[place][slices.Index(labels, own[place])] = assumedWords * assumedRight
	}
	for _, sentence := range labeled {
		for word, place := range l.match(sentence.Words) {
			if gold := slices.Index(labels, sentence.Tags[word]); place != unmatched && gold >= 0 {
				l.says[place][gold]++
				right.add(slices.Contains(own[:], labels[gold]))
			}
		}
	}
	for place, counts := range l.says {
		l.says[place] = spread(counts, unmatched, unmatched, nil, 0)
	}
	return right
}

var plainApostrophes = strings.NewReplacer("’", "'", "ʼ", "'")

func spell(text string) string {
	return plainApostrophes.Replace(norm.NFC.String(strings.Join(strings.FieldsFunc(text, unicode.IsSpace), "")))
}

// match takes the longest entry at each word. One in small letters matches in any case, and one with capitals as it is.
func (l *wordList) match(words []string) []int {
	found := slices.Repeat([]int{unmatched}, len(words))
	for first := 0; first < len(words); {
		phrase, end := "", first
		for next := first; next < len(words) && len(phrase) < l.longest; next++ {
			phrase += spell(words[next])
			if l.entries[phrase] || l.entries[strings.ToLower(phrase)] {
				end = next + 1
			}
		}
		for word := first; word < end; word++ {
			found[word] = min(word-first, continues)
		}
		first = max(end, first+1)
	}
	return found
}

// Label gives a word its place as its key for attention, and last a mark that the list has a say.
func (l *wordList) Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	soft, width := make([]aggregation.SoftLabels, len(sentences)), l.about.Hidden
	length := keyLength * float32(math.Sqrt(float64(width)))
	silent := make([]float32, len(l.about.Labels))
	silent[0] = 1
	for i, words := range sentences {
		keys := make([]float32, (1+len(words))*width)
		for word, place := range l.match(words) {
			said := silent
			if place != unmatched {
				said, keys[(1+word)*width+place], keys[(2+word)*width-1], keys[width-1] = l.says[place], length, length, length
			}
			soft[i].Probabilities = append(soft[i].Probabilities, said...)
		}
		soft[i].States = graphs.Halve(keys)
	}
	return soft, ctx.Err()
}
