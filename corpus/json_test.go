package corpus_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

const (
	cleanJSON = `{"id": 1, "tokens": ["Ana", "Ru\u00edz", "vino"], "ner_tags": ["B-PER", "I-PER", "O"]}
{"id": 2, "tokens": ["Sí"], "ner_tags": ["O"]}
`
	tagNames = "O,B-PER,I-PER"
)

var numberedJSON = strings.NewReplacer(`"O"`, "0", `"B-PER"`, "1", `"I-PER"`, "2").Replace(cleanJSON)

func TestJSONLinesReadAsTheColumnFileAndWriteBackUnchanged(t *testing.T) {
	for name, test := range map[string]struct {
		content string
		options corpus.File
	}{
		"ner_tags":       {content: cleanJSON},
		"tags":           {content: strings.ReplaceAll(cleanJSON, "ner_tags", "tags")},
		"words":          {content: strings.NewReplacer("tokens", "words", "ner_tags", "labels").Replace(cleanJSON)},
		"keys' case":     {content: strings.NewReplacer("tokens", "Tokens", "ner_tags", "NER_Tags").Replace(cleanJSON)},
		"beside text":    {content: strings.ReplaceAll(cleanJSON, `"id"`, `"text": "x", "meta": {"tokens": 3}, "id"`)},
		"Windows":        {content: "\ufeff" + strings.ReplaceAll(cleanJSON, "\n", " \r\n\r\n")},
		"empty sentence": {content: cleanJSON + `{"tokens": [], "ner_tags": []}`},
		"spaces around":  {content: strings.NewReplacer("Ana", " Ana ", "B-PER", "B-PER ").Replace(cleanJSON)},
		"BIOES":          {content: strings.Replace(cleanJSON, "I-", "E-", 1)},
		"numbers":        {numberedJSON, corpus.File{TagNames: tagNames}},
		"named keys":     {strings.NewReplacer("tokens", "w", "ner_tags", "t").Replace(cleanJSON), corpus.File{Columns: "w,t"}},
		"one line":       {content: `{"tokens":["Ana","Ruíz","vino","Sí"],"sentence_starts":[0,3],"tags":["B-PER","I-PER","O","O"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(save(t, test.content, test.options), corpus.NER)
			check(t, err)
			equal(t, summary(c), cleanSummary)
			equal(t, write(t, readWords(t, test.content, test.options), corpus.NER, c.Tags()), test.content)
		})
	}
}

func TestBadJSONLinesNameLineAndRemedy(t *testing.T) {
	second := func(line string) string { return cleanJSON[:strings.Index(cleanJSON, "\n")+1] + line }
	for name, test := range map[string]struct{ content, names, line, remedy string }{
		"numbers":         {numberedJSON, "", "1", "--tag-names O,B-PER"},
		"too few names":   {numberedJSON, "O,B-PER", "1", `the tag 2 of "Ruíz" has no name`},
		"array":           {`[["a", "b"]]`, "", "1", "array of JSON objects"},
		"fence":           {"```json\n" + cleanJSON, "", "1", "one JSON object"},
		"cut short":       {second(`{"tokens": ["a"]`), "", "2", "one JSON object"},
		"two objects":     {second(`{"tokens": []} {}`), "", "2", "after top-level value"},
		"no words":        {second(`{"ner_tags": ["O"]}`), "", "2", `lacks "tokens"`},
		"no tags":         {second(`{"tokens": ["a"]}`), "", "2", `"ner_tags" is missing`},
		"too few tags":    {second(`{"tokens": ["a", "b"], "ner_tags": ["O"]}`), "", "2", "1 items for 2 words"},
		"too many tags":   {second(`{"tokens": ["a"], "ner_tags": ["O", "O"]}`), "", "2", "2 items for 1 words"},
		"null tag":        {second(`{"tokens": ["a"], "ner_tags": [null]}`), "", "2", "tag every word"},
		"empty word":      {second(`{"tokens": ["a", ""]}`), "", "2", "word 2"},
		"objects":         {second(`{"tokens": [{"text": "a"}]}`), "", "2", "list of strings"},
		"bad starts":      {second(`{"tokens": ["a"], "sentence_starts": [0, 1]}`), "", "2", "rise from 0"},
		"raw text":        {`{"text": "Ana came.", "topic": "news"}`, "", "1", "raw text"},
		"unknown keys":    {`{"w": ["a"], "t": ["O"]}`, "", "1", "--columns"},
		"parts of speech": {`{"tokens": ["a"], "tags": ["NOUN"]}`, "", "1", "--task"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(save(t, test.content, corpus.File{TagNames: test.names}), corpus.NER)
			wantError(t, err, "in:"+test.line+": ", test.remedy)
		})
	}
}

func TestTreebanksInJSONLines(t *testing.T) {
	const content = `{"tokens": ["Ana", 1999], "upos": ["PROPN", "NUM"], "head": ["0", "1"], "deprel": ["root", "nmod"]}`
	c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.POS)
	check(t, err)
	equal(t, summary(c), "Ana/PROPN|1999/NUM")
	c, err = corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.Dep)
	check(t, err)
	equal(t, c.Sentences[0], corpus.Sentence{Words: []string{"Ana", "1999"}, Tags: []string{"root", "nmod"}, Heads: []int{0, 1}, Line: 1})
	equal(t, writeTrees(t, c, corpus.Prediction{Tags: []string{"dep", "root"}, Heads: []int{2, 0}}),
		`{"tokens": ["Ana", 1999], "upos": ["PROPN", "NUM"], "head": [2, 0], "deprel": ["dep", "root"]}`)
	_, err = corpus.ReadLabeled(save(t, strings.Replace(content, `"0"`, "2", 1), corpus.File{}), corpus.Dep)
	wantError(t, err, "in:1: ", "cycle", `"head"`)
}

func TestWriteJSONLinesBack(t *testing.T) {
	for name, test := range map[string]struct {
		task                       corpus.Task
		names, content, tags, want string
	}{
		"added":        {corpus.NER, "", `{"tokens":["a","b"],"n":1.50 }`, "B-X O", `{"tokens":["a","b"],"n":1.50,"ner_tags":["B-X","O"] }`},
		"other task":   {corpus.POS, "", `{"tokens": ["a"], "tags": ["O"]}`, "X", `{"tokens": ["a"], "tags": ["O"], "upos": ["X"]}`},
		"topics stay":  {corpus.POS, "", `{"tokens": ["a", "b"], "tags": ["news"]}`, "X X", `{"tokens": ["a", "b"], "tags": ["news"], "upos": ["X", "X"]}`},
		"null":         {corpus.NER, "", `{"tags": null, "tokens": ["a"]}`, "O", `{"tags": ["O"], "tokens": ["a"]}`},
		"numbers stay": {corpus.NER, tagNames, `{"tokens": ["a"], "tags": [0]}`, "B-PER", `{"tokens": ["a"], "tags": [1]}`},
		"own output": {corpus.NER, "", `{"words":["a"],"labels":["O"],"entities":[],"line":1,"offsets":[[2,3]]}`, "B-X",
			`{"words":["a"],"labels":["B-X"],"entities":[{"type":"X","start":0,"end":1,"text":"a","offsets":[2,3]}],"line":1,"offsets":[[2,3]]}`},
		"text": {corpus.NER, "", `{"text": "Sí. Ana", "tags": ["news"]}`, "O O|B-PER",
			`{"text": "Sí. Ana", "tags": ["news"], "tokens": ["Sí", ".", "Ana"], "token_offsets": [[0, 2], [2, 3], [4, 7]], "sentence_starts": [0, 2], "ner_tags": ["O", "O", "B-PER"]}`},
		"text with a count": {corpus.POS, "", `{"text":"a","tokens":1}`, "X", `{"text":"a","tokens":1,"words":["a"],"token_offsets":[[0,1]],"sentence_starts":[0],"upos":["X"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			var tags [][]string
			for sentence := range strings.SplitSeq(test.tags, "|") {
				tags = append(tags, strings.Fields(sentence))
			}
			options := corpus.File{TagNames: test.names}
			equal(t, write(t, readWords(t, test.content, options), test.task, tags), test.want)
			again, err := corpus.ReadLabeled(save(t, test.want, options), test.task)
			check(t, err)
			equal(t, again.Tags(), tags)
		})
	}
	c := readWords(t, `{"tokens": ["a"], "tags": [0]}`, corpus.File{TagNames: tagNames})
	wantError(t, c.Write(io.Discard, corpus.NER, []corpus.Prediction{{Tags: []string{"B-LOC"}}}), "in:1: ", "--tag-names")
}

func TestJSONLOutputReadsBack(t *testing.T) {
	for task, prediction := range map[corpus.Task]corpus.Prediction{
		corpus.NER: {Tags: []string{"B-PER", "O"}},
		corpus.POS: {Tags: []string{"PROPN", "VERB"}},
		corpus.Dep: {Tags: []string{"nsubj", "root"}, Heads: []int{2, 0}},
	} {
		var out strings.Builder
		check(t, readWords(t, "Ana vino\n", corpus.File{}).WriteJSONL(&out, task, []corpus.Prediction{prediction}))
		c, err := corpus.ReadLabeled(save(t, out.String(), corpus.File{Columns: "1,2"}), task)
		check(t, err)
		equal(t, c.Sentences, []corpus.Sentence{{Words: []string{"Ana", "vino"}, Tags: prediction.Tags, Heads: prediction.Heads, Line: 1}})
	}
}

func TestOffsetsCountCodePointsFromTheStartOfTheLine(t *testing.T) {
	var out strings.Builder
	check(t, readWords(t, "\ufeff\r\n 😀 sí. Ana  Ruíz\r\n", corpus.File{Format: corpus.FormatText}).WriteJSONL(&out, corpus.NER,
		[]corpus.Prediction{{Tags: []string{"O", "O", "O"}}, {Tags: []string{"B-PER", "I-PER"}}}))
	equal(t, out.String(), `{"words":["😀","sí","."],"labels":["O","O","O"],"entities":[],"line":2,"offsets":[[1,2],[3,5],[5,6]]}
{"words":["Ana","Ruíz"],"labels":["B-PER","I-PER"],"entities":[{"type":"PER","start":0,"end":2,"text":"Ana Ruíz","offsets":[7,16]}],"line":2,"offsets":[[7,10],[12,16]]}
`)
}

func TestOffsetsSliceTheUsersText(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := "Ana came home. " + drawProse(r)
		content, origins, format := text, strings.Split(text, "\n"), pick(r, "format", "text", "tokens", "jsonl", "csv")
		switch format {
		case "jsonl":
			encoded, err := json.Marshal(map[string]string{"text": text})
			check(r, err)
			content, origins = string(encoded), []string{text}
		case "csv":
			content, origins = "id,text\n1,\""+strings.ReplaceAll(text, `"`, `""`)+`"`, []string{"", text}
		}
		stream, err := corpus.OpenStreamSized(save(t, content, corpus.File{Format: format, Splitting: pick(r, "splitting", &corpus.Splitting{Characters: true}, someSplitting)}), 2, 50, rapid.IntRange(4, 40).Draw(r, "fragment"))
		check(r, err)
		equal(r, stream.IsRawText(), format != "tokens")
		var all strings.Builder
		for line := range strings.Lines(writeParts(partsOf(r, stream), corpus.POS, (*corpus.Corpus).WriteJSONL)) {
			var sentence struct {
				Words   []string
				Line    int
				Offsets [][2]int
			}
			check(r, json.Unmarshal([]byte(line), &sentence))
			for i, word := range sentence.Words {
				equal(r, string([]rune(origins[sentence.Line-1])[sentence.Offsets[i][0]:sentence.Offsets[i][1]]), word)
				all.WriteString(word)
			}
		}
		check(r, stream.Close())
		visible := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, "\ufeff", "")), "")
		}
		equal(r, visible(all.String()), visible(text))
	})
}
