package start

import (
	"slices"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// reading is how a tokenizer copes with a text.
type reading struct {
	piecesPerWord, unknown float64
	vocabulary             int
}

// read tries a model's tokenizer on as much of the text to train on as shows how well it reads it.
func read(model *checkpoint.Checkpoint, data dataset.Sentences) reading {
	const enough, specialPieces = 500, 2 // sentences, and pieces of each window
	sentences := dataset.Words(slices.Concat(data.Labeled, data.Unlabeled, data.Pooled()))
	sentences = sentences[:min(len(sentences), enough)]
	pieces, words := 0, 0
	for _, sentence := range sentences {
		windows := model.Encode(sentence)
		pieces, words = pieces+windows.Pieces()-specialPieces*len(windows), words+len(sentence)
	}
	return reading{float64(pieces) / float64(words), model.Tokenizer.UnknownShare(sentences), model.Tokenizer.Size()}
}

// isSurelyFluent needs no other tokenizer to compare with. This one knows the script, and either most words or many languages.
func (r reading) isSurelyFluent() bool {
	const multilingualVocabulary = 100_000
	return r.unknown <= 0.05 && (r.piecesPerWord <= 1.3 || r.vocabulary >= multilingualVocabulary)
}

// isAsFluentAs tells a model that knows the language from one that only spells it out: an English
// tokenizer needs half as many pieces again as a multilingual one for Spanish or Swahili.
func (r reading) isAsFluentAs(other reading) bool {
	return r.unknown <= other.unknown+0.05 && r.piecesPerWord <= 1.2*other.piecesPerWord
}
