package serve

import (
	"context"
	"slices"
	"sync"

	"github.com/polyview/polyview/corpus"
)

// longSentenceBytes is several hundred words. A sentence can't be cut short, so a longer one would stall a batch.
const longSentenceBytes = 4 << 10

// queue shares a model among requests. Each hands in one portion of its sentences at a time,
// so a large one takes turns with the others. Portions that wait together make one batch.
type queue struct {
	read           reading
	batchBytes     int
	ordinary, long chan *portion // each with a worker of its own
	workers        sync.WaitGroup
}

// reading is a model's way to tag words, or to cut tokens.
type reading func(ctx context.Context, sentences [][]string) ([]corpus.Prediction, error)

type portion struct {
	sentences [][]string
	bytes     int

	done        chan struct{}
	predictions []corpus.Prediction
	err         error
}

func startQueue(ctx context.Context, read reading, batchBytes int) *queue {
	q := &queue{read: read, batchBytes: batchBytes, ordinary: make(chan *portion), long: make(chan *portion)}
	q.workers.Go(func() { q.work(ctx, q.ordinary) })
	q.workers.Go(func() { q.work(ctx, q.long) })
	return q
}

// close must follow the last call of tag.
func (q *queue) close() {
	close(q.ordinary)
	close(q.long)
	q.workers.Wait()
}

// tag gives up its remaining sentences when ctx ends.
func (q *queue) tag(ctx context.Context, sentences [][]string) (predictions []corpus.Prediction, err error) {
	for len(predictions) < len(sentences) {
		next, lane := q.firstPortion(sentences[len(predictions):]), q.ordinary
		if len(next.sentences) == 1 && next.bytes > longSentenceBytes {
			lane = q.long
		}
		select {
		case lane <- next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		<-next.done
		if next.err != nil {
			return nil, next.err
		}
		predictions = append(predictions, next.predictions...)
	}
	return predictions, nil
}

func (q *queue) firstPortion(sentences [][]string) *portion {
	p := &portion{done: make(chan struct{})}
	for _, words := range sentences {
		bytes := len(words)
		for _, word := range words {
			bytes += len(word)
		}
		if p.bytes > 0 && p.bytes+bytes > q.batchBytes {
			break
		}
		p.sentences, p.bytes = append(p.sentences, words), p.bytes+bytes
	}
	return p
}

func (q *queue) work(ctx context.Context, lane <-chan *portion) {
	for first := range lane {
		batch := q.gather(first, lane)
		var sentences [][]string
		for _, p := range batch {
			sentences = append(sentences, p.sentences...)
		}
		predictions, err := q.read(ctx, sentences)
		for _, p := range batch {
			if err == nil {
				p.predictions, predictions = slices.Clip(predictions[:len(p.sentences)]), predictions[len(p.sentences):]
			} else { // The error may be another client's, and quote its text.
				p.predictions, p.err = q.read(ctx, p.sentences)
			}
			close(p.done)
		}
	}
}

// gather adds the portions that are waiting already. It never waits for more.
func (q *queue) gather(first *portion, lane <-chan *portion) []*portion {
	batch := []*portion{first}
	for bytes := first.bytes; bytes < q.batchBytes; {
		select {
		case next := <-lane:
			batch, bytes = append(batch, next), bytes+next.bytes
		default:
			return batch
		}
	}
	return batch
}
