package subword

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter cuts normalized text into the fragments that no piece may cross.
// Neither the text nor any fragment is empty.
type splitter func(string) []string

func newSplitter(steps []step) (splitter, error) {
	stages := make([]splitter, len(steps))
	for i, s := range steps {
		var err error
		stages[i], err = splitterOf(s)
		if err != nil {
			return nil, err
		}
	}
	return inTurn(stages...), nil
}

// inTurn has each stage cut the fragments of the one before.
func inTurn(stages ...splitter) splitter {
	return func(text string) []string {
		fragments := []string{text}
		for _, stage := range stages {
			var finer []string
			for _, fragment := range fragments {
				finer = append(finer, stage(fragment)...)
			}
			fragments = finer
		}
		return fragments
	}
}

func splitterOf(s step) (splitter, error) {
	switch s.kind() {
	case "BertPreTokenizer":
		return inTurn(strings.Fields, isolating(isPunctuation)), nil
	case "WhitespaceSplit":
		return strings.Fields, nil
	case "Whitespace":
		return inTurn(strings.Fields, byRuns(isWordCharacter)), nil
	case "Punctuation":
		if behavior := s.text("behavior"); behavior != "" && behavior != "Isolated" {
			return nil, unsupported("the pre-tokenizer Punctuation with the behavior %q", behavior)
		}
		return isolating(isPunctuation), nil
	case "Digits":
		if s.flag("individual_digits", false) {
			return isolating(unicode.IsNumber), nil
		}
		return byRuns(unicode.IsNumber), nil
	case "Metaspace":
		return metaspaceSplitter(s)
	case "ByteLevel":
		if !s.flag("use_regex", true) {
			return nil, unsupported("the pre-tokenizer ByteLevel without use_regex")
		}
		return splitBytes, nil
	}
	return nil, unsupported("the pre-tokenizer %q", s.kind())
}

// isolating makes a fragment of each character of a class, and of each stretch between them.
func isolating(inClass func(rune) bool) splitter {
	return cutting(func(left, right rune) bool { return inClass(left) || inClass(right) })
}

// byRuns cuts wherever the text enters or leaves a class.
func byRuns(inClass func(rune) bool) splitter {
	return cutting(func(left, right rune) bool { return inClass(left) != inClass(right) })
}

func cutting(isBoundary func(left, right rune) bool) splitter {
	return func(text string) []string {
		var fragments []string
		start, left := 0, rune(0)
		for at, right := range text {
			if at > 0 && isBoundary(left, right) {
				fragments, start = append(fragments, text[start:at]), at
			}
			left = right
		}
		return append(fragments, text[start:])
	}
}

// metaspaceSplitter opens every fragment with SentencePiece's mark for a space.
func metaspaceSplitter(s step) (splitter, error) {
	mark := s.text("replacement")
	if utf8.RuneCountInString(mark) != 1 {
		return nil, unsupported("a Metaspace pre-tokenizer whose mark is not one character")
	}
	splits := s.flag("split", true)
	return func(text string) []string {
		text = strings.TrimPrefix(strings.ReplaceAll(text, " ", mark), mark)
		if !splits {
			return []string{mark + text}
		}
		fragments := strings.Split(text, mark)
		for i, fragment := range fragments {
			fragments[i] = mark + fragment
		}
		return fragments
	}, nil
}

const spaceClass = `\t-\r\x{85}\p{Z}`

// byteLevelFragment is GPT-2's pattern but for its lookahead, which Go's regexp lacks.
var byteLevelFragment = regexp.MustCompile(
	`^(?:'(?:[stmd]|re|ve|ll)| ?\pL+| ?\pN+| ?[^\pL\pN` + spaceClass + `]+|[` + spaceClass + `]+)`)

// splitBytes splits as RoBERTa does, after the space that precedes a word in running text.
func splitBytes(text string) []string {
	text = " " + strings.TrimPrefix(text, " ")
	var fragments []string
	for text != "" {
		end := byteLevelFragment.FindStringIndex(text)[1]
		// The lookahead: a run of spaces leaves its last one to what follows.
		if last, size := utf8.DecodeLastRuneInString(text[:end]); unicode.IsSpace(last) && size < end && end < len(text) {
			end -= size
		}
		fragments, text = append(fragments, spellBytes(text[:end])), text[end:]
	}
	return fragments
}

// byteLetters stand for bytes in a byte-level vocabulary: a visible Latin-1
// character for itself, and the others in order from U+0100.
var byteLetters = func() (letters [256]rune) {
	spare := rune(len(letters))
	for b := range letters {
		if r := rune(b); r != ' ' && unicode.IsPrint(r) {
			letters[b] = r
		} else {
			letters[b] = spare
			spare++
		}
	}
	return letters
}()

func spellBytes(text string) string {
	var spelled strings.Builder
	for i := range len(text) {
		spelled.WriteRune(byteLetters[text[i]])
	}
	return spelled.String()
}
