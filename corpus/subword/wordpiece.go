package subword

import (
	"cmp"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// BERT's own settings, for a folder that has only vocab.txt.
const (
	bertPrefix      = "##"
	bertLongestWord = 100 // characters; a longer fragment is unknown
)

// wordPiece is BERT's model: the longest piece that fits, again and again.
type wordPiece struct {
	model   wordpiece.WordPiece
	unknown int32
}

func newWordPiece(m modelSpec, vocabulary model.Vocab, unknown int) wordPiece {
	// The library wants the unknown token in the vocabulary. No text spells it under this name.
	const unknownName = "\xff"
	vocabulary[unknownName] = unknown
	return wordPiece{
		model: wordpiece.NewWordPieceBuilder().
			Vocab(&vocabulary).
			UnkToken(unknownName).
			ContinuingSubwordPrefix(m.Prefix).
			MaxInputCharsPerWord(cmp.Or(m.LongestWord, bertLongestWord)).
			Build(),
		unknown: int32(unknown),
	}
}

func (w wordPiece) appendPieces(ids []int32, fragment string) []int32 {
	tokens, err := w.model.Tokenize(fragment)
	if err != nil { // It fails only on a fragment that it can't spell.
		return append(ids, w.unknown)
	}
	for _, token := range tokens {
		ids = append(ids, int32(token.Id))
	}
	return ids
}
