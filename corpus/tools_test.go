package corpus_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/polyview/polyview/corpus"
)

const shortExport = `[
{"text": "Sí", "tokens": ["Sí"], "id": 4, "annotation_id": 9},
{"text": "Bo left", "tokens": ["Bo", "left"], "id": 5, "names": [{"start": 0, "end": 2, "text": "Bo", "labels": ["PER"]}], "annotation_id": 8},
{"text": "Bo left", "tokens": ["Bo", "left"], "id": 5, "names": [{"start": 0, "end": 2, "text": "Bo", "labels": ["LOC"]}], "annotation_id": 7}
]`

func TestLabelStudiosShortExportHasASentenceForEachTask(t *testing.T) {
	equal(t, summary(readLabeled(t, shortExport, corpus.NER)), "Sí/O ¶ Bo/B-PER|left/O")
	_, err := corpus.ReadLabeled(save(t, strings.Replace(shortExport, "9", "null", 1), corpus.File{}), corpus.NER)
	wantError(t, err, `in:2: "names" is missing`)
}

// halfReviewed has a task that was submitted, one that was begun and one that was only pre-filled.
var halfReviewed = strings.NewReplacer("<", `[{"result": [{"from_name": "ner", "to_name": "text", "type": "labels", "value": {"start": 0, "end": 2, "labels": ["`, ">", `"]}}]}]`).Replace(`[
{"id": 1, "data": {"text": "Bo left"}, "annotations": <PER>, "predictions": <ORG>},
{"id": 2, "data": {"text": "Al came"}, "annotations": [], "drafts": <PER>, "predictions": <ORG>},
{"id": 3, "data": {"text": "Cy ran"}, "annotations": [], "drafts": [], "predictions": <ORG>}]`)

func TestLabelStudiosDraftsAndPredictionsAreNoGold(t *testing.T) {
	c := readLabeled(t, halfReviewed, corpus.NER)
	equal(t, fmt.Sprint(c.Tags()), "[[B-PER O] [B-PER O] [B-ORG O]]")
	wantError(t, c.CheckReviewed(), "in:3: 2 of the 3 sentences seem unreviewed", "--reviewed")
	check(t, readLabeled(t, labelStudio, corpus.NER).CheckReviewed())
}

func TestPredictionsLeaveLabelStudiosAnnotationsAlone(t *testing.T) {
	tags := [][]string{{"O", "B-LOC"}, {"O", "O"}, {"B-LOC", "I-LOC"}}
	written := write(t, readWords(t, halfReviewed, corpus.File{}), corpus.NER, tags)
	for i, line := range strings.Split(halfReviewed, "\n") {
		personal, _, _ := strings.Cut(line, `"predictions"`)
		equal(t, strings.HasPrefix(strings.Split(written, "\n")[i], personal), true)
	}
	predicted, err := corpus.ReadPredicted(save(t, written, corpus.File{}), corpus.NER)
	check(t, err)
	equal(t, predicted.Tags(), tags)
}

func TestGuessesAreKnownWhenAToolExportsThemUntouched(t *testing.T) {
	record := corpus.Record{Words: []string{"Bo", "left"}, Labels: map[corpus.Task]corpus.Prediction{corpus.NER: {Tags: []string{"B-ORG", "O"}}}}
	for _, format := range []string{"doccano", "jsonl", "label-studio"} {
		var out strings.Builder
		writer, err := corpus.NewWriter(&out, format, corpus.NER)
		check(t, err)
		check(t, writer.WriteGuesses(record))
		check(t, writer.Close())
		// Label Studio can make annotations of all predictions at once.
		exported := strings.Replace(out.String(), `"predictions"`, `"annotations"`, 1)
		wantError(t, readLabeled(t, exported, corpus.NER).CheckReviewed(), "1 of the 1 sentences seem unreviewed")
		check(t, readLabeled(t, strings.ReplaceAll(exported, "ORG", "PER"), corpus.NER).CheckReviewed())
	}
}

func TestDoccanosUnopenedTextsAreNoGold(t *testing.T) {
	const marked, bare = `{"id": 1, "text": "Bo left", "label": [[0, 2, "PER"]], "Comments": []}` + "\n", `{"id": 2, "text": "Al came", "label": [], "Comments": []}` + "\n"
	c := readLabeled(t, strings.Repeat(bare+marked, 10)+strings.Repeat(bare, 30), corpus.NER)
	wantError(t, c.CheckReviewed(), "in:21: 30 of the 50 sentences seem unreviewed")
	check(t, readLabeled(t, strings.Repeat(marked+bare+bare, 15), corpus.NER).CheckReviewed())
}

func TestProdigysAnswersToSingleSpansAreRefused(t *testing.T) {
	content := strings.Replace(prodigy, `"answer"`, `"_view_id":"ner","answer"`, 1)
	_, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
	wantError(t, err, "in:1: ", "Prodigy", "say nothing of the other words")
	equal(t, summary(readLabeled(t, strings.Replace(content, `"ner"`, `"ner_manual"`, 1), corpus.NER)), cleanSummary)
}

const spaCyDoc = `{"text": "Dr. Bo  ran Go", "ents": [{"start": 4, "end": 6, "label": "PER"}], "sents": [{"start": 0, "end": 11}, {"start": 12, "end": 14}], "tokens": [` +
	`{"id": 0, "start": 0, "end": 3, "pos": "NOUN", "dep": "compound", "head": 1}, {"id": 1, "start": 4, "end": 6, "pos": "PROPN", "dep": "nsubj", "head": 3}, ` +
	`{"id": 2, "start": 7, "end": 8, "pos": "SPACE", "dep": "dep", "head": 1}, {"id": 3, "start": 8, "end": 11, "pos": "VERB", "dep": "ROOT", "head": 3}, ` +
	`{"id": 4, "start": 12, "end": 14, "pos": "VERB", "dep": "ROOT", "head": 4}]}`

func TestSpaCysDocumentsHaveEveryTask(t *testing.T) {
	equal(t, summary(readLabeled(t, spaCyDoc, corpus.NER)), "Dr./O|Bo/B-PER|ran/O ¶ Go/O")
	equal(t, summary(readLabeled(t, spaCyDoc, corpus.POS)), "Dr./NOUN|Bo/PROPN|ran/VERB ¶ Go/VERB")
	c := readLabeled(t, spaCyDoc, corpus.Dep)
	equal(t, fmt.Sprint(c.Tags(), c.Sentences[0].Heads, c.Sentences[1].Heads), "[[compound nsubj root] [root]] [2 3 0] [0]")
	tags := [][]string{{"X", "X", "X"}, {"INTJ"}}
	equal(t, readLabeled(t, write(t, c, corpus.POS, tags), corpus.POS).Tags(), tags)
}

const rangedTreebank = `{"tokens": ["im", "in", "dem", "Haus"], "upos": ["_", "ADP", "DET", "NOUN"], "head": ["None", "3", "3", "0"], "deprel": ["_", "case", "det", "root"]}`

func TestADataSetsRangesAreNoWords(t *testing.T) {
	c := readLabeled(t, rangedTreebank, corpus.Dep)
	equal(t, fmt.Sprint(summary(c), c.Sentences[0].Heads), "in/case|dem/det|Haus/root[3 3 0]")
	equal(t, write(t, c, corpus.POS, [][]string{{"X", "DET", "NOUN"}}), strings.Replace(rangedTreebank, "ADP", "X", 1))

	type row struct {
		Tokens []string `parquet:"tokens,list"`
		Tags   []int32  `parquet:"upos,list"`
		Heads  []string `parquet:"head,list"`
		Rels   []string `parquet:"deprel,list"`
	}
	content := parquetOf(t, `{"upos": [{"names": ["_", "ADP", "DET"]}]}`, row{[]string{"im", "in", "dem"}, []int32{0, 1, -1}, []string{"None", "0", "1"}, []string{"_", "root", "det"}})
	c, err := corpus.ReadPartial(save(t, content, corpus.File{}), corpus.POS)
	check(t, err)
	equal(t, summary(c), "in/ADP|dem/?")
}

func parquetOf[Row any](t testing.TB, features string, rows ...Row) string {
	t.Helper()
	var out bytes.Buffer
	check(t, parquet.Write(&out, rows, parquet.KeyValueMetadata("huggingface", `{"info": {"features": `+features+`}}`)))
	return out.String()
}

func spanDataSet(t testing.TB) string {
	t.Helper()
	type span struct {
		Start int64 `parquet:"start"`
		End   int32 `parquet:"end"`
		Label int64 `parquet:"label"`
	}
	type row struct {
		Text  string `parquet:"text"`
		Spans []span `parquet:"spans,list"`
	}
	return parquetOf(t, `{"spans": {"feature": {"label": {"names": ["LOC", "PER"]}}}}`, row{"Sí", nil}, row{"Bo left Umeå", []span{{0, 2, 1}, {8, 12, 0}}})
}

func TestParquetHasSpansAsJSONDoes(t *testing.T) {
	const want = "Sí/O ¶ Bo/B-PER|left/O|Umeå/B-LOC"
	equal(t, summary(readLabeled(t, spanDataSet(t), corpus.NER)), want)
	type lists struct {
		Text []string `parquet:"text,list"`
		Type []string `parquet:"type,list"`
	}
	type row struct {
		Text     string `parquet:"text"`
		Entities lists  `parquet:"entities"`
	}
	content := parquetOf(t, "{}", row{Text: "Sí"}, row{"Bo left Umeå", lists{[]string{"Bo", "Umeå"}, []string{"PER", "LOC"}}})
	equal(t, summary(readLabeled(t, content, corpus.NER)), want)
}

func TestWhatLooksLikeLabelsIsNamedWhereItIsNotRead(t *testing.T) {
	type row struct {
		Tokens []string `parquet:"tokens,list"`
		Marks  []string `parquet:"marks,list"`
	}
	late := strings.Repeat(`{"text": "Al came"}`+"\n", 1500)
	for content, want := range map[string]string{
		`{"text": "Bo left", "entities": ["Bo"]}`:                                       `"entities"`,
		`{"text": "Bo left", "tags": "B-PER O"}`:                                        `"tags"`,
		`{"text": "Bo left", "label": [], "found": {"people": [{"from": 0, "to": 2}]}}`: `"found"`,
		`{"tokens": ["Bo", "left"], "entities": [{"start": 0, "end": 1, "type": "P"}]}`: `"entities"`,
		late + `{"text": "Bo left", "marks": [[0, 2, "PER"]]}`:                          `"marks"`,
		`{"data": {"text": "Bo"}, "completions": [{"result": []}]}`:                     `"completions"`,
		parquetOf(t, "{}", row{[]string{"Bo"}, []string{"B-PER"}}):                      `"marks"`,
	} {
		d, err := corpus.Describe(save(t, content, corpus.File{}))
		check(t, err)
		_, lastLine, _ := strings.Cut(d.String(), "not read:  ")
		equal(t, lastLine, want+", which may hold labels")
		_, err = corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
		wantError(t, err, want+" may hold")
	}
	for content, want := range map[string]string{
		"casa\tn\nva\tv\n": "[column 2]",
		`{"id": 1, "text": "Bo", "meta": {"year": 1}, "label": [[0, 2, "PER"]], "Comments": [{"id": 1}]}`:  "[]",
		`{"words": ["a", "b"], "labels": ["B-X", "O"], "confidences": [1, 1], "entities": [{"start": 0}]}`: "[]",
		`{"tokens": ["a", "b"], "upos": ["X", "X"], "lemmas": ["a", "b"]}`:                                 `["lemmas"]`,
	} {
		d, err := corpus.Describe(save(t, content, corpus.File{}))
		check(t, err)
		equal(t, fmt.Sprint(d.Unread), want)
	}
}
