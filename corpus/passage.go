package corpus

import (
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/conllu"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/survey"
)

// Passage is a text in memory, cut into sentences and words.
type Passage struct {
	Text    string
	records []format.Record
	raw     *File // is nil if the words were given
}

// SplitText cuts raw text as that of a file is cut. Errors call it by name.
func SplitText(name, text string, splitting *Splitting) (Passage, error) {
	file := File{Path: name, Splitting: splitting, IsPiece: true}
	records, err := prose.Cut(file, split.New(splitting), 1, text)
	if err != nil {
		return Passage{}, err
	}
	surveyed := survey.New(file, format.Layout{RawText: true})
	surveyed.Add(format.Block{Records: records})
	return Passage{text, records, &file}, surveyed.Check()
}

// JoinWords returns the passage of one sentence that is split already. Its text has a space between the words.
func JoinWords(name string, words []string) (Passage, error) {
	if len(words) == 0 {
		return Passage{}, nil
	}
	file := File{Path: name}
	for i, word := range words {
		if strings.TrimSpace(word) == "" || strings.ContainsAny(word, "\t\r\n") {
			return Passage{}, file.Errorf("word %d is blank, or has a tab or a line break; remove that", i+1)
		}
		if err := file.CheckLimits(1, len(words), word); err != nil {
			return Passage{}, err
		}
	}
	record := format.Record{Words: words, Text: strings.Join(words, " ")}
	return Passage{Text: record.Text, records: []format.Record{record}}, nil
}

// Sentences returns the words of each.
func (p Passage) Sentences() [][]string {
	sentences := make([][]string, len(p.records))
	for i, record := range p.records {
		sentences[i] = record.Words
	}
	return sentences
}

// Fused returns the multiword tokens of a sentence.
func (p Passage) Fused(sentence int) []Fused { return p.records[sentence].Fused }

// Offsets returns where each word of a sentence starts and ends in Text, in code points.
// The words of a multiword token share out its characters.
func (p Passage) Offsets(sentence int) [][2]int { return p.records[sentence].Offsets() }

// CoNLLU returns a sentence with its prediction, under a number.
func (p Passage) CoNLLU(sentence, number int, task Task, prediction Prediction) string {
	record := p.records[sentence]
	record.Labels = map[Task]Prediction{task: prediction}
	return conllu.Format.Write(number, record)
}
