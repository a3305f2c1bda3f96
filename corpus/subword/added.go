package subword

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// addedToken is a string that is one piece wherever it occurs, unless it is special.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

// addedTokens finds added tokens in text: the leftmost first, and of those the longest.
type addedTokens struct {
	byFirstByte map[byte][]addedToken // longest first
}

func (a *addedTokens) add(token addedToken) {
	if token.Content == "" {
		return
	}
	if a.byFirstByte == nil {
		a.byFirstByte = make(map[byte][]addedToken)
	}
	tokens := a.byFirstByte[token.Content[0]]
	at, _ := slices.BinarySearchFunc(tokens, len(token.Content), func(t addedToken, length int) int {
		return length - len(t.Content)
	})
	a.byFirstByte[token.Content[0]] = slices.Insert(tokens, at, token)
}

// encode appends the ids of the added tokens in text, and leaves the stretches between them to rest.
func (a *addedTokens) encode(ids []int32, text string, rest func([]int32, string) []int32) []int32 {
	done := 0
	for at := 0; at < len(text); {
		token, ok := a.longestPrefix(text[at:])
		if !ok {
			at++
			continue
		}
		start, end := at, at+len(token.Content)
		at = end
		if token.SingleWord && touchesWord(text[:start], text[end:]) {
			continue
		}
		if token.StripLeft {
			start = len(strings.TrimRightFunc(text[:start], unicode.IsSpace))
		}
		if token.StripRight {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if done < start {
			ids = rest(ids, text[done:start])
		}
		ids, done = append(ids, int32(token.ID)), end
	}
	if done < len(text) {
		ids = rest(ids, text[done:])
	}
	return ids
}

func (a *addedTokens) longestPrefix(text string) (addedToken, bool) {
	for _, token := range a.byFirstByte[text[0]] {
		if strings.HasPrefix(text, token.Content) {
			return token, true
		}
	}
	return addedToken{}, false
}

func touchesWord(before, after string) bool {
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	return isWordCharacter(left) || isWordCharacter(right)
}
