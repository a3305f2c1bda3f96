package corpus

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// unlikely is how seldom a file that was read to its end may be taken for one that was left halfway.
const unlikely = 0.001

// WriteGuesses is Write for a model's labels that a person is to correct. Where the format has a
// place for it, each sentence gets a checksum by which CheckReviewed sees whether it was touched.
func (w *Writer) WriteGuesses(records ...Record) error {
	records = slices.Clone(records)
	for i := range records {
		records[i].Guess = guessChecksum(records[i].Only())
	}
	return w.Write(records...)
}

// guessChecksum starts with the task's name, which also keeps a spreadsheet program from taking it for a number.
func guessChecksum(task Task, labels Prediction) string {
	if task == NER {
		labels.Tags = tagging.IOB2.Convert(labels.Tags)
	}
	return fmt.Sprintf("%s-%08x", task, crc32.ChecksumIEEE(fmt.Appendf(nil, "%q%v", labels.Tags, labels.Heads)))
}

// renewedGuess keeps a model's new labels from passing for corrections of the old ones.
func renewedGuess(old string, task Task, labels Prediction) string {
	if !strings.HasPrefix(old, string(task)+"-") {
		return ""
	}
	return guessChecksum(task, labels)
}

// CheckReviewed returns an error if some of the labels that were read seem to be
// a model's guesses that no person has looked at, unless File.Reviewed confirms them.
func (c *Corpus) CheckReviewed() error {
	unreviewed := c.unreviewed()
	if c.File.Reviewed || len(unreviewed) == 0 {
		return nil
	}
	return c.File.ErrorAt(c.Sentences[unreviewed[0]].Line,
		"%d of the %d sentences seem unreviewed, and this is the first: nothing shows that a person has checked their labels; correct or remove them or, if they are right as they are, confirm that with --reviewed %s",
		len(unreviewed), len(c.Sentences), c.File.Path)
}

// unreviewed lists the sentences that their file marks so, and the guesses after the point where the corrections stop.
func (c *Corpus) unreviewed() (sentences []int) {
	var guessed []int
	var isCorrected []bool
	for i, sentence := range c.Sentences {
		switch record := c.record(i); {
		case record.Unreviewed || c.File.Untouched:
			sentences = append(sentences, i)
		case record.Guess != "":
			task, _, _ := strings.Cut(record.Guess, "-")
			checksum := guessChecksum(Task(task), Prediction{Tags: sentence.Tags, Heads: sentence.Heads})
			guessed, isCorrected = append(guessed, i), append(isCorrected, checksum != record.Guess)
		case record.MayBeUnseen && c.hasSpans:
			guessed, isCorrected = append(guessed, i), append(isCorrected, len(Spans(sentence.Tags)) > 0)
		}
	}
	sentences = append(sentences, guessed[reviewedCount(isCorrected):]...)
	slices.Sort(sentences)
	return sentences
}

// reviewedCount says how many sentences a person seems to have read. A guess may be right, so an untouched
// sentence shows nothing by itself. It does if no sentence was corrected, or if the corrections stop too early for chance.
func reviewedCount(isCorrected []bool) int {
	corrections, reached := 0, 0
	for i, corrected := range isCorrected {
		if corrected {
			corrections, reached = corrections+1, i+1
		}
	}
	chance := 1.0 // that as many corrections, placed at random, would all come so early
	for i := range corrections {
		chance *= float64(reached-i) / float64(len(isCorrected)-i)
	}
	if corrections == 0 || chance < unlikely {
		return reached
	}
	return len(isCorrected)
}
