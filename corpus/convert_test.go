package corpus_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

const rangeEntities = "1-2\tAo\t_\t_\t_\t_\t_\t_\t_\tner=S-ORG\n1\tA\t_\t_\t_\t_\t_\t_\t_\t_\n2\to\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"3-4\tno\t_\t_\t_\t_\t_\t_\t_\tner=O\n3\ten\t_\t_\t_\t_\t_\t_\t_\t_\n4\to\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"5\tVal\t_\t_\t_\t_\t_\t_\t_\tner=B-LOC\n6-7\tdel\t_\t_\t_\t_\t_\t_\t_\tx=1|ner=E-LOC\n6\tde\t_\t_\t_\t_\t_\t_\t_\t_\n7\tel\t_\t_\t_\t_\t_\t_\t_\t_\n\n"

func TestWordsInheritTheEntityOfTheirMultiwordToken(t *testing.T) {
	c, err := corpus.ReadLabeled(inMemory(rangeEntities), corpus.NER)
	check(t, err)
	equal(t, summary(c), "A/B-ORG|o/I-ORG|en/O|o/O|Val/B-LOC|de/I-LOC|el/I-LOC")

	written := write(t, c, corpus.NER, [][]string{strings.Fields("O O B-PER I-PER O O O")})
	for _, line := range []string{"Ao\t_\t_\t_\t_\t_\t_\t_\tner=O\n", "no\t_\t_\t_\t_\t_\t_\t_\tner=S-PER\n", "x=1|ner=O\n"} {
		if !strings.Contains(written, line) {
			t.Errorf("%q lacks %q", written, line)
		}
	}
}

func TestConvertWithinAFormatChangesNothing(t *testing.T) {
	extensions := map[string]string{"columns": ".iob", "conllu": ".conllu", "csv": ".csv", "xlsx": ".xlsx", "jsonl": ".jsonl", "label-studio": ".json"}
	type file struct{ format, content string }
	files := []file{
		{"conllu", "# newdoc id = a\n# sent_id = a-7\n" + treebank}, {"conllu", rangeEntities}, {"csv", exports["notes"]}, {"csv", sortedSheet},
		{"columns", "-DOCSTART- -X- -X- O\n\nEva NNP B-NP I-PER\nleft VBD B-VP O\n"}, {"label-studio", labelStudio},
		{"jsonl", `{"id": 4, "tokens": ["Eva"], "ner_tags": ["S-PER"]}` + "\n"},
	}
	rapid.Check(t, func(r *rapid.T) {
		given := pick(r, "file", files...)
		if rapid.Bool().Draw(r, "new") {
			given.format = pick(r, "format", "columns", "conllu", "csv", "xlsx", "jsonl", "label-studio")
			given.content = selected(r, given.format, drawRecord(r, corpus.NER, true, false), drawRecord(r, corpus.NER, true, false))
		}
		if given.format != corpus.FormatWorkbook {
			given.content = strings.ReplaceAll(given.content, "\n", pick(r, "line end", "\n", "\r\n"))
		}
		content, done := converted(t, given.content, "", "out"+extensions[given.format])
		equal(r, content, given.content)
		equal(r, len(done.LeftOut)+len(done.Dropped), 0)
	})
	content, _ := converted(t, gzipped(t, treebank), corpus.FormatCoNLLU, "-")
	equal(t, content, treebank)
}

func TestConvertNamesWhatItLeavesOut(t *testing.T) {
	for content, want := range map[string]string{
		treebank: "[comments multiword tokens empty nodes LEMMA XPOS MISC]",
		clean:    "[]",
		"-DOCSTART- -X- -X- O\n\nEva NNP B-NP B-PER\nleft VBD B-VP O\n":  "[the starts of documents column 2 column 3]",
		"word,ner,note,corrected\nEva,O,ask,B-PER\n":                     `[column 3 ("note")]`,
		`{"id": 4, "tokens": ["Eva"], "ner_tags": ["B-PER"]}`:            `["id"]`,
		"id,text\n7,Eva came home.\n":                                    `[column 1 ("id")]`,
		selected(t, corpus.FormatCSV, guess("Eva vino ya", "B-PER O O")): `[column 6 ("confidence")]`,
	} {
		_, done := converted(t, content, corpus.FormatWorkbook, "")
		equal(t, fmt.Sprint(done.LeftOut), want)
	}
}

func TestANameNeverGetsAnotherFormatsBytes(t *testing.T) {
	stream := openStream(t, inMemory(clean))
	for _, test := range [][2]string{{"", "out.parquet"}, {"jsonl", "out.PARQUET"}, {"csv", "out.xlsx"}, {"xlsx", "out.ods"}} {
		named, path := test[0], test[1]
		_, convertErr := stream.Convert(t.Context(), io.Discard, named, path)
		_, oneErr := stream.NewOutput(io.Discard, corpus.NER, named, path)
		_, jointErr := corpus.NewJointOutput(io.Discard, corpus.NER, named, path)
		for _, err := range []error{convertErr, oneErr, jointErr} {
			wantError(t, err, path+": ")
		}
	}
}

func TestEntitiesAreARowEach(t *testing.T) {
	text := inMemory("😀 Sí.  Eva  Rial vio =Vigo\n")
	text.Format = corpus.FormatTokens
	tags := corpus.Prediction{Tags: strings.Fields("O O B-PER I-PER O B-LOC"), Confidences: []float32{1, 1, 0.9, 0.25, 1, 0.875}}
	want := [][]string{
		{"file", "sentence", "line", "start", "end", "type", "text", "confidence", "context"},
		{"in", "1", "1", "7", "16", "PER", "Eva  Rial", "0.250", "😀 Sí.  Eva  Rial vio =Vigo"},
		{"in", "1", "1", "21", "26", "LOC", "'=Vigo", "0.875", "😀 Sí.  Eva  Rial vio =Vigo"},
	}
	equal(t, cellsOf(t, predict(t, text, corpus.NER, corpus.FormatEntities, "-", tags)), want)

	rows, err := openWorkbook(t, predict(t, text, corpus.NER, corpus.FormatEntities, "out.xlsx", tags)).GetRows("entities")
	check(t, err)
	want[1][7], want[2][6] = "0.25", "=Vigo"
	equal(t, rows, want)

	listed, _ := converted(t, "Sí O\n\nvio O\nEva B-PER\n", corpus.FormatEntities, "")
	equal(t, cellsOf(t, listed)[1:], [][]string{{"in", "2", "4", "", "", "PER", "Eva", "", "vio Eva"}})
	none, _ := converted(t, "Sí O\nvio O\n", corpus.FormatEntities, "")
	equal(t, cellsOf(t, none), want[:1])
}

func TestOnlyWordsAndTextCannotHoldLabels(t *testing.T) {
	for content, want := range map[string]bool{
		"\n": false, "Eva came home.\n": false, "Eva\ncame\n.\n": false, `{"text": "Eva came."}`: false,
		clean: true, "word,marks\nEva,person\nvino,\n": true, `{"text": "Eva came.", "who": ["Eva"]}`: true, "word,tag\n\"Eva,B-PER\n": true, "Ru\xedz O\n": true,
	} {
		if got := corpus.MayHoldLabels(t.Context(), inMemory(content)); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
}
