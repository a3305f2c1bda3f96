package subword

import (
	"encoding/base64"
	"fmt"
	"slices"
)

// A recipe is what a tokenizer class of transformers makes of a SentencePiece model.
type recipe struct {
	pieces                 []scoredPiece // by the model's ids, which need not be the file's
	specials               []string      // besides the file's
	normalizers, splitters []step
}

func fromSentencePiece(recipeOf func(sentencePieceModel, step) recipe) func([][]byte, step) (pipeline, error) {
	return func(contents [][]byte, options step) (pipeline, error) {
		m, err := parseSentencePiece(contents[0])
		if err != nil {
			return pipeline{}, fmt.Errorf("%w; %w", err, errDamaged)
		}
		if m.algorithm != unigramAlgorithm {
			// transformers would read it as Unigram, and give other pieces than the model was trained on.
			return pipeline{}, unsupported("a SentencePiece model other than Unigram")
		}
		r := recipeOf(m, options)
		r.specials = append(r.specials, m.specials...)
		return r.pipeline(tokenText(options[unknownRole]))
	}
}

func (r recipe) pipeline(unknown string) (pipeline, error) {
	unknownID := slices.IndexFunc(r.pieces, func(p scoredPiece) bool { return p.Text == unknown })
	if unknownID < 0 {
		return pipeline{}, fmt.Errorf("it lacks the piece %q; name its unknown piece as %s in %s", unknown, unknownRole, settingsFile)
	}
	vocabulary, ids := make([][2]any, len(r.pieces)), make(map[string]int, len(r.pieces))
	for id, piece := range r.pieces {
		vocabulary[id], ids[piece.Text] = [2]any{piece.Text, piece.Score}, id
	}
	var added []addedToken
	for _, text := range r.specials {
		if id, ok := ids[text]; ok {
			added = append(added, addedToken{ID: id, Content: text, Special: true})
		}
	}
	return pipeline{
		Added:        added,
		Normalizer:   sequence("normalizers", r.normalizers),
		PreTokenizer: sequence("pretokenizers", r.splitters),
		Decoder:      metaspaceStep(),
		Model:        encodeJSON(step{"type": "Unigram", "unk_id": unknownID, "vocab": vocabulary, "byte_fallback": false}),
	}, nil
}

// fairseqReserved counts the pieces that open a file from fairseq: <unk>, <s> and </s>.
const fairseqReserved = 3

// xlmRobertaRecipe follows fairseq, whose four special tokens move every piece up by one.
func xlmRobertaRecipe(m sentencePieceModel, options step) recipe {
	token := func(role string) scoredPiece { return scoredPiece{Text: tokenText(options[role])} }
	opening := []scoredPiece{token(startRole), token(padRole), token(endRole), token(unknownRole)}
	return recipe{
		pieces:      slices.Concat(opening, m.pieces[fairseqReserved:], []scoredPiece{token(maskRole)}),
		normalizers: m.charmapSteps(),
		splitters:   wordMarkingSteps(),
	}
}

// camembertRecipe puts fairseq's four tokens before all of the file's pieces, and uses the file's <s> and </s>.
func camembertRecipe(m sentencePieceModel, options step) recipe {
	token := func(role string) scoredPiece { return scoredPiece{Text: tokenText(options[role])} }
	opening := []scoredPiece{{"<s>NOTUSED", 0}, token(padRole), {"</s>NOTUSED", 0}, token(unknownRole), {"<unk>NOTUSED", -100}}
	return recipe{
		pieces:      slices.Concat(opening, m.pieces[1:], []scoredPiece{token(maskRole)}),
		specials:    []string{opening[0].Text, opening[2].Text, opening[4].Text},
		normalizers: m.charmapSteps(),
		splitters:   wordMarkingSteps(),
	}
}

func debertaRecipe(m sentencePieceModel, options step) recipe {
	r := recipe{pieces: m.pieces}
	if options.flag("do_lower_case", false) {
		r.normalizers = append(r.normalizers, step{"type": "Lowercase"})
	}
	stripRight := step{"type": "Strip", "strip_left": false, "strip_right": true}
	if charmap := m.charmapSteps(); charmap != nil {
		r.normalizers = append(r.normalizers, charmap[0], stripRight, replaceStep("Regex", runOfSpaces, " "))
	} else {
		r.normalizers = append(r.normalizers, replaceStep("Regex", runOfWhiteSpace, " "), step{"type": "NFC"}, stripRight)
	}
	if options.flag("split_by_punct", false) {
		r.splitters = append(r.splitters, step{"type": "Punctuation", "behavior": "Isolated"})
	}
	r.splitters = append(r.splitters, metaspaceStep())
	return r
}

func albertRecipe(m sentencePieceModel, options step) recipe {
	normalizers := []step{replaceStep("String", "``", `"`), replaceStep("String", "''", `"`)}
	if !options.flag("keep_accents", false) {
		normalizers = append(normalizers, step{"type": "NFKD"}, step{"type": "StripAccents"})
	}
	if options.flag("do_lower_case", true) {
		normalizers = append(normalizers, step{"type": "Lowercase"})
	}
	return recipe{pieces: m.pieces, normalizers: append(normalizers, m.charmapSteps()...), splitters: wordMarkingSteps()}
}

// charmapSteps is empty for a model that leaves text as it is.
func (m sentencePieceModel) charmapSteps() []step {
	if len(m.charmap) == 0 {
		return nil
	}
	return []step{{"type": "Precompiled", "precompiled_charsmap": base64.StdEncoding.EncodeToString(m.charmap)}}
}

func replaceStep(patternKind, pattern, content string) step {
	return step{"type": "Replace", "pattern": step{patternKind: pattern}, "content": content}
}

func metaspaceStep() step {
	return step{"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true}
}

func wordMarkingSteps() []step { return []step{{"type": "WhitespaceSplit"}, metaspaceStep()} }
