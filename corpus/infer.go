package corpus

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)

func inferFormat(file File, start sample, needsTags bool) (string, error) {
	sample := start.lines
	switch {
	case len(sample) == 0:
		return FormatText, nil
	case share(sample, isCoNLLULine) >= 0.5:
		return FormatCoNLLU, nil
	case isJSON(sample):
		return FormatJSONL, nil
	case isSpreadsheet(file, start.head):
		return FormatCSV, nil
	}
	switch s := shapeOf(sample); {
	case file.Columns != "" || needsTags && s.tagged:
		return FormatColumns, nil
	case s.tabs && !s.tagged && share(sample, hasPhraseCell) > 0.5:
		return "", file.errorAt(start.firstLine(), "the columns hold whole sentences, not words; choose one with --format csv --columns NUMBER, or use --format text to read all of it")
	case s.tabs || isWordList(sample) || isSpaceSeparated(sample, s):
		return FormatColumns, nil
	}
	return FormatText, nil
}

func hasPhraseCell(l line) bool {
	return slices.ContainsFunc(l.cells(), func(c cell) bool { return strings.Count(c.text, " ") >= 2 })
}

func isJSON(sample []line) bool {
	first := strings.TrimSpace(sample[0].text)
	switch first {
	case "{", "[": // or the first word of a word list
		return len(sample) > 1 && (strings.Contains(sample[1].text, `":`) || jsonStart.MatchString(sample[1].text))
	}
	// One bad line, such as a Markdown fence, must not turn the others into raw text.
	if share(sample, func(l line) bool { return strings.HasPrefix(l.text, `{"`) }) >= 0.5 {
		return true
	}
	return jsonStart.MatchString(first) || first[0] == '[' && strings.Contains(first, `"`) && json.Valid([]byte(first))
}

// isWordList reports whether each line is one word. Words can hold spaces and
// sentences can lack them, but only a word list has lone punctuation on many lines.
func isWordList(sample []line) bool {
	const longWord = 30
	words := share(sample, func(l line) bool {
		text := strings.TrimSpace(l.text)
		length := utf8.RuneCountInString(text)
		return length == 1 || length <= longWord && !strings.ContainsAny(text, " \t。，、！？")
	})
	punctuation := share(sample, func(l line) bool {
		text := strings.TrimSpace(l.text)
		return utf8.RuneCountInString(text) == 1 && strings.ContainsFunc(text, unicode.IsPunct)
	})
	return words > 0.9 || words > 0.5 && punctuation > 0.03
}

// isSpaceSeparated reports whether the lines are too regular to be prose. It
// asks for much evidence, because prose read as columns would lose words.
func isSpaceSeparated(sample []line, s shape) bool {
	regular := share(sample, func(l line) bool { return len(l.cells()) == s.width })
	switch {
	case s.width == 1 || regular <= 0.6:
		return false
	case len(sample) == 1:
		return s.tagged && s.width == 2
	case s.tagged || s.indexed && s.width == 2 && regular > 0.9:
		return true
	}
	// Tags of an unknown set are capitals, or a few strings that come again and again.
	lastCells := make([]string, len(sample))
	for i, line := range sample {
		cells := line.cells()
		lastCells[i] = cells[len(cells)-1].text
	}
	capitals := share(lastCells, func(text string) bool {
		return otherPOSTag.MatchString(text) && text == strings.ToUpper(text) && !strings.HasSuffix(text, ".")
	})
	tagLike := share(lastCells, func(text string) bool {
		return otherPOSTag.MatchString(text) && !strings.HasSuffix(text, ".") || isKnownTag(strings.ToUpper(text))
	})
	distinct := len(slices.Compact(slices.Sorted(slices.Values(lastCells))))
	return capitals > 0.6 || tagLike > 0.6 && len(sample) >= enoughLines && 2*distinct <= len(sample)
}
