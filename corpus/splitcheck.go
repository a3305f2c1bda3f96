package corpus

import (
	"fmt"
	"math"
	"strings"

	"github.com/polyview/polyview/corpus/internal/split"
)

const (
	// maxBrokenShare is the share of labelled words that splitting may get wrong.
	maxBrokenShare = 0.1
	// minBrokenWords keeps a handful of labelled words from deciding that.
	minBrokenWords = 5
)

// SplitCheck is how well the splitting of raw text reproduces labelled words.
type SplitCheck struct {
	Words  int     `json:"words"`
	Broken int     `json:"broken"`
	Share  float64 `json:"share"` // of the words that are reproduced, from 0 to 1
	// Example is the first broken word, and Pieces what becomes of it.
	Example string   `json:"example,omitempty"`
	Pieces  []string `json:"pieces,omitempty"`
}

// CheckSplitting splits each labelled word as raw text. Each half of the sentences
// is split with what the other teaches, since any Splitting knows its own examples.
func CheckSplitting(labeled []Sentence) SplitCheck {
	check := SplitCheck{Share: 1}
	halves := [2][]Sentence{labeled[:len(labeled)/2], labeled[len(labeled)/2:]}
	for i, half := range halves {
		s := split.New(LearnSplitting(halves[1-i]))
		for _, sentence := range half {
			for _, word := range sentence.Words {
				check.add(word, s.Pieces(word))
			}
		}
	}
	return check
}

func (c *SplitCheck) add(word string, pieces []string) {
	c.Words++
	if len(pieces) > 1 {
		c.Broken++
		if c.Broken == 1 {
			c.Example, c.Pieces = word, pieces
		}
	}
	c.Share = float64(c.Words-c.Broken) / float64(c.Words)
}

// String is a line for the report before training.
func (c SplitCheck) String() string {
	if c.Broken == 0 {
		return fmt.Sprintf("splitting raw text reproduces all %d labelled words", c.Words)
	}
	// Rounded down, so that a broken word never shows as 100%.
	return fmt.Sprintf("splitting raw text reproduces %.1f%% of the %d labelled words; %.40q becomes %.60q",
		math.Floor(1000*c.Share)/10, c.Words, c.Example, strings.Join(c.Pieces, " | "))
}

// Err refuses a file of raw text if too many words would be broken, as in Chinese.
func (c SplitCheck) Err(file File) error {
	if c.Broken < minBrokenWords || float64(c.Broken) <= maxBrokenShare*float64(c.Words) {
		return nil
	}
	return file.Errorf("Unicode's rules would break %d%% of the labelled words, such as %.40q; split the text as they are, a sentence a line with spaces between words, and use --format tokens",
		100*c.Broken/c.Words, c.Example)
}
