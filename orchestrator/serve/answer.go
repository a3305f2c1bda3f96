package serve

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
)

// span is a stretch of a text. Start and End count code points.
type span struct {
	Score float32 `json:"score"`
	Word  string  `json:"word"`
	Start int     `json:"start"`
	End   int     `json:"end"`
}

// group is an entity or a tagged word, as Hugging Face's token-classification task has it.
type group struct {
	Label string `json:"entity_group"`
	span
	columns
}

// columns are a word's further ones, from a model for UD.
type columns struct {
	Lemma    string `json:"lemma,omitempty"`
	UPOS     string `json:"upos,omitempty"`
	XPOS     string `json:"xpos,omitempty"`
	Features string `json:"feats,omitempty"`
}

func columnsOf(predicted corpus.Prediction, word int) columns {
	if predicted.Morphology == nil {
		return columns{}
	}
	return columns(predicted.Morphology[word])
}

// dependent is a parsed word. Its Head counts from 1 in its sentence, and 0 is the root.
type dependent struct {
	span
	Head     int    `json:"head"`
	Relation string `json:"relation"`
	columns
}

// answer returns a string for CoNLL-U, and otherwise a value to send as JSON.
func (r request) answer(task corpus.Task, predictions []corpus.Prediction) any {
	if r.conllu {
		return r.treebank(task, predictions)
	}
	answers := make([]any, len(r.passages))
	for i, passage := range r.passages {
		count := len(passage.Sentences())
		if task == corpus.Dep {
			answers[i] = trees(passage, predictions[:count])
		} else {
			answers[i] = r.groups(task, passage, predictions[:count])
		}
		predictions = predictions[count:]
	}
	if r.isList {
		return answers
	}
	return answers[0]
}

func (r request) treebank(task corpus.Task, predictions []corpus.Prediction) string {
	var out strings.Builder
	written := 0
	for _, passage := range r.passages {
		if r.isList && len(passage.Sentences()) > 0 {
			out.WriteString("# newdoc\n")
		}
		for sentence := range passage.Sentences() {
			out.WriteString(passage.CoNLLU(sentence, written+1, task, predictions[written]))
			written++
		}
	}
	return out.String()
}

func (r request) groups(task corpus.Task, passage corpus.Passage, predictions []corpus.Prediction) []group {
	found, text := []group{}, []rune(passage.Text)
	for sentence, predicted := range predictions {
		offsets := passage.Offsets(sentence)
		for _, words := range labeledSpans(task, predicted.Tags) {
			if !r.ignored[words.Type] {
				found = append(found, group{words.Type, spanOf(text, offsets, predicted, words.Start, words.End), columnsOf(predicted, words.Start)})
			}
		}
	}
	return found
}

// labeledSpans returns the entities and the stretches between them, or else each word with its tag.
func labeledSpans(task corpus.Task, tags []string) (spans []corpus.Span) {
	if task != corpus.NER {
		for word, tag := range tags {
			spans = append(spans, corpus.Span{Type: tag, Start: word, End: word + 1})
		}
		return spans
	}
	covered := 0
	for _, entity := range corpus.Spans(tags) {
		spans = append(spans, corpus.Span{Type: labels.Outside, Start: covered, End: entity.Start}, entity)
		covered = entity.End
	}
	spans = append(spans, corpus.Span{Type: labels.Outside, Start: covered, End: len(tags)})
	return slices.DeleteFunc(spans, func(s corpus.Span) bool { return s.Start == s.End })
}

func trees(passage corpus.Passage, predictions []corpus.Prediction) [][]dependent {
	found, text := make([][]dependent, len(predictions)), []rune(passage.Text)
	for sentence, predicted := range predictions {
		offsets := passage.Offsets(sentence)
		for word, relation := range predicted.Tags {
			found[sentence] = append(found[sentence], dependent{spanOf(text, offsets, predicted, word, word+1), predicted.Heads[word], relation, columnsOf(predicted, word)})
		}
	}
	return found
}

// spanOf covers the words from first up to end. Its score is their mean confidence.
func spanOf(text []rune, offsets [][2]int, predicted corpus.Prediction, first, end int) span {
	start, stop := offsets[first][0], offsets[end-1][1]
	return span{Score: report.MeanConfidence(predicted, first, end), Word: string(text[start:stop]), Start: start, End: stop}
}
