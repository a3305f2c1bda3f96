package split

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// written is a labelled sentence as it stood in raw text.
type written struct {
	text      string
	tokens    []tagging.Token
	starts    []int // of the tokens in the text
	isGuessed bool  // the file doesn't say where the spaces were
}

// writtenAs guesses the text of a sentence that has none, or whose text has nothing but the words with spaces between them.
func writtenAs(sentence tagging.Sentence, rules Splitter) written {
	var wording tagging.Wording
	if sentence.Wording != nil {
		wording = *sentence.Wording
	}
	w := written{text: wording.Text, tokens: tagging.Tokens(sentence.Words, wording.Fused)}
	w.starts = startsIn(w.text, w.tokens)
	if w.starts == nil || w.text == strings.Join(sentence.Words, " ") {
		guessed, starts := guessText(w.tokens, rules)
		w.text, w.starts, w.isGuessed = guessed, starts, guessed != w.text
	}
	return w
}

func (w written) end(token int) int { return w.starts[token] + len(w.tokens[token].Text) }

// hasPhrase reports whether one of the words has a space between letters.
func (w written) hasPhrase() bool {
	return slices.ContainsFunc(w.tokens, func(token tagging.Token) bool {
		return strings.Contains(token.Text, " ") && countLetters(token.Text) > 0
	})
}

// startsIn returns nil unless the tokens spell the text.
func startsIn(text string, tokens []tagging.Token) (starts []int) {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) }
	rest := text
	for _, token := range tokens {
		if !strings.HasPrefix(rest, token.Text) {
			rest = strings.TrimLeftFunc(rest, isGap)
		}
		if !strings.HasPrefix(rest, token.Text) {
			return nil
		}
		starts, rest = append(starts, len(text)-len(rest)), rest[len(token.Text):]
	}
	if strings.TrimFunc(rest, isGap) != "" {
		return nil
	}
	return starts
}

// guessText puts punctuation and clitics where writers mostly do.
func guessText(tokens []tagging.Token, rules Splitter) (_ string, starts []int) {
	var text strings.Builder
	leansRight, isQuoted := true, false
	for _, token := range tokens {
		word, first := token.Text, firstRune(token.Text)
		left, right := rules.suffixes[fold(word)] && !rules.isListed(word), rules.prefixes[fold(word)]
		switch {
		case IsUnspaced(word):
			left, right = true, true
		case bare(word) != "":
		case word == `"` || word == "'":
			left, right, isQuoted = isQuoted, !isQuoted, !isQuoted
		case unicode.In(first, unicode.Ps, unicode.Pi) || word == "¿" || word == "¡":
			right = true
		case word == "/" || word == "-" && rules.splitsHyphens:
			left, right = true, true
		default:
			left = unicode.In(first, unicode.Pe, unicode.Pf, unicode.Terminal_Punctuation) || word == "…" || word == "%"
		}
		if !left && !leansRight {
			text.WriteString(" ")
		}
		starts, leansRight = append(starts, text.Len()), right
		text.WriteString(word)
	}
	return text.String(), starts
}
