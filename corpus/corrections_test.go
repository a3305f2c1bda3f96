package corpus_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

const sortedSheet = "sentence_id,word_id,word,pos,context,corrected\n2,1,Sí,INTJ,[Sí],\n1,2,vino,NOUN,Ana [vino],VERB\n1,1,Ana,PROPN,[Ana] vino,"

// guess is a sentence as select has it, in which the entities are doubtful.
func guess(words, tags string) corpus.Record {
	labels := corpus.Prediction{Tags: strings.Fields(tags)}
	for _, tag := range labels.Tags {
		labels.Confidences = append(labels.Confidences, map[bool]float32{true: 0.9, false: 0.5}[tag == "O"])
	}
	return corpus.Record{Words: strings.Fields(words), Labels: map[corpus.Task]corpus.Prediction{corpus.NER: labels}}
}

// selected writes sentences as select does.
func selected(t rapid.TB, format string, records ...corpus.Record) string {
	t.Helper()
	var out strings.Builder
	task, _ := records[0].Only()
	writer, err := corpus.NewWriter(&out, format, task)
	check(t, err)
	check(t, writer.WriteGuesses(records...))
	check(t, writer.Close())
	return out.String()
}

func cellsOf(t rapid.TB, sheet string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(sheet, "\ufeff"))).ReadAll()
	check(t, err)
	return rows
}

func csvOf(t rapid.TB, rows [][]string) string {
	var text strings.Builder
	check(t, csv.NewWriter(&text).WriteAll(rows))
	return text.String()
}

func inMemory(content string) corpus.File { return corpus.File{Path: "in", Content: content} }

func withoutLines(sentences []corpus.Sentence) []corpus.Sentence {
	for i := range sentences {
		sentences[i].Line = 0
	}
	return sentences
}

func TestShuffledRowsAndAddedColumnsGiveTheSameSentencesOrARefusal(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		task := pick(r, "task", tasks...)
		var records []corpus.Record
		var want []corpus.Sentence
		for range rapid.IntRange(1, 12).Draw(r, "sentences") {
			record := drawRecord(r, task, false, false)
			records = append(records, record)
			want = append(want, corpus.Sentence{Words: record.Words, Tags: slices.Clone(record.Labels[task].Tags), Heads: record.Labels[task].Heads})
		}
		rows := cellsOf(r, selected(r, corpus.FormatCSV, records...))
		addColumn := func(name string, cell func(row int) string) {
			at := rapid.IntRange(0, len(rows[0])).Draw(r, "place")
			for i := range rows {
				rows[i] = slices.Insert(rows[i], at, map[bool]string{true: name, false: cell(i)}[i == 0])
			}
		}
		mayBeRefused := false
		if name := pick(r, "corrections", "none", "corrected", "Correction", "mine", "gold", "label", ""); name != "none" {
			want[0].Tags[0], mayBeRefused = map[corpus.Task]string{corpus.NER: "B-PER", corpus.POS: "ADJ", corpus.Dep: "obl"}[task], !strings.Contains(name, "orrect")
			addColumn(name, func(row int) string { return map[bool]string{true: want[0].Tags[0]}[row == 1] })
		}
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"note", "who", "id", "text", "done", "doc", "Sentence"}), 0, 2, rapid.ID).Draw(r, "columns") {
			mayBeRefused = mayBeRefused || name != "note"
			addColumn(name, func(int) string { return pick(r, "cell", "", "", "x", "ask Jo, or not", "3") })
		}
		rows = append(rows[:1:1], rapid.Permutation(rows[1:]).Draw(r, "order")...)
		content := csvOf(r, rows)
		if rapid.Bool().Draw(r, "workbook") {
			content = workbookOf(r, sheetOf{"Sheet1", withoutApostrophes(rows)})
		}
		c, err := corpus.ReadLabeled(inMemory(content), task)
		if err != nil && mayBeRefused {
			wantError(r, err, "in:")
			return
		}
		check(r, err)
		equal(r, withoutLines(c.Sentences), want)
	})
}

func TestAColumnOfCorrectionsReplacesTheLabelsBesideIt(t *testing.T) {
	const tree = "word,head,deprel,%s\nAna,0,obj,%s\nvino,0,root,%s\n"
	for name, test := range map[string]struct {
		task          corpus.Task
		content, want string
	}{
		"entities":        {corpus.NER, "word,ner,Fixed\nEva,O,b-per\nRoi,B-LOC,O\nVigo,B-LOC,\n", "[{[Eva Roi Vigo] [B-PER O B-LOC] [] 2 <nil> []}]"},
		"of predictions":  {corpus.NER, "word,pred,corrected tag\nEva,O,B-PER\nvino,O,\n", "[{[Eva vino] [B-PER O] [] 2 <nil> []}]"},
		"one of two":      {corpus.POS, "word,pos,ner,corrected\nEva,NOUN,O,PROPN\nRoi,PROPN,O,B-PER\n", "[{[Eva Roi] [PROPN PROPN] [] 2 <nil> []}]"},
		"one for a tree":  {corpus.Dep, fmt.Sprintf(tree, "corrected", "2", "parataxis"), "[{[Ana vino] [obj parataxis] [2 0] 2 <nil> []}]"},
		"two for a tree":  {corpus.Dep, fmt.Sprintf(tree, "head (corrected),corrected_deprel", "2,nsubj", ","), "[{[Ana vino] [nsubj root] [2 0] 2 <nil> []}]"},
		"notes are notes": {corpus.NER, "word,ner,note,done\nEva,O,B-PER,x\nvino,O,,\n", "[{[Eva vino] [O O] [] 2 <nil> []}]"},
		"another layer":   {corpus.NER, "word,chunk,ner\nEva,B-NP,B-PER\nvino,O,O\n", "[{[Eva vino] [B-PER O] [] 2 <nil> []}]"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(inMemory(test.content), test.task)
			check(t, err)
			equal(t, fmt.Sprint(c.Sentences), test.want)
		})
	}
}

func TestWhatAPersonDidToASheetIsNeverPassedOver(t *testing.T) {
	sheet := selected(t, corpus.FormatCSV, guess("Eva pagó 40.000 en 1/2 hora", "B-PER O O O O O"), guess("Sí", "O"))
	lines := strings.SplitAfter(sheet, "\n")
	long := "sentence_id,word,ner,mine\n" + strings.Repeat("1,de,O,\n", 1500)
	for name, test := range map[string]struct{ content, place, cause string }{
		"an unnamed column":   {"word,ner,\nEva,O,B-PER\nvino,O,\n", "in:2: ", `column 3 seems to hold corrections of column 2 ("ner")`},
		"a bare type":         {"word,ner,Jo\nRoi,B-PER,\nEva,O,per\n", "in:3: ", `head it "corrected"`},
		"a whole gold column": {"word,ner,gold\nEva,O,B-PER\n", "in:2: ", `"gold"`},
		"far down":            {long + "1,Eva,O,B-PER\n", "in:1502: ", `"mine"`},
		"past the header":     {"word,ner\nEva,O,B-PER\nvino,O\n", "in:2: ", "added column"},
		"two opinions":        {"word,ner,corrected,corrected 2\nEva,O,B-PER,B-LOC\n", "in:2: ", "two ways"},
		"a number":            {strings.Replace(sheet, ",40.000,", ",40,", 1), "in:4: ", "[40.000]"},
		"a date":              {strings.Replace(sheet, ",1/2,", ",02-Jan,", 1), "in:6: ", "[1/2]"},
		"a deleted row":       {strings.Replace(sheet, lines[2], "", 1), "in:3: ", "a row is missing"},
		"a row added, sorted": {lines[0] + lines[2] + lines[7] + lines[1] + "1,,ya,O\n", "in:5: ", "no place"},
		"a sorted header":     {strings.Join(lines[1:], "") + strings.TrimPrefix(lines[0], "\ufeff"), "in:8: ", "first row"},
		"spans in a cell":     {"id,label,text\n1,\"[{\"\"start\"\":0,\"\"end\"\":3}]\",Eva came home.\n", "in:2: ", "Label Studio"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(inMemory(test.content), corpus.NER)
			wantError(t, err, test.place, test.cause)
			description, err := corpus.Describe(inMemory(test.content))
			wantError(t, cmp.Or(err, description.Err()), test.cause)
		})
	}
	meant := strings.Replace(sheet, lines[2], "1,2,cobró,O\n", 1)
	equal(t, summary(readWords(t, meant, corpus.File{})), "Eva|cobró|40.000|en|1/2|hora ¶ Sí")
}

// releasedSheet has the columns that select wrote before it numbered the words.
func releasedSheet() [][]string {
	rows := [][]string{{"sentence_id", "word", "ner", "doubtful", "confidence"}}
	for i := range 48 {
		confidence := float64(i*37%100) / 100
		rows = append(rows, []string{
			fmt.Sprint(1 + i/6), strings.Fields("Eva vive en Noia con ela hoxe")[i%7], strings.Fields("B-PER O O B-LOC O O O")[i%7],
			map[bool]string{true: "check"}[confidence < 0.8], fmt.Sprintf("%.3f", confidence),
		})
	}
	return rows
}

func TestASheetWithoutWordNumbersReadsUnlessItIsSorted(t *testing.T) {
	for _, rows := range [][][]string{releasedSheet(), append(releasedSheet(), releasedSheet()[1:]...), append(releasedSheet(), releasedSheet()...)} {
		c, err := corpus.ReadLabeled(inMemory(csvOf(t, rows)), corpus.NER)
		check(t, err)
		equal(t, len(c.Sentences), len(rows)/6)
		check(t, c.CheckReviewed())
	}
	for _, columns := range [][]int{{1}, {2}, {3}, {4}, {4, 0}} {
		rows := releasedSheet()
		for _, column := range columns {
			slices.SortStableFunc(rows[1:], func(a, b []string) int { return strings.Compare(a[column], b[column]) })
		}
		_, err := corpus.ReadLabeled(inMemory(csvOf(t, rows)), corpus.NER)
		wantError(t, err, "in:", "undo the sorting")
	}
}

func TestNumberedSheetsCanBeJoined(t *testing.T) {
	sheet := selected(t, corpus.FormatCSV, guess("Eva vino", "B-PER O"), guess("Sí", "O"))
	for _, second := range []string{sheet, withoutHeader(sheet)} {
		equal(t, summary(readWords(t, sheet+second, corpus.File{})), "Eva|vino ¶ Sí ¶ Eva|vino ¶ Sí")
	}
}

func TestASortedSheetIsWrittenBackInOrder(t *testing.T) {
	equal(t, write(t, readWords(t, sortedSheet, corpus.File{}), corpus.POS, [][]string{{"X", "AUX"}, {"ADV"}}),
		"sentence_id,word_id,word,pos,context,corrected\n1,1,Ana,X,[Ana] vino,\n1,2,vino,NOUN,Ana [vino],AUX\n2,1,Sí,ADV,[Sí],\n")
}
