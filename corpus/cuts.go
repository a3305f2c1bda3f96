package corpus

import (
	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Cuts are ways to make words of a token, such as taking a preposition off its front. Where only the context
// tells which is right, as in Hebrew, a model chooses among them as among tags.
type Cuts []string

// LearnCuts returns those of some sentences' multiword tokens, but none that quotes a name or a rare word.
func LearnCuts(labeled []Sentence) Cuts { return split.LearnCuts(labeled) }

// Fits tells whether each cut can be that of each token: [tokens, cuts].
func (c Cuts) Fits(tokens []string) (fits []bool) {
	for _, token := range tokens {
		for _, cut := range c {
			fits = append(fits, split.Fits(cut, token))
		}
	}
	return fits
}

// AsTokens returns labelled sentences with their tokens as words, and the cuts as tags. A contraction's is Open.
func AsTokens(labeled []Sentence) []Sentence {
	tokens := make([]Sentence, len(labeled))
	for i, sentence := range labeled {
		tokens[i] = split.AsTokens(sentence)
	}
	return tokens
}

// A Cutter tags the tokens of each sentence with their cuts. A nil one changes nothing.
type Cutter func(tokens [][]string) ([]Prediction, error)

// CutterOf returns the one that follows some rules.
func CutterOf(rules *Splitting) Cutter {
	splitter := split.New(rules)
	return func(tokens [][]string) ([]Prediction, error) {
		said := make([]Prediction, len(tokens))
		for i, sentence := range tokens {
			for _, token := range sentence {
				said[i].Tags = append(said[i].Tags, splitter.Cut(token))
			}
		}
		return said, nil
	}
}

// Recut makes the words of raw text anew, as a Cutter says. It leaves any other corpus as it is.
func (c *Corpus) Recut(cutter Cutter) error {
	if cutter == nil || !c.IsRawText() {
		return nil
	}
	err := recut(c.File, c.records, cutter)
	c.records, c.Sentences = nil, nil
	c.gather()
	return err
}

// Recut does that for the passages that SplitText made, which must all have followed the same rules.
func Recut(passages []Passage, cutter Cutter) error {
	var file File
	var records []*format.Record
	for _, passage := range passages {
		for i := 0; i < len(passage.records) && passage.raw != nil && cutter != nil; i++ {
			file, records = *passage.raw, append(records, &passage.records[i])
		}
	}
	return recut(file, records, cutter)
}

func recut(file File, records []*format.Record, cutter Cutter) error {
	if len(records) == 0 {
		return nil
	}
	tokens := make([][]string, len(records))
	for i, record := range records {
		for _, token := range tagging.Tokens(record.Words, record.Fused) {
			tokens[i] = append(tokens[i], token.Text)
		}
	}
	said, err := cutter(tokens)
	rules := split.New(file.Splitting)
	for i := 0; i < len(records) && err == nil; i++ {
		record := records[i]
		record.Words, record.Fused = nil, nil
		for j, token := range tokens[i] {
			record.Add(token, rules.Recut(token, said[i].Tags[j]))
		}
		err = file.CheckLimits(record.Line, len(record.Words), "")
	}
	return err
}
