package corpus

import (
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	sampleLines = 1000
	sampleBytes = 1 << 18
	enoughLines = 10 // for a pattern in them to be more than chance

	saveAsColumns = "save a word and its tag on each line, a tab between them, with a blank line after each sentence and no header"
)

var (
	jsonStart  = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)
	columnName = regexp.MustCompile(`(?i)^(id|words?|tokens?|form|text|sent(ence)?s?([ _]?(id|#|no))?|((ner|pos)[ _]?)?(tags?|labels?)|ner|u?pos|entity)$`)
)

// sample returns the first lines that are neither blank nor possible comments.
func (d *document) sample() ([]line, error) {
	var plain, hashed []line
	size, hashedSize := 0, 0
	for line, err := range d.lines(sampleBytes) {
		if err != nil {
			return nil, err
		}
		line.text = strings.Clone(line.text) // so as not to keep the text around it
		switch text := strings.TrimSpace(line.text); {
		case text == "" || strings.HasPrefix(text, documentStart):
		case text[0] != '#':
			plain, size = append(plain, line), size+len(line.text)
		case len(hashed) < sampleLines && hashedSize < sampleBytes:
			hashed, hashedSize = append(hashed, line), hashedSize+len(line.text)
		}
		if len(plain) == sampleLines || size >= sampleBytes {
			break
		}
	}
	if len(plain) == 0 {
		return hashed, nil
	}
	return plain, nil
}

func share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(len(items))
}

func inferFormat(file File, sample []line, needsTags bool) (string, error) {
	first, s := sample[0], shapeOf(sample)
	switch {
	case share(sample, isCoNLLULine) >= 0.5:
		return FormatCoNLLU, nil
	case isJSON(sample):
		return "", file.errorAt(first.number, "this looks like JSON, which can't be read; %s, or give plain text", saveAsColumns)
	case isSpreadsheet(sample):
		return "", file.errorAt(first.number, "this looks like a spreadsheet's export, which can't be read; %s (if it is plain text, use --format text)", saveAsColumns)
	case file.Columns != "" || needsTags && s.tagged:
		return FormatColumns, nil
	case s.tabs && !s.tagged && share(sample, hasPhraseCell) > 0.5:
		return "", file.errorAt(first.number, "the columns hold whole sentences, not words; keep only the text, a sentence a line, or use --format text to read all of it")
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
	return jsonStart.MatchString(first) || first[0] == '[' && strings.Contains(first, `"`) && json.Valid([]byte(first))
}

// isSpreadsheet looks for a header row, quoted cells, or tags or row numbers between commas or semicolons.
func isSpreadsheet(sample []line) bool {
	if share(sample, func(l line) bool { return strings.Contains(l.text, "\"\t\"") }) > 0.5 {
		return true
	}
	for _, delimiter := range ",;\t" {
		records := make([][]string, len(sample))
		for i, line := range sample {
			reader := csv.NewReader(strings.NewReader(line.text))
			reader.Comma, reader.LazyQuotes = delimiter, true
			records[i], _ = reader.Read() // a line that doesn't parse is just no evidence
		}
		// A title may stand above the header.
		if slices.ContainsFunc(records[:min(3, len(records))], isHeader) {
			return true
		}
		if delimiter != '\t' && (share(records, isTaggedRecord) > 0.5 || len(records) > 2 && share(records, isNumberedRecord) > 0.8) {
			return true
		}
	}
	return false
}

func isHeader(fields []string) bool {
	names := 0
	for _, field := range fields {
		if isKnownTag(field) {
			return false
		}
		if columnName.MatchString(strings.TrimSpace(field)) {
			names++
		}
	}
	// "word POS" is a possessive in the Penn Treebank's tags.
	return names >= 2 && (len(fields) > 2 || fields[1] != "POS")
}

func isTaggedRecord(fields []string) bool {
	return len(fields) > 1 && slices.ContainsFunc(fields[1:], func(field string) bool { return isKnownTag(strings.ToUpper(strings.TrimSpace(field))) })
}

func isNumberedRecord(fields []string) bool {
	return len(fields) > 1 && isNumber(fields[0]) && !strings.HasPrefix(fields[1], " ")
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
