package split

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Corrections are what labelled sentences teach beyond the rules: the weights of four questions.
type Corrections struct {
	Sentences Weights `json:"sentences,omitempty"` // does a sentence end at this punctuation?
	Tokens    Weights `json:"tokens,omitempty"`    // does a token end here, where there is no space?
	Spaces    Weights `json:"spaces,omitempty"`    // is this space inside a word?
	Words     Weights `json:"words,omitempty"`     // does a word end here, inside a token?
}

// learnCorrections corrects the rules as they will be stored.
func learnCorrections(sentences []written, learnt *Splitting, words vocabulary) Corrections {
	rules := New(learnt.Shared())
	return Corrections{
		Sentences: pauseExamples(sentences, rules).train(words),
		Tokens:    jointExamples(sentences, rules, New(learnt)).train(words),
		Spaces:    spaceExamples(sentences, rules).train(words),
		Words:     seamExamples(sentences, rules).train(words),
	}
}

// pauseExamples lets each sentence be followed by the next in the list, as it might be in a paragraph.
func pauseExamples(sentences []written, rules Splitter) (all examples) {
	for i, sentence := range sentences {
		start := 0
		for at := range pauses(sentence.text+" "+head(sentences[(i+1)%len(sentences)].text, sight), true, &start) {
			if at.end > len(sentence.text)+len(" ") {
				break
			}
			if at.isSpaced {
				all.add(at.word(), at.end > len(sentence.text)).describePause(at, rules.endsByRule(at))
			}
		}
	}
	return all
}

// jointExamples takes none from the private words of a guessed text, which may be a mere list with nothing to set against them.
func jointExamples(sentences []written, rules, withPrivate Splitter) (all examples) {
	for _, sentence := range sentences {
		isEdge := make([]bool, len(sentence.text)+1)
		for i, start := range sentence.starts {
			isEdge[start], isEdge[sentence.end(i)] = true, true
		}
		c := chunker{Splitter: rules}
		if sentence.isGuessed {
			c.Splitter = withPrivate
		}
		for chunk, rest := nextChunk(sentence.text); chunk != ""; chunk, rest = nextChunk(rest) {
			if isPlainWord(chunk) || len(chunk) > mostLearntBytes {
				continue
			}
			next, _ := nextChunk(rest)
			_, byRule := c.ruledEnds(chunk, next)
			runs, start := runsIn(chunk), len(sentence.text)-len(rest)-len(chunk)
			for run, at := range joints(runs) {
				isSlip := sentence.isGuessed && sentence.text[start+at:] == "." && !isEdge[start+at] // the stop is the sentence's
				if byRule != nil && !isSlip {
					p := all.add("", isEdge[start+at])
					p.example.word = p.describeJoint(runs, run, next, byRule[at])
				}
			}
		}
	}
	return all
}

func spaceExamples(sentences []written, rules Splitter) (all examples) {
	hasSpace := func(token tagging.Token) bool { return strings.Contains(token.Text, " ") }
	if !slices.ContainsFunc(sentences, func(sentence written) bool { return slices.ContainsFunc(sentence.tokens, hasSpace) }) {
		return nil
	}
	for _, sentence := range sentences {
		last, end := "", 0
		for token := range rules.unspacedTokens(sentence.text) {
			at := end + strings.Index(sentence.text[end:], token)
			if mayJoin(last, sentence.text[end:at], token) {
				_, startsToken := slices.BinarySearch(sentence.starts, at)
				all.add(last+" "+token, !startsToken).describeSpace(last, token, rules.phrases)
			}
			last, end = token, at+len(token)
		}
	}
	return all
}

func seamExamples(sentences []written, rules Splitter) (all examples) {
	var tokens []tagging.Token
	for _, sentence := range sentences {
		tokens = append(tokens, sentence.tokens...)
	}
	if !slices.ContainsFunc(tokens, func(token tagging.Token) bool { return len(seamsOf(token)) > 1 }) {
		return nil
	}
	seen := map[string]int{}
	for _, token := range tokens {
		ends := seamsOf(token)
		if seen[token.Text]++; ends == nil || seen[token.Text] > leastUses || rules.contractions[fold(token.Text)] != nil {
			continue
		}
		for at, parts := range seams(token.Text) {
			all.add(token.Text, slices.Contains(ends, at)).describeSeam(parts[0], parts[1], unicode.IsUpper(firstRune(token.Text)))
		}
	}
	return all
}

// seamsOf returns where each word ends in its token, or nil unless the words spell it but for punctuation between them.
func seamsOf(token tagging.Token) (ends []int) {
	rest := token.Text
	for i, word := range token.Words {
		if i > 0 && !strings.HasPrefix(rest, word) && unicode.IsPunct(firstRune(rest)) {
			rest = rest[len(head(rest, 1)):]
		}
		if !strings.HasPrefix(rest, word) {
			return nil
		}
		rest = rest[len(word):]
		ends = append(ends, len(token.Text)-len(rest))
	}
	if rest != "" {
		return nil
	}
	return ends
}
