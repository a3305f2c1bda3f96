package eval

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus"
)

// Scores are in percent. Their JSON has only the keys of their task.
type Scores struct {
	Task      corpus.Task `json:"-"`
	Sentences int         `json:"sentences"`
	Words     int         `json:"words"`

	// For NER, over all entities and for each type.
	Precision float64               `json:"precision"`
	Recall    float64               `json:"recall"`
	F1        float64               `json:"f1"`
	Types     map[string]TypeScores `json:"types"`

	// For POS.
	Accuracy float64 `json:"accuracy,omitempty"`

	// For Dep: the words with the right head, and those with the right relation too.
	UAS float64 `json:"uas,omitempty"`
	LAS float64 `json:"las,omitempty"`
}

// TypeScores are the scores of one entity type, and the counts behind them.
type TypeScores struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Gold      int     `json:"gold"`
	Predicted int     `json:"predicted"`
	Correct   int     `json:"correct"`
}

func (t TypeScores) plus(other TypeScores) TypeScores {
	gold, predicted, correct := t.Gold+other.Gold, t.Predicted+other.Predicted, t.Correct+other.Correct
	return TypeScores{
		Precision: percent(correct, predicted),
		Recall:    percent(correct, gold),
		F1:        percent(2*correct, gold+predicted),
		Gold:      gold,
		Predicted: predicted,
		Correct:   correct,
	}
}

// percent is 0 for 0 of 0, as in conlleval.
func percent(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

func (s Scores) total() TypeScores {
	var total TypeScores
	for _, scores := range s.Types {
		total = total.plus(scores)
	}
	return total
}

// Measure names a task's headline.
func Measure(task corpus.Task) string {
	return map[corpus.Task]string{corpus.NER: "F1", corpus.POS: "accuracy", corpus.Dep: "LAS"}[task]
}

// Headline returns the one figure to compare models by: F1, accuracy or LAS.
func (s Scores) Headline() float64 {
	switch s.Task {
	case corpus.POS:
		return s.Accuracy
	case corpus.Dep:
		return s.LAS
	default:
		return s.F1
	}
}

// String returns a report for people, with a row for each entity type.
func (s Scores) String() string {
	heading := counted(s.Sentences, "sentence") + ", " + counted(s.Words, "word")
	switch s.Task {
	case corpus.Dep:
		return fmt.Sprintf("%s\nUAS %.2f\nLAS %.2f", heading, s.UAS, s.LAS)
	case corpus.POS:
		return fmt.Sprintf("%s\naccuracy %.2f", heading, s.Accuracy)
	default:
		return heading + "\n" + s.entityTable()
	}
}

func (s Scores) entityTable() string {
	const totalName = "overall"
	width := len(totalName)
	for name := range s.Types {
		width = max(width, utf8.RuneCountInString(name))
	}
	row := func(name string, t TypeScores) string {
		return fmt.Sprintf("%-*s %10.2f %7.2f %7.2f %7d %10d", width, name, t.Precision, t.Recall, t.F1, t.Gold, t.Predicted)
	}
	lines := []string{fmt.Sprintf("%-*s %10s %7s %7s %7s %10s", width, "type", "precision", "recall", "F1", "gold", "predicted")}
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		lines = append(lines, row(name, s.Types[name]))
	}
	return strings.Join(append(lines, row(totalName, s.total())), "\n")
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// scoreFields is Scores without its JSON methods.
type scoreFields Scores

// MarshalJSON writes every key of the task, even for a score of 0, and no other.
func (s Scores) MarshalJSON() ([]byte, error) {
	switch s.Task {
	case corpus.POS:
		return json.Marshal(struct {
			Sentences int     `json:"sentences"`
			Words     int     `json:"words"`
			Accuracy  float64 `json:"accuracy"`
		}{s.Sentences, s.Words, s.Accuracy})
	case corpus.Dep:
		return json.Marshal(struct {
			Sentences int     `json:"sentences"`
			Words     int     `json:"words"`
			UAS       float64 `json:"uas"`
			LAS       float64 `json:"las"`
		}{s.Sentences, s.Words, s.UAS, s.LAS})
	default:
		return json.Marshal(scoreFields(s))
	}
}

// UnmarshalJSON tells the task from the keys.
func (s *Scores) UnmarshalJSON(data []byte) error {
	var read struct {
		scoreFields
		Accuracy *float64 `json:"accuracy"`
		LAS      *float64 `json:"las"`
	}
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	*s = Scores(read.scoreFields)
	switch {
	case read.Accuracy != nil:
		s.Task, s.Accuracy = corpus.POS, *read.Accuracy
	case read.LAS != nil:
		s.Task, s.LAS = corpus.Dep, *read.LAS
	case s.Types != nil:
		s.Task = corpus.NER
	}
	return nil
}
