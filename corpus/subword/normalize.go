package subword

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/unicode/norm"
)

// A normalizer rewrites text before it is split. These replace the ones in
// sugarme/tokenizer, which keep accents and repeat text after a removed character.
type normalizer func(string) string

func newNormalizer(steps []step) (normalizer, error) {
	stages := make([]normalizer, len(steps))
	for i, s := range steps {
		var err error
		stages[i], err = normalizerOf(s)
		if err != nil {
			return nil, err
		}
	}
	return chain(stages), nil
}

func chain(stages []normalizer) normalizer {
	return func(text string) string {
		limit := mostGrowth*len(text) + longestReplacement
		for _, stage := range stages {
			text = clip(stage(text), limit)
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
		return normalForm(norm.NFC), nil
	case "NFD":
		return normalForm(norm.NFD), nil
	case "NFKC":
		return normalForm(norm.NFKC), nil
	case "NFKD":
		return normalForm(norm.NFKD), nil
	case "Lowercase":
		return lowercase, nil
	case "StripAccents":
		return without(isMark), nil
	case "Strip":
		return stripNormalizer(s), nil
	case "Nmt":
		return cleanForTranslation, nil
	case "Prepend":
		return prependNormalizer(s.text("prepend")), nil
	case "Replace":
		return replaceNormalizer(s)
	}
	return nil, unsupported("the normalizer %q", s.kind())
}

// normalForm leaves alone the characters that Hugging Face's tables don't have.
func normalForm(form norm.Form) normalizer {
	split := byRuns(isInUnicode9)
	return func(text string) string {
		runs := split(text)
		for i, run := range runs {
			if first, _ := utf8.DecodeRuneInString(run); isInUnicode9(first) {
				runs[i] = form.String(run)
			}
		}
		return strings.Join(runs, "")
	}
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
		stages = append(stages, normalForm(norm.NFD), without(isAccent))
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

// cleanForTranslation is SentencePiece's nmt rule: it drops control characters, and makes some invisible ones spaces.
func cleanForTranslation(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029▁\ufeff\ufffd", r):
			return ' '
		case 0 < r && r < ' ' || r == 0x7F || r == 0x8F || r == 0x9F:
			return -1
		}
		return r
	}, text)
}

func prependNormalizer(prefix string) normalizer {
	return func(text string) string {
		if text == "" {
			return ""
		}
		return prefix + text
	}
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
	return runes.Remove(runes.Predicate(unwanted)).String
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

const runOfSpaces, runOfWhiteSpace = ` {2,}`, `\s{2,}|[\n\r\t]`

// knownPatterns translates the regular expressions that SentencePiece models use.
// Others are refused, because \s, \w and more mean something else in Go's dialect.
var knownPatterns = map[string]*regexp.Regexp{
	runOfSpaces:     regexp.MustCompile(runOfSpaces),
	runOfWhiteSpace: regexp.MustCompile(`[` + spaceClass + `]{2,}|[\n\r\t]`),
	`\s+`:           regexp.MustCompile(`[` + spaceClass + `]+`),
}

func replaceNormalizer(s step) (normalizer, error) {
	pattern, content := asStep(s["pattern"]), s.text("content")
	if literal := pattern.text("String"); literal != "" {
		return func(text string) string { return strings.ReplaceAll(text, literal, content) }, nil
	}
	if known, ok := knownPatterns[pattern.text("Regex")]; ok {
		return func(text string) string { return known.ReplaceAllLiteralString(text, content) }, nil
	}
	return nil, unsupported("the normalizer Replace with the pattern %q", pattern.text("Regex"))
}
