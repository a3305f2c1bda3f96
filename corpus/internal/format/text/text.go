// Package text reads plain text: raw, wrapped, or already split at spaces.
package text

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Only Raw is ever inferred.
var (
	Raw = format.Format{Name: "text", Recognize: recognize, Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.New(source.File.Splitting), source.Fragments), nil
	}}
	Sentences = format.Format{Name: "sentences", Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.New(source.File.Splitting.ByLine()), source.Fragments), nil
	}}
	Paragraphs = format.Format{Name: "paragraphs", Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.New(source.File.Splitting), unwrapped(source.Fragments)), nil
	}}
	Tokens = format.Format{Name: "tokens", Read: func(source format.Source) (format.Layout, error) {
		return layout(source, split.Splitter{AtSpacesOnly: true}, source.Fragments), nil
	}}
)

// markup matches labels set into running text: <PER>Ana</PER>, [Ana](PER), [PER Ana] and (NP (NNP Ana)).
var markup = regexp.MustCompile(`</[A-Z]+>|<START:\w+>|\]\([A-Z]{3,}\)|\[(PER|LOC|ORG|MISC)\w* [^\]]+\]|\([A-Z]+ \([A-Z]+`)

// recognize leaves a file that has tags in no known layout to the user, or the tags would be tagged.
func recognize(source format.Source) (format.Evidence, error) {
	example := table.TagAmong(source.Body)
	isMarked := func(line input.Line) bool { return markup.MatchString(line.Text) }
	if example == "" && tagging.Share(source.Body, isMarked) > 0.2 {
		example = markup.FindString(source.Body[slices.IndexFunc(source.Body, isMarked)].Text)
	}
	switch {
	case example != "":
		return format.None, source.File.ErrorAt(source.FirstLine(), "the file has tags, such as %.40q, but in no layout that is known; give a word and its tag on each line, or read it all as raw text with --format text", example)
	case source.NeedsTags:
		return format.None, untaggedError(source)
	case isWrapped(source.Body):
		return format.Possible, source.File.ErrorAt(source.FirstLine(), "the lines seem to be wrapped, since they are of one length and end inside sentences; join them with --format paragraphs, or end a sentence at each with --format text")
	}
	return format.Possible, nil
}

// innerStop matches the end of a sentence with another after it. A short word before a stop may be an abbreviation.
var innerStop = regexp.MustCompile(`[\pL\pM]{4}[.!?।።] +[\p{Lu}\p{Lo}]`)

// isWrapped reports whether most lines end in the middle of a sentence, and about where the others do.
func isWrapped(lines []input.Line) bool {
	var lengths []int // of the lines that go on
	for i := 0; i+1 < len(lines); i++ {
		text := strings.TrimSpace(lines[i].Text)
		last, _ := utf8.DecodeLastRuneInString(text)
		if lines[i+1].Number == lines[i].Number+1 && (unicode.In(last, unicode.L, unicode.M) || last == ',' || last == '-') {
			lengths = append(lengths, utf8.RuneCountInString(text))
		}
	}
	if 2*len(lengths) <= len(lines) || len(lengths) < 3 {
		return false
	}
	slices.Sort(lengths)
	quarter := len(lengths) / 4
	isEven := 6*lengths[quarter] >= 5*lengths[len(lengths)-1-quarter]
	return isEven && slices.ContainsFunc(lines, func(line input.Line) bool { return innerStop.MatchString(line.Text) })
}

func untaggedError(source format.Source) error {
	return source.File.ErrorAt(source.FirstLine(), "this is plain text, without tags; give a word and its tag on each line (if the file has that, use --format columns)")
}

func layout(source format.Source, splitter split.Splitter, lines iter.Seq2[input.Line, error]) format.Layout {
	return format.Layout{Blocks: prose.Blocks(source.File, splitter, lines), RawText: !splitter.AtSpacesOnly, Untagged: untaggedError(source)}
}

// unwrapped makes one line of each paragraph, numbered as its first, with a space for each line break.
func unwrapped(fragments iter.Seq2[input.Line, error]) iter.Seq2[input.Line, error] {
	return func(yield func(input.Line, error) bool) {
		first, hasText := 0, false // of the paragraph, and on the line
		for fragment, err := range fragments {
			first, hasText = cmp.Or(first, fragment.Number), hasText || !fragment.IsBlank()
			endsLine := !fragment.Continues
			fragment.Number, fragment.Continues = first, hasText || !endsLine
			if endsLine {
				fragment.Text, hasText = fragment.Text+" ", false
			}
			if !fragment.Continues {
				first = 0
			}
			if !yield(fragment, err) || err != nil {
				return
			}
		}
		yield(input.Line{Number: first}, nil)
	}
}
