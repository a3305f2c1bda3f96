package dataset

import (
	"bytes"
	"container/heap"
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/store"
)

// readUnlabeled returns all the unlabelled sentences, or a sample if there are too many, and the rules that split them.
// It holds no more than that, and one part of a file.
func (r Reader) readUnlabeled(ctx context.Context, labeled []corpus.Sentence) (_ []corpus.Record, _ *corpus.Splitting, problems error) {
	text, problems := r.open(ctx, labeled)
	defer func() { problems = errors.Join(problems, text.close()) }()
	var raw []corpus.File
	total := 0
	for _, stream := range text.streams {
		Describe(r.Host, "unlabelled", stream.File(), stream.Sentences(), stream.WordCount(), stream.Format())
		if stream.IsRawText() {
			raw = append(raw, stream.File())
		}
		total += stream.Sentences()
	}
	if len(raw) > 0 && len(labeled) > 0 {
		check, err := text.learner.Check(labeled)
		if err != nil {
			return nil, nil, errors.Join(problems, err)
		}
		r.Host.Say("  %v", check)
		for _, file := range raw {
			problems = errors.Join(problems, check.Err(file))
		}
	}
	if problems != nil {
		return nil, nil, problems
	}
	records, err := r.draw(ctx, text.streams, total)
	return records, text.rules, err
}

func (r Reader) draw(ctx context.Context, streams []*corpus.Stream, total int) (records []corpus.Record, err error) {
	sample := lottery{size: r.MaxUnlabeled, seed: strconv.FormatUint(r.Seed, 10), held: map[store.Key]bool{}}
	sampled := r.MaxUnlabeled > 0 && total > r.MaxUnlabeled
	for _, stream := range streams {
		for part, err := range stream.Parts() {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			for i, sentence := range part.Sentences {
				if stream.IsRawText() { // whose words need not spell it, as de and o don't spell do
					r.digest(strings.Fields(part.Record(i).Text))
				} else {
					r.digest(sentence.Words)
				}
				if sampled {
					sample.offer(sentence.Words, func() corpus.Record { return part.Record(i) })
				} else {
					records = append(records, part.Record(i))
				}
			}
		}
	}
	if sampled {
		records = sample.records()
		r.Host.Say("using a sample of %d of the %d unlabelled sentences; --max-unlabeled 0 uses all", len(records), total)
	}
	return records, nil
}

// lottery keeps the different sentences whose seeded hashes are lowest, in a heap with the highest on top.
type lottery struct {
	size    int
	seed    string
	tickets []ticket
	held    map[store.Key]bool
}

type ticket struct {
	key    store.Key
	record corpus.Record
}

func (t ticket) compare(other ticket) int { return bytes.Compare(t.key[:], other.key[:]) }

// offer calls record only for a sentence that it keeps.
func (l *lottery) offer(words []string, record func() corpus.Record) {
	drawn := ticket{key: store.KeyOf(append(slices.Clip(words), l.seed))}
	if len(l.tickets) == l.size && drawn.compare(l.tickets[0]) > 0 || l.held[drawn.key] {
		return
	}
	drawn.record, l.held[drawn.key] = record(), true
	heap.Push(l, drawn)
	if len(l.tickets) > l.size {
		delete(l.held, heap.Pop(l).(ticket).key)
	}
}

func (l *lottery) records() (records []corpus.Record) {
	for _, drawn := range slices.SortedFunc(slices.Values(l.tickets), ticket.compare) {
		records = append(records, drawn.record)
	}
	return records
}

func (l *lottery) Len() int           { return len(l.tickets) }
func (l *lottery) Less(a, b int) bool { return l.tickets[a].compare(l.tickets[b]) > 0 }
func (l *lottery) Swap(a, b int)      { l.tickets[a], l.tickets[b] = l.tickets[b], l.tickets[a] }
func (l *lottery) Push(drawn any)     { l.tickets = append(l.tickets, drawn.(ticket)) }

func (l *lottery) Pop() any {
	last := l.tickets[len(l.tickets)-1]
	l.tickets = l.tickets[:len(l.tickets)-1]
	return last
}

// CloneWords frees the part of a file that the words point into.
func CloneWords(words []string) []string {
	cloned := make([]string, len(words))
	for i, word := range words {
		cloned[i] = strings.Clone(word)
	}
	return cloned
}

// Text gives the words of each sentence, the same every time that it is read.
type Text = iter.Seq2[[]string, error]

// Streamed returns the text of a file.
func Streamed(input *corpus.Stream) Text {
	return func(yield func([]string, error) bool) {
		for part, err := range input.Parts() {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, sentence := range part.Sentences {
				if !yield(sentence.Words, nil) {
					return
				}
			}
		}
	}
}

// InMemory returns the text of some sentences.
func InMemory(sentences [][]string) Text {
	return func(yield func([]string, error) bool) {
		for _, words := range sentences {
			if !yield(words, nil) {
				return
			}
		}
	}
}
