package start

import "github.com/polyview/polyview/graphs/checkpoint"

// Reading is how a tokenizer copes with a text.
type Reading struct {
	PiecesPerWord, Unknown float64
	vocabulary             int
}

// Read tries a model's tokenizer on some sentences.
func Read(model *checkpoint.Checkpoint, sentences [][]string) Reading {
	const specialPieces = 2 // of each window
	pieces, words := 0, 0
	for _, sentence := range sentences {
		windows := model.Encode(sentence)
		pieces, words = pieces+windows.Pieces()-specialPieces*len(windows), words+len(sentence)
	}
	return Reading{float64(pieces) / float64(words), model.Tokenizer.UnknownShare(sentences), model.Tokenizer.Size()}
}

// IsSurelyFluent needs no other tokenizer to compare with. This one knows the script, and either most words or many languages.
func (r Reading) IsSurelyFluent() bool {
	const multilingualVocabulary = 100_000
	return r.Unknown <= 0.05 && (r.PiecesPerWord <= 1.3 || r.vocabulary >= multilingualVocabulary)
}

// IsAsFluentAs tells a model that knows the language from one that only spells it out: an English
// tokenizer needs half as many pieces again as a multilingual one for Spanish or Swahili.
func (r Reading) IsAsFluentAs(other Reading) bool {
	return r.Unknown <= other.Unknown+0.05 && r.PiecesPerWord <= 1.2*other.PiecesPerWord
}
