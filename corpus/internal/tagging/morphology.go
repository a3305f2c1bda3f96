package tagging

// Morphology is what a treebank says of a word besides its place in the tree.
type Morphology struct{ Lemma, UPOS, XPOS, Features string }

// The names of those columns in CoNLL-U.
const LemmaColumn, UPOSColumn, XPOSColumn, FeaturesColumn = "LEMMA", "UPOS", "XPOS", "FEATS"

// MorphologyColumns are in the order of CoNLL-U.
var MorphologyColumns = []string{LemmaColumn, UPOSColumn, XPOSColumn, FeaturesColumn}

// Cell returns the place of one column's value.
func (m *Morphology) Cell(column string) *string {
	switch column {
	case LemmaColumn:
		return &m.Lemma
	case UPOSColumn:
		return &m.UPOS
	case XPOSColumn:
		return &m.XPOS
	default:
		return &m.Features
	}
}

// Column returns each word's value, or nil if the prediction lacks that column.
func (p Prediction) Column(column string) (values []string) {
	for i := range p.Morphology {
		value := *p.Morphology[i].Cell(column)
		if value == "" {
			return nil
		}
		values = append(values, value)
	}
	return values
}
