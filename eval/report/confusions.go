package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// mostConfused is the most labels in the matrix. The 17 universal tags fit.
	mostConfused = 17
	mostMistakes = 12
)

// confusions count words by their gold and predicted labels.
type confusions struct {
	// Labels name the rows and the columns. The last stands for all the Omitted ones, if there are any.
	Labels   []string
	Omitted  int
	Cells    [][]confusionCell // [gold][predicted]
	Mistakes []mistake
}

type confusionCell struct {
	Words int
	Shade float64
	Right bool
}

type confusion struct{ Gold, Predicted string }

type mistake struct {
	confusion
	Words int
	// Share is of the commonest mistake's words.
	Share float64
}

func (r Run) confusions() *confusions {
	pairs, counts := map[confusion]int{}, map[string]int{}
	for i, predicted := range r.shown() {
		for word, tag := range predicted.Tags {
			pair := confusion{r.class(r.HeldOut[i].Tags[word]), r.class(tag)}
			pairs[pair]++
			counts[pair.Gold]++
			counts[pair.Predicted] += 0 // a label that is only predicted has a column too
		}
	}
	labels, omitted := commonest(counts, mostConfused)
	c := &confusions{Labels: labels, Omitted: omitted}
	c.Mistakes = commonestMistakes(pairs, min(mostMistakes, len(labels)+2)) // about as tall as the matrix
	if omitted > 0 {
		c.Labels = append(slices.Clone(labels), count(omitted)+" more")
	}
	place := func(label string) int {
		if at := slices.Index(labels, label); at >= 0 {
			return at
		}
		return len(labels)
	}
	totals := make([]int, len(c.Labels))
	for range c.Labels {
		c.Cells = append(c.Cells, make([]confusionCell, len(c.Labels)))
	}
	for pair, words := range pairs {
		c.Cells[place(pair.Gold)][place(pair.Predicted)].Words += words
		totals[place(pair.Gold)] += words
	}
	for gold, row := range c.Cells {
		for predicted := range row {
			// The root keeps a mistake on a few words in a hundred visible.
			row[predicted].Shade = math.Sqrt(ratio(row[predicted].Words, totals[gold]))
			row[predicted].Right = gold == predicted && gold < len(labels)
		}
	}
	return c
}

func commonestMistakes(pairs map[confusion]int, limit int) (mistakes []mistake) {
	ranked := slices.SortedFunc(maps.Keys(pairs), func(a, b confusion) int {
		return cmp.Or(pairs[b]-pairs[a], cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted))
	})
	ranked = slices.DeleteFunc(ranked, func(pair confusion) bool { return pair.Gold == pair.Predicted })
	for _, pair := range ranked[:min(limit, len(ranked))] {
		mistakes = append(mistakes, mistake{pair, pairs[pair], ratio(pairs[pair], pairs[ranked[0]])})
	}
	return mistakes
}
