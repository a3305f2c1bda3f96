package report

import (
	"math"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// tree places words and arcs on a CSS grid. Unlike SVG, a grid fits words in any script and
// font without their being measured, and is mirrored for right-to-left text. Each word has two
// columns, so that a line of the grid runs through its middle.
type tree struct {
	Columns, Row int // the words' row
	Words        []treeWord
	Arcs         []arc
}

type treeWord struct {
	Word      exampleWord
	Direction direction
	Column    int
}

// arc is a box between lines of the grid, which count from 1.
type arc struct {
	Label                   string
	Start, End, Top, Bottom int
	// Shape is forward if the dependent is at End, backward if it is at Start, and stem for the
	// root's word or one whose head is not shown.
	Shape string
	// Gold arcs hang below the words, where the prediction is Wrong.
	Gold, Wrong bool

	level int // from 1, at the words
}

func newTree(e example, gold corpus.Sentence, predicted corpus.Prediction) *tree {
	t := &tree{}
	for _, p := range e.Phrases {
		first := len(t.Words)
		for i, word := range p.Words {
			if p.Direction != e.Direction {
				i = len(p.Words) - 1 - i
			}
			t.Words = append(t.Words, treeWord{word, p.Direction, 1 + 2*(first+i)})
		}
	}
	var above, below []arc
	for i, word := range t.Words {
		a := t.arcTo(i, predicted.Heads[i], predicted.Tags[i])
		a.Wrong = word.Word.Wrong
		if a.Wrong {
			missed := t.arcTo(i, gold.Heads[i], gold.Tags[i])
			missed.Gold = true
			below = append(below, missed)
		}
		above = append(above, a)
	}
	t.Columns, t.Row = 2*len(t.Words), stack(above)+1
	stack(below)
	for _, a := range above {
		a.Top, a.Bottom = t.Row-a.level, t.Row
		t.Arcs = append(t.Arcs, a)
	}
	for _, a := range below {
		a.Top, a.Bottom = t.Row+1, t.Row+1+a.level
		t.Arcs = append(t.Arcs, a)
	}
	// Arcs from one head share a stem, of which each part shows the lowest arc's colour.
	slices.SortStableFunc(t.Arcs, func(a, b arc) int { return b.level - a.level })
	return t
}

// arcTo takes the dependent's index, and the head as a corpus counts it.
func (t *tree) arcTo(dependent, head int, label string) arc {
	to := t.Words[dependent].Column + 1
	if head < 1 || head > len(t.Words) || head == dependent+1 {
		if head > len(t.Words) {
			label = clip(label, longestLabel-2) + " …"
		}
		return arc{Label: label, Start: to - 1, End: to + 1, Shape: "stem"}
	}
	from := t.Words[head-1].Column + 1
	if from < to {
		return arc{Label: label, Start: from, End: to, Shape: "forward"}
	}
	return arc{Label: label, Start: to, End: from, Shape: "backward"}
}

// stack lifts each arc above the shorter ones that it overlaps, and stems above all that
// they overlap. It returns the highest level.
func stack(arcs []arc) (highest int) {
	length := func(a arc) int {
		if a.Shape == "stem" {
			return math.MaxInt32
		}
		return a.End - a.Start
	}
	slices.SortStableFunc(arcs, func(a, b arc) int { return length(a) - length(b) })
	for i := range arcs {
		a := &arcs[i]
		a.level = 1
		for _, lower := range arcs[:i] {
			if lower.Start < a.End && a.Start < lower.End {
				a.level = max(a.level, lower.level+1)
			}
		}
		highest = max(highest, a.level)
	}
	return highest
}
