package aggregation

import (
	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/graphs"
)

// SoftLabels is what one source makes of one sentence.
type SoftLabels struct {
	// Probabilities is [words, the source's own labels], or for a parser [words, 1 + words]: the root, then each word, as the head.
	Probabilities []float32
	// States is [1 + words, hidden]: the sentence's state, then each word's.
	States []float16.Float16
	// Roles, for a parser, is [1 + words, task.RolesWidth]: the root's, then each word's.
	Roles []float16.Float16
}

// Source is what the aggregated view needs to know about a source model.
type Source struct {
	Hidden  int            `json:"hidden_size"`
	Mapping labels.Mapping `json:"label_mapping"`
	// IOB2 is set if the source is known to open every entity with B-. Its labels can't
	// tell: a model trained on IOB1 may list B- tags and hardly use them.
	IOB2 bool `json:"iob2"`
	// Reliability is set for a file of predictions. Such a source has no say on a word whose state ends in zero.
	Reliability *Reliability `json:"reliability,omitempty"`
	// Unsure are entity labels that it gives, but where it says O, leaves to the sources that know them.
	Unsure []string `json:"-"`
	// Biaffine holds a parser's weights for relations.
	Biaffine graphs.Tensors `json:"-"`
}

// Reliability is how far a system's labels hold, by its own labels.
type Reliability struct {
	// Labels is how often each is right, and Heads how often the head of a word with that relation is.
	Labels []float32 `json:"labels"`
	Heads  []float32 `json:"heads,omitempty"`
	// Prior is in proportion to how often each is the right one.
	Prior []float32 `json:"prior"`
}
