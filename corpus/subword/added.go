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
	byContent map[string]addedToken
	lengths   [256][]int // of the tokens that open with each byte, ascending
}

func (a *addedTokens) add(token addedToken) {
	if token.Content == "" || len(token.Content) > longestSought {
		return
	}
	if a.byContent == nil {
		a.byContent = make(map[string]addedToken)
	}
	a.byContent[token.Content] = token
	lengths := &a.lengths[token.Content[0]]
	if at, found := slices.BinarySearch(*lengths, len(token.Content)); !found {
		*lengths = slices.Insert(*lengths, at, len(token.Content))
	}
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
	for _, length := range slices.Backward(a.lengths[text[0]]) {
		if token, ok := a.byContent[text[:min(length, len(text))]]; ok {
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
