package eval

import (
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Mistake is a gold item that was not found, with the predicted ones on its words, or an entity where there is none.
type Mistake struct {
	// Sentence is an index into the test's.
	Sentence        int
	Kind            string
	Gold, Predicted []Item
}

// Mistakes lists them all, in the order of the words.
func (t Test) Mistakes(predictions []corpus.Prediction) (all []Mistake) {
	for i, prediction := range predictions {
		var found []Mistake
		gold, predicted := t.Items(t.Gold[i], prediction)
		for _, wanted := range gold {
			if given := overlapping(predicted, wanted); !slices.Contains(given, wanted) {
				found = append(found, Mistake{i, t.kindOf(wanted, given), []Item{wanted}, given})
			}
		}
		for _, given := range predicted {
			if len(overlapping(gold, given)) == 0 {
				found = append(found, Mistake{i, "spurious", nil, []Item{given}})
			}
		}
		slices.SortFunc(found, func(a, b Mistake) int { return a.Place().Start - b.Place().Start })
		all = append(all, found...)
	}
	return all
}

// Place returns the gold item, or else the spurious one.
func (m Mistake) Place() Item { return slices.Concat(m.Gold, m.Predicted)[0] }

func (t Test) kindOf(wanted Item, given []Item) string {
	switch {
	case len(given) == 0:
		return "missed"
	case given[0].Start != wanted.Start || given[0].End != wanted.End:
		return "wrong boundary"
	case t.Task == corpus.NER:
		return "wrong type"
	case t.Task == corpus.POS:
		return "wrong tag"
	case given[0].Head == wanted.Head:
		return "wrong relation"
	case given[0].Label == wanted.Label:
		return "wrong head"
	default:
		return "wrong head and relation"
	}
}
