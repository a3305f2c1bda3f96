package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/corpus"
)

// Scores are in percent. Their JSON has only the keys of their task.
type Scores struct {
	Task             corpus.Task
	Sentences, Words int

	// For NER, over all entities.
	Precision, Recall, F1 float64
	// For POS.
	Accuracy float64
	// For Dep: the words with the right head, and those with the right relation too.
	UAS, LAS float64

	// Types are by entity type, and in an [Evaluation] also by tag or relation.
	Types map[string]TypeScores

	// Metrics are set if the system's words were aligned with the gold ones. Accuracy, UAS and LAS are then F1.
	Metrics []Metric `json:"-"`
}

// TypeScores are the scores of one label, and the counts behind them.
type TypeScores struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	Gold      int     `json:"gold"`
	Predicted int     `json:"predicted"`
	Correct   int     `json:"correct"`
}

// tally counts items.
type tally struct{ gold, predicted, correct int }

func (t tally) plus(other tally) tally {
	return tally{t.gold + other.gold, t.predicted + other.predicted, t.correct + other.correct}
}

// f1 is also the accuracy or the LAS, where each word is one item on both sides.
func (t tally) f1() float64 { return percent(2*t.correct, t.gold+t.predicted) }

func (t tally) scores() TypeScores {
	return TypeScores{percent(t.correct, t.predicted), percent(t.correct, t.gold), t.f1(), t.gold, t.predicted, t.correct}
}

// percent is 0 for 0 of 0, as in conlleval.
func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func totalOf(byLabel map[string]TypeScores) TypeScores {
	var total tally
	for _, scores := range byLabel {
		total = total.plus(tally{scores.Gold, scores.Predicted, scores.Correct})
	}
	return total.scores()
}

// Figures returns the scores of the task and their names. The last is the headline.
func (s Scores) Figures() (names []string, values []float64) {
	switch s.Task {
	case corpus.POS:
		return []string{"accuracy"}, []float64{s.Accuracy}
	case corpus.Dep:
		return []string{"UAS", "LAS"}, []float64{s.UAS, s.LAS}
	default:
		return []string{"precision", "recall", "F1"}, []float64{s.Precision, s.Recall, s.F1}
	}
}

// Measure names a task's headline.
func Measure(task corpus.Task) string {
	names, _ := Scores{Task: task}.Figures()
	return names[len(names)-1]
}

// Headline returns the one figure to compare models by: F1, accuracy or LAS.
func (s Scores) Headline() float64 {
	_, values := s.Figures()
	return values[len(values)-1]
}

// String returns a report for people, with a row for each of the Types.
func (s Scores) String() string {
	lines := []string{english.Plural(s.Sentences, "sentence", "") + ", " + english.Plural(s.Words, "word", "")}
	if s.Metrics != nil {
		lines = append(lines, "The words are aligned with the gold ones by their characters, and scored as in CoNLL 2018.")
		lines = append(append(lines, table("metric", s.Metrics)...), "")
	}
	heading := map[corpus.Task]string{corpus.POS: "tag", corpus.Dep: "relation"}[s.Task]
	if heading == "" {
		return strings.Join(append(lines, s.typeTable("type")...), "\n")
	}
	names, values := s.Figures()
	for i, name := range names {
		lines = append(lines, fmt.Sprintf("%s %.2f", name, values[i]))
	}
	if len(s.Types) > 0 {
		lines = append(lines, s.typeTable(heading)...)
	}
	return strings.Join(lines, "\n")
}

func (s Scores) typeTable(heading string) []string {
	var rows []Metric
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		rows = append(rows, Metric{name, s.Types[name]})
	}
	return table(heading, append(rows, Metric{"overall", totalOf(s.Types)}))
}

func table(heading string, rows []Metric) []string {
	width := len(heading)
	for _, row := range rows {
		width = max(width, utf8.RuneCountInString(row.Name))
	}
	lines := []string{fmt.Sprintf("%-*s %10s %7s %7s %7s %10s", width, heading, "precision", "recall", "F1", "gold", "predicted")}
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%-*s %10.2f %7.2f %7.2f %7d %10d", width, row.Name, row.Precision, row.Recall, row.F1, row.Gold, row.Predicted))
	}
	return lines
}

// scoreKeys is the JSON of Scores. It has every key of the task, even for a score of 0, and no other.
type scoreKeys struct {
	Sentences int      `json:"sentences"`
	Words     int      `json:"words"`
	Precision *float64 `json:"precision,omitempty"`
	Recall    *float64 `json:"recall,omitempty"`
	F1        *float64 `json:"f1,omitempty"`
	Accuracy  *float64 `json:"accuracy,omitempty"`
	UAS       *float64 `json:"uas,omitempty"`
	LAS       *float64 `json:"las,omitempty"`
	metricKeys
	Types map[string]TypeScores `json:"types,omitzero"`
}

// metricKeys has the F1 of the Metrics that there are, besides UAS and LAS.
type metricKeys struct {
	Aligned     bool     `json:"aligned,omitempty"`
	Tokens      *float64 `json:"tokens,omitempty"`
	SentencesF1 *float64 `json:"sentences_f1,omitempty"`
	WordsF1     *float64 `json:"words_f1,omitempty"`
	UPOS        *float64 `json:"upos,omitempty"`
	XPOS        *float64 `json:"xpos,omitempty"`
	UFeats      *float64 `json:"ufeats,omitempty"`
	Lemmas      *float64 `json:"lemmas,omitempty"`
	CLAS        *float64 `json:"clas,omitempty"` //nolint:misspell // the metric's name
	MLAS        *float64 `json:"mlas,omitempty"`
	BLEX        *float64 `json:"blex,omitempty"`
}

func (s Scores) keys() scoreKeys {
	f1 := map[string]*float64{}
	for _, metric := range s.Metrics {
		f1[metric.Name] = &metric.F1
	}
	keys := scoreKeys{Sentences: s.Sentences, Words: s.Words, UAS: f1["UAS"], LAS: f1["LAS"], Types: s.Types}
	keys.metricKeys = metricKeys{
		Aligned: s.Metrics != nil, Tokens: f1["Tokens"], SentencesF1: f1["Sentences"], WordsF1: f1["Words"],
		UPOS: f1["UPOS"], XPOS: f1["XPOS"], UFeats: f1["UFeats"], Lemmas: f1["Lemmas"], CLAS: f1["CLAS"], MLAS: f1["MLAS"], BLEX: f1["BLEX"], //nolint:misspell // the metric's name
	}
	switch s.Task {
	case corpus.POS:
		keys.Accuracy = &s.Accuracy
	case corpus.Dep:
		keys.UAS, keys.LAS = &s.UAS, &s.LAS
	default:
		keys.Precision, keys.Recall, keys.F1 = &s.Precision, &s.Recall, &s.F1
	}
	return keys
}

// MarshalJSON writes the keys of the task.
func (s Scores) MarshalJSON() ([]byte, error) { return json.Marshal(s.keys()) }

// UnmarshalJSON tells the task from the keys.
func (s *Scores) UnmarshalJSON(data []byte) error {
	type fields Scores // without this method; the keys differ from their names only in case
	var present scoreKeys
	*s = Scores{}
	if err := errors.Join(json.Unmarshal(data, (*fields)(s)), json.Unmarshal(data, &present)); err != nil {
		return err
	}
	switch {
	case present.Accuracy != nil:
		s.Task = corpus.POS
	case present.LAS != nil:
		s.Task = corpus.Dep
	case present.F1 != nil:
		s.Task = corpus.NER
	}
	return nil
}
