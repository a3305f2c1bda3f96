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
		if stages[i], err = splitterOf(s); err != nil {
			return nil, err
		}
	}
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
	}, nil
}

func splitterOf(s step) (splitter, error) {
	switch s.kind() {
	case "BertPreTokenizer":
		return splitAtPunctuation, nil
	case "WhitespaceSplit":
		return strings.Fields, nil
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

func splitAtPunctuation(text string) []string {
	var fragments []string
	for field := range strings.FieldsSeq(text) {
		for field != "" {
			end := strings.IndexFunc(field, isPunctuation)
			switch {
			case end < 0:
				end = len(field)
			case end == 0:
				_, end = utf8.DecodeRuneInString(field)
			}
			fragments, field = append(fragments, field[:end]), field[end:]
		}
	}
	return fragments
}

// metaspaceSplitter opens every fragment with SentencePiece's mark for a space.
func metaspaceSplitter(s step) (splitter, error) {
	mark, scheme := s.text("replacement"), s.text("prepend_scheme")
	alwaysMarks := scheme == "always" || scheme == "" && s.flag("add_prefix_space", true)
	if mark == "" || !alwaysMarks || !s.flag("split", true) {
		return nil, unsupported("a Metaspace pre-tokenizer that does not mark and split every word")
	}
	return func(text string) []string {
		fragments := strings.Split(strings.TrimPrefix(strings.ReplaceAll(text, " ", mark), mark), mark)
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
