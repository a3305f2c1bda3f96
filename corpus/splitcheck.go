package corpus

import (
	"fmt"
	"math"
	"strings"

	"github.com/polyview/polyview/corpus/internal/split"
)

const (
	// maxTornShare is the share of labelled words that splitting may cut to pieces.
	maxTornShare = 0.1
	// minTornWords keeps a handful of labelled words from deciding that.
	minTornWords = 5
)

// SplitCheck is how well the splitting of raw text reproduces labelled sentences that it has not learnt from.
type SplitCheck struct {
	Words  int     `json:"words"`
	Broken int     `json:"broken"`
	Share  float64 `json:"share"` // of the words that are reproduced, from 0 to 1
	// Example is the first token with a broken word, Labeled its words if it has several, and Pieces what becomes of it.
	Example string   `json:"example,omitempty"`
	Labeled []string `json:"labeled,omitempty"`
	Pieces  []string `json:"pieces,omitempty"`
	// Torn counts the broken words whose token has no space and is cut all the same, as FirstTorn is.
	Torn      int    `json:"torn,omitempty"`
	FirstTorn string `json:"first_torn,omitempty"`
	// BrokenSentences start or end elsewhere when the Sentences run on in a paragraph.
	Sentences       int `json:"sentences"`
	BrokenSentences int `json:"broken_sentences"`
	// IsGuessed says that the sentences don't show where their spaces were.
	IsGuessed bool `json:"is_guessed,omitempty"`
}

// CheckSplitting is the Check of a SplitLearner that has only the labelled sentences.
func CheckSplitting(labeled []Sentence) SplitCheck {
	check, _ := new(SplitLearner).Check(labeled) // only a word to keep whole can fail
	return check
}

// Check splits the text of each fifth of the labelled sentences by the rules that would be stored without that fifth.
func (l *SplitLearner) Check(labeled []Sentence) (SplitCheck, error) {
	c, err := (*split.Learner)(l).Check(labeled)
	check := SplitCheck{
		Words: c.Words, Broken: c.WrongWords, Share: 1 - float64(c.WrongWords)/float64(max(c.Words, 1)), Example: c.Wrong, Pieces: c.Pieces,
		Torn: c.Torn, FirstTorn: c.FirstTorn, Sentences: c.Sentences, BrokenSentences: c.WrongSentences, IsGuessed: c.IsGuessed,
	}
	if len(c.Labeled) > 1 {
		check.Labeled = c.Labeled
	}
	return check, err
}

// String is a line for the report before training.
func (c SplitCheck) String() string {
	// Rounded down, so that a broken word never shows as 100%.
	line := fmt.Sprintf("splitting raw text reproduces %.1f%% of %d held-out labelled words, and %d of their %d sentences",
		math.Floor(1000*c.Share)/10, c.Words, c.Sentences-c.BrokenSentences, c.Sentences)
	if c.IsGuessed {
		line += " (the labelled file doesn't show its spaces, so they were guessed)"
	}
	if c.Broken > 0 {
		line += fmt.Sprintf("; %.40q becomes %.60q", c.Example, strings.Join(c.Pieces, " | "))
	}
	if c.Labeled != nil {
		line += fmt.Sprintf(", not %.60q", strings.Join(c.Labeled, " | "))
	}
	return line
}

// Err refuses a file of raw text if too many words would be cut to pieces, as in Chinese.
func (c SplitCheck) Err(file File) error {
	if c.Torn < minTornWords || float64(c.Torn) <= maxTornShare*float64(c.Words) {
		return nil
	}
	return file.Errorf("splitting would break %d%% of the labelled words, such as %.40q; split the text as they are, a sentence a line with spaces between words, and use --format tokens",
		100*c.Torn/c.Words, c.FirstTorn)
}
