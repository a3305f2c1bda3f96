package lesson

import (
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

const (
	// The teachers read poolFactor sentences at the most for each that is wanted, a chunk at a time.
	poolFactor, chunk = 2, 1024
	// One in plainShare of the sentences that are taught holds nothing new, so that the student still meets such text.
	plainShare = 5
	// One in unseenShare, and no more than mostUnseen, is kept back to show how far the student has come.
	unseenShare, mostUnseen = 10, 128
)

// informative finds sentences that hold something to learn. Where entities are rare, most others would teach only O.
func (f Finder) informative(ctx context.Context, text recipe.Text, student network.Network) (Lesson, error) {
	var found, plain []int
	for part := range slices.Chunk(f.Data.Drawn(poolFactor*text.Count, f.Seed), chunk) {
		holds, err := f.holdsNews(ctx, text.Use, student, dataset.Pick(f.Data.Unlabeled, part))
		if err != nil {
			return Lesson{}, err
		}
		for i, index := range part {
			if holds[i] {
				found = append(found, index)
			} else {
				plain = append(plain, index)
			}
		}
		if len(found) >= text.Count {
			break
		}
	}
	found = found[:min(len(found), text.Count)]
	unseen := min(len(found)/unseenShare, mostUnseen)
	lesson := Lesson{Unseen: found[:unseen], Taught: slices.Concat(found[unseen:], plain[:min(len(plain), len(found)/(plainShare-1))])}
	if unseen == 0 { // none can be spared
		lesson.Unseen = found
	}
	return lesson, nil
}

// holdsNews tells for each sentence whether any teacher says something else than the student. One that is bare finds no entity.
func (f Finder) holdsNews(ctx context.Context, use recipe.Use, student network.Network, sentences []corpus.Sentence) (holds []bool, err error) {
	if use == recipe.Informative && f.Task != corpus.NER || f.Taggers != nil { // a start that knows the trees may know no tag
		return slices.Repeat([]bool{true}, len(sentences)), nil
	}
	own := make([]corpus.Prediction, len(sentences))
	for i, sentence := range sentences {
		own[i].Tags = slices.Repeat([]string{labels.Outside}, len(sentence.Words))
	}
	if use == recipe.Disputed {
		if own, err = f.ReadFast(ctx, student, sentences, "choosing sentences"); err != nil {
			return nil, err
		}
	}
	teachers, err := f.Alone(ctx, sentences)
	for i := 0; i < len(sentences) && err == nil; i++ {
		holds = append(holds, slices.ContainsFunc(teachers, func(said []corpus.Prediction) bool { return !agree(said[i], own[i]) }))
	}
	return holds, err
}

func agree(a, b corpus.Prediction) bool {
	return slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Heads, b.Heads)
}
