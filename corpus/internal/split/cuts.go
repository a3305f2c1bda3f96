package split

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// A cut names the words of a token, with tabs between them. The stem stands for the longest, which may be any.
// So a model can choose among a few cuts, as it does among tags.
const (
	stem, cutGap = "_", "\t"
	// Uncut leaves a token one word.
	Uncut = stem
)

// cutOf returns tagging.Open for words that don't simply spell their token.
func cutOf(token tagging.Token) string {
	if strings.Join(token.Words, "") != token.Text || len(token.Words) > 1 && slices.Contains(token.Words, stem) {
		return tagging.Open
	}
	parts, longest := make([]string, len(token.Words)), 0
	for i, word := range token.Words {
		parts[i] = strings.ToLower(word)
		if utf8.RuneCountInString(word) >= utf8.RuneCountInString(token.Words[longest]) {
			longest = i
		}
	}
	parts[longest] = stem
	return strings.Join(parts, cutGap)
}

// wordsBy returns nil if the cut does not fit the token.
func wordsBy(cut, token string) (words []string) {
	before, after, hasStem := strings.Cut(cutGap+cut+cutGap, cutGap+stem+cutGap)
	stemBytes := len(token) - (len(before) + len(after) - strings.Count(cut, cutGap))
	if !hasStem || stemBytes < 1 {
		return nil
	}
	start := 0
	for part := range strings.SplitSeq(cut, cutGap) {
		end := start + len(part)
		if part == stem {
			end = start + stemBytes
		}
		if end <= start || end > len(token) || part != stem && !strings.EqualFold(token[start:end], part) {
			return nil
		}
		words, start = append(words, token[start:end]), end
	}
	if !endAtSeams(words, token) {
		return nil
	}
	return words
}

func endAtSeams(words []string, token string) bool {
	ended, end := 1, len(words[0])
	for at := range seams(token) {
		if ended == len(words) || at > end {
			break
		}
		if at == end {
			ended, end = ended+1, end+len(words[ended])
		}
	}
	return ended == len(words)
}

// Fits reports whether a cut can be that of a token.
func Fits(cut, token string) bool { return cut == Uncut || wordsBy(cut, token) != nil }

// LearnCuts returns those that labelled sentences show, sorted. A model stores them, so none quotes a name or a rare word.
func LearnCuts(labeled []tagging.Sentence) []string {
	words, cuts := newVocabulary(labeled, nil), map[string]bool{Uncut: true}
	isPrivate := func(part string) bool { return part != stem && !words.isCommon(part) }
	for _, sentence := range labeled {
		for _, cut := range AsTokens(sentence).Tags {
			if cut != tagging.Open && !slices.ContainsFunc(strings.Split(cut, cutGap), isPrivate) {
				cuts[cut] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(cuts))
}

// AsTokens returns a sentence with its tokens as words, and their cuts as tags.
func AsTokens(sentence tagging.Sentence) (tokens tagging.Sentence) {
	var fused []tagging.Fused
	if sentence.Wording != nil {
		fused = sentence.Wording.Fused
	}
	for _, token := range tagging.Tokens(sentence.Words, fused) {
		tokens.Words, tokens.Tags = append(tokens.Words, token.Text), append(tokens.Tags, cutOf(token))
	}
	return tokens
}

// Cut returns the cut that the rules give a token.
func (s Splitter) Cut(token string) string {
	if words := s.Expand(token); words != nil {
		return cutOf(tagging.Token{Text: token, Words: words})
	}
	return Uncut
}

// Recut is Expand with a model's cut. The rules keep the tokens that they list, and those that no cut can express.
func (s Splitter) Recut(token, cut string) []string {
	switch words := wordsBy(cut, token); {
	case words == nil || s.isListed(token) || s.Cut(token) == tagging.Open:
		return s.Expand(token)
	case cut == Uncut:
		return nil
	default:
		return words
	}
}
