package corpus

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"
)

const (
	// maxJoinedSegments bounds the search for known words, so that it stays linear.
	maxJoinedSegments = 6
	// maxBrokenShare is the share of labelled words that splitting may get wrong.
	maxBrokenShare = 0.1
	// minBrokenWords keeps a handful of labelled words from deciding that.
	minBrokenWords = 5
)

var (
	// joiners keep two-week, a@b.org and #tag whole.
	joiners           = &words.Joiners[string]{Middle: []rune("-‐‑@"), Leading: []rune("#@")}
	hyphenlessJoiners = &words.Joiners[string]{Middle: []rune("@"), Leading: joiners.Leading}
)

// splitter cuts raw text into words. The zero value follows Unicode's rules,
// and keeps hyphenated words whole.
type splitter struct {
	known         map[string]bool // words in lower case that the rules would break
	splitsHyphens bool
}

func learnSplitter(labeled []Sentence) splitter {
	s := splitter{known: map[string]bool{}}
	loneHyphens, hyphenated := 0, 0
	for _, sentence := range labeled {
		for _, word := range sentence.Words {
			if word == "-" {
				loneHyphens++
			} else if strings.Contains(strings.Trim(word, "-"), "-") {
				hyphenated++
			}
			s.known[strings.ToLower(word)] = true
		}
	}
	// Lone hyphens are also dashes, so they must clearly outnumber the others.
	s.splitsHyphens = loneHyphens > 3*hyphenated
	return s
}

func (s splitter) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for chunk := range strings.FieldsFuncSeq(text, isBreakingSpace) {
			segments := s.segments(chunk)
			for len(segments) > 0 {
				count := min(len(segments), maxJoinedSegments)
				for count > 1 && !s.known[strings.ToLower(strings.Join(segments[:count], ""))] {
					count--
				}
				if word := strings.TrimSpace(strings.Join(segments[:count], "")); word != "" && !yield(word) {
					return
				}
				segments = segments[count:]
			}
		}
	}
}

func (s splitter) segments(chunk string) []string {
	iterator := words.FromString(chunk)
	iterator.Joiners(joiners)
	if s.splitsHyphens {
		iterator.Joiners(hyphenlessJoiners)
	}
	var segments []string
	for iterator.Next() {
		segments = append(segments, iterator.Value())
	}
	return segments
}

// isBreakingSpace leaves out the no-break spaces, which stand inside numbers.
func isBreakingSpace(r rune) bool {
	return unicode.IsSpace(r) && r != '\u00a0' && r != '\u202f'
}

// wordsIn splits a sentence in one of the two plain formats.
func (s splitter) wordsIn(format, text string) iter.Seq[string] {
	if format == FormatTokens {
		return strings.FieldsFuncSeq(text, isBreakingSpace)
	}
	return s.words(text)
}

func (c *Corpus) addSentence(p passage, s splitter) error {
	sentence := Sentence{Line: p.line}
	for word := range s.wordsIn(c.format, p.text) {
		sentence.Words = append(sentence.Words, word)
		if err := c.File.checkLimits(p.line, len(sentence.Words), word); err != nil {
			return err
		}
	}
	c.Sentences = append(c.Sentences, sentence)
	return nil
}

// SplitLike splits raw text again, as the labelled sentences are split. It
// fails if their words can't be told by rule, as in Chinese. A corpus in any
// other format is left as it is.
func (c *Corpus) SplitLike(labeled []Sentence) error {
	if c.format != FormatText {
		return nil
	}
	// Each half is split with what the other teaches: any splitter knows its own examples.
	halves := [2][]Sentence{labeled[:len(labeled)/2], labeled[len(labeled)/2:]}
	var broken []string
	total := 0
	for i, half := range halves {
		s := learnSplitter(halves[1-i])
		for _, sentence := range half {
			total += len(sentence.Words)
			for _, word := range sentence.Words {
				if len(slices.Collect(s.words(word))) > 1 {
					broken = append(broken, word)
				}
			}
		}
	}
	if len(broken) >= minBrokenWords && float64(len(broken)) > maxBrokenShare*float64(total) {
		return c.File.errorf("Unicode's rules would break %d%% of the labelled words, such as %.40q; split the text as they are, a sentence a line with spaces between words, and use --format tokens",
			100*len(broken)/total, broken[0])
	}
	s := learnSplitter(labeled)
	c.Sentences = nil
	for _, passage := range c.passages {
		if err := c.addSentence(passage, s); err != nil {
			return err
		}
	}
	return nil
}
