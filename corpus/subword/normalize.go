package subword

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A normalizer rewrites text before it is split. These replace the ones in
// sugarme/tokenizer, which keep accents and repeat text after a removed character.
type normalizer func(string) string

func newNormalizer(steps []step) (normalizer, error) {
	stages := make([]normalizer, len(steps))
	for i, s := range steps {
		var err error
		if stages[i], err = normalizerOf(s); err != nil {
			return nil, err
		}
	}
	return chain(stages), nil
}

func chain(stages []normalizer) normalizer {
	return func(text string) string {
		for _, stage := range stages {
			text = stage(text)
		}
		return text
	}
}

func normalizerOf(s step) (normalizer, error) {
	switch s.kind() {
	case "BertNormalizer":
		return bertNormalizer(s), nil
	case "Precompiled":
		return charmapNormalizer(s.text("precompiled_charsmap"))
	case "NFC":
		return norm.NFC.String, nil
	case "NFD":
		return norm.NFD.String, nil
	case "NFKC":
		return norm.NFKC.String, nil
	case "NFKD":
		return norm.NFKD.String, nil
	case "Lowercase":
		return lowercase, nil
	case "StripAccents":
		return without(unicode.IsMark), nil
	case "Strip":
		return stripNormalizer(s), nil
	case "Replace":
		return replaceNormalizer(s)
	}
	return nil, unsupported("the normalizer %q", s.kind())
}

func bertNormalizer(s step) normalizer {
	var stages []normalizer
	if s.flag("clean_text", true) {
		stages = append(stages, cleanText)
	}
	if s.flag("handle_chinese_chars", true) {
		stages = append(stages, spaceIdeographs)
	}
	lower := s.flag("lowercase", true)
	if s.flag("strip_accents", lower) {
		stages = append(stages, norm.NFD.String, without(isAccent))
	}
	if lower {
		stages = append(stages, lowercase)
	}
	return chain(stages)
}

func cleanText(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == unicode.ReplacementChar || isControl(r):
			return -1
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text)
}

func spaceIdeographs(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		if unicode.Is(ideographs, r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

// lowercase maps each character alone, so a final Σ gives σ. Only İ becomes two.
func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307"))
}

func without(unwanted func(rune) bool) normalizer {
	keep := func(r rune) rune {
		if unwanted(r) {
			return -1
		}
		return r
	}
	return func(text string) string { return strings.Map(keep, text) }
}

func stripNormalizer(s step) normalizer {
	left, right := s.flag("strip_left", true), s.flag("strip_right", true)
	return func(text string) string {
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}

var runOfSpaces = regexp.MustCompile(" {2,}")

// replaceNormalizer takes only the regular expression that SentencePiece models
// use, because others (\s, \w) mean something else in Go's dialect.
func replaceNormalizer(s step) (normalizer, error) {
	pattern, content := asStep(s["pattern"]), s.text("content")
	if literal := pattern.text("String"); literal != "" {
		return func(text string) string { return strings.ReplaceAll(text, literal, content) }, nil
	}
	if pattern.text("Regex") == runOfSpaces.String() {
		return func(text string) string { return runOfSpaces.ReplaceAllLiteralString(text, content) }, nil
	}
	return nil, unsupported("the normalizer Replace with the pattern %q", pattern.text("Regex"))
}
