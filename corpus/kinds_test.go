package corpus_test

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/polyview/polyview/corpus"
)

// kinds are files as corpora are published: how each reads, and what it becomes when the second
// word leaves its entity and the third gets the type given, as pairs of old and new text.
var kinds = map[string]struct {
	content, want, newType string
	changes                []string
}{
	"underscores": {"Ana B_PER\nRuíz I_PER\nvino O\n\nSí O\n", cleanSummary, "LOC", []string{"Ruíz I_PER", "Ruíz O", "vino O", "vino B_LOC"}},
	"suffixes":    {"Ana PER-B\nRuíz PER-I\nvino O\n\nSí O\n", cleanSummary, "LOC", []string{"PER-I", "O", "vino O", "vino LOC-B"}},
	"zeros":       {"Ana B-PER\nRuíz I-PER\nvino 0\n\nSí 0\n", cleanSummary, "LOC", []string{"I-PER", "0", "vino 0", "vino B-LOC"}},
	"zeros, CSV":  {"Ana,B-PER\nRuíz,I-PER\nvino,0\n,\nSí,0\n", cleanSummary, "LOC", []string{"I-PER", "0", "vino,0", "vino,B-LOC"}},
	"no types":    {"Ana\tB\nRuíz\tI\nvino\tO\n\nSí\tO\n", "Ana/B-_|Ruíz/I-_|vino/O ¶ Sí/O", "_", []string{"\tI", "\tO", "vino\tO", "vino\tB"}},
	"bare types": {"Ana\tart-film\nRuíz\tart-film\nvino\tO\n\nSí\tO\n", "Ana/B-art-film|Ruíz/I-art-film|vino/O ¶ Sí/O", "LOC",
		[]string{"Ruíz\tart-film", "Ruíz\tO", "vino\tO", "vino\tLOC"}},
	"OTHER for O": {"Ana PERSON\nRuíz PERSON\nvino OTHER\n\nSí OTHER\n", "Ana/B-PERSON|Ruíz/I-PERSON|vino/O ¶ Sí/O", "PLACE",
		[]string{"Ruíz PERSON", "Ruíz OTHER", "vino OTHER", "vino PLACE"}},
	"OTHER beside prefixes": {"Ana,B-PER\nRuíz,I-PER\nvino,OTHER\n,\nSí,OTHER\n", cleanSummary, "LOC", []string{"I-PER", "OTHER", "vino,OTHER", "vino,B-LOC"}},
	"OTHER as a type": {"Ana\tOTHER\nRuíz\tOTHER\nvino\tO\n\nSí\tO\n", "Ana/B-OTHER|Ruíz/I-OTHER|vino/O ¶ Sí/O", "LOC",
		[]string{"Ruíz\tOTHER", "Ruíz\tO", "vino\tO", "vino\tLOC"}},
	"spaced type": {"Ana _ B-Film star\nRuíz _ I-Film star\nvino _ O\n\nSí _ O\n\nNo _ O\n", "Ana/B-Film star|Ruíz/I-Film star|vino/O ¶ Sí/O ¶ No/O", "work of art",
		[]string{"I-Film star", "O", "vino _ O", "vino _ B-work of art"}},
	"language prefix": {"es:Ana\tB-PER\nes:Ruíz\tI-PER\nes:vino\tO\n\ngl:Sí\tO\n", cleanSummary, "LOC", []string{"I-PER", "O", "vino\tO", "vino\tB-LOC"}},
	"blank word":      {"Ana\tB-PER\n \tI-PER\nvino\tO\n\nSí\tO\n", "Ana/B-PER| /I-PER|vino/O ¶ Sí/O", "LOC", []string{"I-PER", "O", "vino\tO", "vino\tB-LOC"}},
	"double hashes": {"## id : ID\tWORD\tNER\n1\tAna\tB-PER\n2\tRuíz\tI-PER\n3\tvino\tO\n\n## s2\tSí\n1\tSí\tO\n", cleanSummary, "LOC",
		[]string{"I-PER", "O", "vino\tO", "vino\tB-LOC"}},
	"comments under a header": {"TOKEN\tNE-FINE\tNOTE\n# a:b = c\nAna\tB-PER\t_\n# a:d = e\nRuíz\tI-PER\t_\nvino\tO\t_\n\n# a:b = d\nSí\tO\t_\n", cleanSummary, "LOC",
		[]string{"I-PER", "O", "vino\tO", "vino\tB-LOC"}},
	"inline":                {"Ana|PROPN|B-PER  Ruíz|PROPN|I-PER vino|VERB|O\nSí|INTJ|O\n", cleanSummary, "LOC", []string{"I-PER", "O", "VERB|O", "VERB|B-LOC"}},
	"inline, a word a line": {"Ana/B-PER\nRuíz/I-PER\nvino/O\n\nSí/O\n", cleanSummary, "LOC", []string{"I-PER", "O", "vino/O", "vino/B-LOC"}},
	"key in MISC": {"1\tAna\t_\t_\t_\t_\t_\t_\t_\tne=B-PER\n2\tRuíz\t_\t_\t_\t_\t_\t_\t_\tA=b|ne=I-PER\n3\tvino\t_\t_\t_\t_\t_\t_\t_\tne=O|A=c\n\n1\tSí\t_\t_\t_\t_\t_\t_\t_\tne=O\n",
		cleanSummary, "LOC", []string{"I-PER", "O", "O|A", "B-LOC|A"}},
	"CoNLL-U Plus": {"# global.columns = ID X:NE FORM UPOS\n1\tB-PER\tAna\tPROPN\n2\tI-PER\tRuíz\tPROPN\n3\tO\tvino\tVERB\n\n1\tO\tSí\tINTJ\n", cleanSummary, "LOC",
		[]string{"I-PER", "O", "O\tvino", "B-LOC\tvino"}},
	"Python lists": {"tokens,ner_tags\n\"['Ana', 'Ru\\xedz', \"\"vino\"\"]\",\"['B-PER', 'I-PER', 'O']\"\n['Sí'],['O']\n", cleanSummary, "LOC", []string{"'I-PER', 'O'", "'O', 'B-LOC'"}},
	"NumPy lists":  {"id,tokens,tags\n0,\"['Ana' 'Ruíz'\n 'vino']\",['B-PER' 'I-PER' 'O']\n1,['Sí'],['O']\n", cleanSummary, "LOC", []string{"'I-PER' 'O'", "'O' 'B-LOC'"}},
	"JSON array": {"[\n {\"tokens\": [\"Ana\", \"Ruíz\", \"vino\"], \"x\": \"}\\\"\",\n  \"tags\": [\"B-PER\", \"I-PER\", \"O\"]}, {\"tokens\": [\"Sí\"], \"tags\": [\"O\"]}\n]\n", cleanSummary, "LOC",
		[]string{`"I-PER", "O"`, `"O", "B-LOC"`}},
	"doccano":           {content: `{"id": 1, "text": "Ana Ruíz vino", "label": [[0, 9, "PER"]]}` + "\n" + `{"id": 2, "text": "Sí", "label": []}`, want: cleanSummary},
	"doccano's objects": {content: `{"text": "Ana Ruíz vino\nSí", "entities": [{"id": 4, "label": "PER", "start_offset": 0, "end_offset": 8}], "relations": []}`, want: cleanSummary},
	"spaCy":             {content: `{"text": "Ana Ruíz vino\nSí", "ents": [{"start":0,"end":8,"label":"PER"}], "tokens": [{"id": 0, "start": 0, "end": 3}]}`, want: cleanSummary},
	"strings":           {content: `{"text": "Ana Ruíz vino\nSí", "entities": [{"name": "Ana Ruíz", "category": "PER"}]}`, want: cleanSummary},
	"offsets in bytes":  {content: `{"text": "Ana Ruíz vino\nSí", "spans": [{"start": 0, "end": 9, "text": "Ana Ruíz", "label": "PER"}]}`, want: cleanSummary},
	"Prodigy":           {content: prodigy, want: cleanSummary},
	"Label Studio":      {content: labelStudio, want: cleanSummary},
	"its short export":  {content: `[{"text": "Ana Ruíz vino\nSí", "id": 1, "label": [{"start": 0, "end": 8, "text": "Ana Ruíz", "labels": ["PER"]}]}]`, want: cleanSummary},
}

const (
	prodigy = `{"text":"Ana Ruíz vino","_input_hash":1,"tokens":[{"text":"Ana","end":3},{"text":"Ruíz","end":8},{"text":"vino","end":13}],"spans":[{"start":0,"end":8,"token_start":0,"token_end":1,"label":"PER"}],"answer":"accept"}
{"text":"junk","_input_hash":2,"answer":"ignore"}
{"text":"Sí","_input_hash":3,"tokens":[{"text":"Sí","end":2}],"answer":"accept"}
`
	labelStudio = `[{"id": 1, "data": {"text": "Ana Ruíz vino"}, "predictions": [7], "annotations": [
  {"result": [{"type": "choices", "value": {"choices": ["ok"]}},
   {"from_name": "ner", "to_name": "body", "type": "labels", "value": {"start": 0, "end": 8, "text": "Ana Ruíz", "labels": ["PER"]}}]},
  {"was_cancelled": true, "result": []}]},
 {"id": 2, "data": {"text": "junk"}, "annotations": [{"was_cancelled": true, "result": []}]},
 {"id": 3, "data": {"text": "Sí"}, "annotations": [{"result": []}]}]`
)

func TestPublishedKindsReadAndTakeNewTags(t *testing.T) {
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(save(t, kind.content, corpus.File{}), corpus.NER)
			check(t, err)
			equal(t, summary(c), kind.want)
			words, tags := readWords(t, kind.content, corpus.File{}), c.Tags()
			if kind.changes != nil {
				equal(t, write(t, words, corpus.NER, tags), kind.content)
			}
			tags[0][1], tags[0][2] = "O", "B-"+cmp.Or(kind.newType, "LOC")
			written := write(t, words, corpus.NER, tags)
			if kind.changes != nil {
				equal(t, written, strings.NewReplacer(kind.changes...).Replace(kind.content))
			}
			again, err := corpus.ReadPredicted(save(t, written, corpus.File{}), corpus.NER)
			check(t, err)
			equal(t, again.Tags(), tags)
			equal(t, again.Format(), c.Format())
		})
	}
}

func TestSpansAreWholeWordsOfOneSentence(t *testing.T) {
	for content, want := range map[string]string{
		`{"text": "a pro-Ana rally", "label": [[6, 9, "PER"]]}`:                                        "a/O|pro-/O|Ana/B-PER|rally/O",
		`{"text": "In Ab. Ives. Yes", "label": [[3, 11, "LOC"]]}`:                                      "In/O|Ab/B-LOC|./I-LOC|Ives/I-LOC|./O ¶ Yes/O",
		`{"text": "😀 😀 Ana e\u0301 Bo", "label": [[6, 9, "PER"]]}`:                                     "😀/O|😀/O|Ana/B-PER|e\u0301/O|Bo/O",
		`{"text": "😀 😀 Ana e\u0301 Bo", "label": [[4, 7, "PER"]]}`:                                     "😀/O|😀/O|Ana/B-PER|e\u0301/O|Bo/O",
		`{"text": "😀😀 a b", "label": [[5, 6, "X"]]}`:                                                   "😀/O|😀/O|a/B-X|b/O",
		`{"text": "😀😀 a b", "spans": [{"start": 5, "end": 6, "label": "X"}]}`:                          "😀/O|😀/O|a/O|b/B-X",
		`{"text": "Bo Bo", "label": [[3, 5, "PER"], [0, 2, "PER"], [0, 2, "PER"]]}`:                    "Bo/B-PER|Bo/B-PER",
		`{"text": "Dr. Bo. Hi", "tokens": ["Dr.", "Bo", ".", "Hi"], "label": [[4, 6, "PER"]]}`:         "Dr./O|Bo/B-PER|./O|Hi/O",
		`{"text": "北京很大", "label": [[0, 2, "LOC"]]}`:                                                   "北/B-LOC|京/I-LOC|很/O|大/O",
		`{"text": "Bo left", "label": ["news"], "entities": [{"start": 0, "end": 2, "type": "name"}]}`: "Bo/B-name|left/O",
	} {
		c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
		check(t, err)
		equal(t, summary(c), want)
	}
	for content, want := range map[string]string{
		`{"text": "New York Post", "label": [[0, 13, "ORG"], [0, 8, "LOC"]]}`:             `overlap, "New York" as LOC and "New York Post" as ORG`,
		`{"text": "", "label": [[0, 3, "PER"]]}`:                                          "spans but no text",
		`{"text": "Bo", "label": [[0, 3, "PER"]]}`:                                        "outside the text",
		`{"text": "Bo left", "spans": [{"start": 3, "end": 5, "text": "Bo", "type": 1}]}`: "not the text that it quotes",
		strings.Replace(labelStudio, `[{"result": []}]`, "[]", 1):                         `in:6: task 3: "annotations" is missing`,
	} {
		_, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
		wantError(t, err, want)
	}
}

func TestATextsClassIsNotTakenForItsSpans(t *testing.T) {
	const content = `{"text":"Bo","label":[]}` + "\n" + `{"text":"Al","label":["news"]}`
	written := write(t, readWords(t, content, corpus.File{}), corpus.NER, [][]string{{"B-PER"}, {"B-PER"}})
	equal(t, regexp.MustCompile(`,"tokens.*"ner_tags":\["B-PER"\]`).ReplaceAllString(written, ""), content)
}

const classLabels = `{"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER", "I-PER"], "_type": "ClassLabel"}, "_type": "Sequence"}}}}`

func dataSet(t testing.TB, metadata string) string {
	t.Helper()
	type row struct {
		ID     string   `parquet:"id"`
		Tags   []int64  `parquet:"ner_tags,list"`
		Tokens []string `parquet:"tokens,list"`
	}
	var out bytes.Buffer
	rows := []row{{"a", []int64{1, 2, 0}, []string{"Ana", "Ruíz", "vino"}}, {"b", nil, nil}, {"c", []int64{0}, []string{"Sí"}}}
	check(t, parquet.Write(&out, rows, parquet.KeyValueMetadata("huggingface", metadata), parquet.MaxRowsPerRowGroup(2)))
	return out.String()
}

func TestParquet(t *testing.T) {
	c, err := corpus.ReadLabeled(save(t, dataSet(t, classLabels), corpus.File{}), corpus.NER)
	check(t, err)
	equal(t, summary(c), cleanSummary)
	equal(t, write(t, c, corpus.NER, c.Tags()), strings.ReplaceAll(clean, " ", "\t"))

	_, err = corpus.ReadWords(save(t, dataSet(t, "")[:200], corpus.File{}))
	wantError(t, err, "damaged Parquet")
}

func saveAs(t *testing.T, name, content string) corpus.File {
	t.Helper()
	file := save(t, content, corpus.File{})
	check(t, os.Rename(file.Path, file.Path+name))
	return corpus.File{Path: file.Path + name}
}

// advice matches a flag with a value that can be typed as it stands.
var advice = regexp.MustCompile(`--(format|columns|encoding|tag-names) ([a-z\d][\w,-]*\w|\d|O,[\w,-]+)`)

const wrapped = "Rain had filled the lower\nditches by the time that Bo\nEk woke again. Nobody in the\nhouse had heard it begin or\nthought of the hens out there.\n"

func TestAdviceWorksWhenFollowed(t *testing.T) {
	posts := "id,author,post\n1,al,Rain at noon.\n2,bo,\"So, we left.\"\n3,cy,It is dry.\n"
	for name, test := range map[string]struct {
		extension, content string
		task               corpus.Task
		want               string // after the first advice; all others must be accepted too
	}{
		"posts":                 {"", posts, "", "Rain|at|noon|. ¶ So|,|we|left|. ¶ It|is|dry|."},
		"posts, no header":      {".csv", "al,Rain at noon.\nbo,It is dry.\n", "", "Rain|at|noon|. ¶ It|is|dry|."},
		"names or words":        {".csv", "Ana,ana\nvino,venir\n", "", "Ana|vino"},
		"columns or text":       {"", "casa n\nva v\n\nel d\n", "", "casa|va ¶ el"},
		"unknown layout":        {"", "Ana B-PER vino O\nSí O\n", "", "Ana|B-PER|vino|O ¶ Sí|O"},
		"headings":              {"", "Annex D\nRoom F\n", "", "Annex|Room"},
		"wrapped":               {"", wrapped, "", "Rain|had|filled|the|lower|ditches|by|the|time|that|Bo|Ek|woke|again|. ¶ Nobody|in|the|house|had|heard|it|begin|or|thought|of|the|hens|out|there|."},
		"spans under a new key": {"", `{"text": "Bo left", "label": [], "marks": [[0, 2, "PER"]]}`, corpus.NER, "Bo/B-PER|left/O"},
		"tags under a new key":  {"", `{"tokens": ["Bo", "left"], "bio": ["B-PER", "O"]}`, corpus.NER, "Bo/B-PER|left/O"},
		"two controls":          {"", `{"text": "Bo", "annotation_id": 1, "who": [{"start": 0, "end": 2, "labels": ["PER"]}], "how": [{"start": 0, "end": 2, "labels": ["NEW"]}]}`, corpus.NER, "Bo/B-PER"},
		"markup":                {"", "Vi a <PER>Ana</PER>\n", "", "Vi|a|<|PER|>|Ana|<|/|PER|>"},
		"Chinese":               {"", "他们 明天 回家\n我们 去 北京 了\n", "", "他们|明天|回家 ¶ 我们|去|北京|了"},
		"short Chinese":         {"", "他们明天回家\n我们都去北京\n", "", "他们明天回家 ¶ 我们都去北京"},
		"Thai":                  {"", "วันนี้อากาศดีมากเลย\n", "", "วันนี้อากาศดีมากเลย"},
		"Latin-1":               {"", "Ru\xedz O\n", corpus.NER, "Ruíz/O"},
		"UTF-16":                {"", utf16LE("Ana O\n"), "", ""},
		"wrong extension":       {".conllu", clean, corpus.NER, cleanSummary},
		"two tag columns":       {"", "a B-PER O\nb O O\n", corpus.NER, "a/B-PER|b/O"},
		"a tag of my own":       {"", "a NOUN\nb VERB\nc IDEO\n", corpus.POS, "a/NOUN|b/VERB|c/IDEO"},
		"and in JSON":           {"", `{"tokens": ["a", "b", "c"], "upos": ["NOUN", "VERB", "IDEO"]}`, corpus.POS, "a/NOUN|b/VERB|c/IDEO"},
		"numbers":               {"", numberedJSON, corpus.NER, cleanSummary},
		"numbered lists":        {"", "tokens,ner_tags\n['Ana' 'Ruíz' 'vino'],[1 2 0]\n['Sí'],[0]\n", corpus.NER, cleanSummary},
		"numbered Parquet":      {"", dataSet(t, "{}"), corpus.NER, cleanSummary},
	} {
		t.Run(name, func(t *testing.T) {
			read := func(file corpus.File) (*corpus.Corpus, error) {
				if test.task == "" {
					return corpus.ReadWords(file)
				}
				return corpus.ReadLabeled(file, test.task)
			}
			file := saveAs(t, test.extension, test.content)
			_, refusal := read(file)
			if refusal == nil || !advice.MatchString(refusal.Error()) {
				t.Fatalf("got %v, want advice", refusal)
			}
			for i, flag := range advice.FindAllStringSubmatch(refusal.Error(), -1) {
				advised := file
				options := map[string]*string{"format": &advised.Format, "columns": &advised.Columns, "encoding": &advised.Encoding, "tag-names": &advised.TagNames}
				*options[flag[1]] = flag[2]
				c, err := read(advised)
				check(t, err)
				if i == 0 && test.want != "" {
					equal(t, summary(c), test.want)
				}
			}
		})
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"#FORMAT=WebAnno TSV 3.2\n\n#Text=Ana\n1-1\t0-3\tAna\tPER\n":      "CoNLL 2002",
		"#begin document (a); part 000\na 0 0 Ana NNP * (PERSON)\n":       "CoNLL-2012",
		"\\_sh v3.0 400 Text\n\n\\ref 01\n\\tx ka ru\n\\ge go home\n":     "Toolbox",
		`[["Bo \"left\"", {"entities": [[0, 2, "PER"]]}]]`:                "spaCy's list of pairs",
		"TRAIN = [\n  ('Bo left', {'entities': [(0, 2, 'PER')]}),\n]\n":   "spaCy's list of pairs",
		`{"classes": ["PER"], "annotations": [["Bo", {"entities": []}]]}`: "spaCy's list of pairs",
		`{"tokenized_text": ["Bo", "left"], "ner": [[0, 0, "PER"]]}`:      "GLiNER",
		"T1\tPER 0 3\tAna\n":                    "brat",
		"<?xml version=\"1.0\"?>\n<s>Ana</s>\n": "XML",
		"\xfd7zXZ\x00\x00":                      "xz",
		"a O\n\xed\xa0\xbd\xed\xb8\x80 O\n":     "in:2: the bytes ED A0 BD are half",
		"Ruíz O\nRu\xedz O\n":                   "in:2: the byte ED is not UTF-8, as the text before",
		"tokens,tags\n['a' 'b' 'c' ... 'x' 'y' 'z'],['O' 'O' ... 'O' 'O']\n": "cut short",
	} {
		_, err := corpus.ReadWords(save(t, content, corpus.File{}))
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "latin1") {
			t.Errorf("%v blames Latin-1", err)
		}
	}
}

func TestBadRowsAreReportedTogether(t *testing.T) {
	for name, content := range map[string]string{
		"widths": "a O\nb\nc O\nd\ne O\n",
		"tags":   "a O\nb PER\nc O\nd _\ne B-LOC\n",
		"sheet":  "word,tag\n,O\na,O\nb,O,O\n",
		"JSON":   `{"tokens": ["a"], "tags": ["O"]}` + "\n{\n\n" + `{"tokens": [""]}`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
			wantError(t, err, "in:2: ", "in:4: ")
			equal(t, strings.Count(err.Error(), "\n"), 1)
		})
	}
	_, err := corpus.ReadWords(save(t, strings.Repeat("a O\nb O\nc\n", 50), corpus.File{}))
	wantError(t, err, "in:30: ", "more such mistakes")
	equal(t, strings.Count(err.Error(), "\n"), 10)
}

func TestPredictionsSpareGoldAndProse(t *testing.T) {
	tags := [][]string{{"B-LOC", "O"}}
	for content, want := range map[string]string{
		"word,gold,pred\nAna,B-PER,\nvino,O,\n":      "word,gold,pred\nAna,B-PER,B-LOC\nvino,O,O\n",
		"word,pred,gold\nAna,O,B-PER\nvino,B-X,O\n":  "word,pred,gold\nAna,B-LOC,B-PER\nvino,O,O\n",
		"word,True Label\nAna,B-PER\nvino,O\n":       "word,True Label,pred\nAna,B-PER,B-LOC\nvino,O,O\n",
		"word,tag\n=cmd|' /C calc'!A0,O\n-ing,B-X\n": "word,tag\n'=cmd|' /C calc'!A0,B-LOC\n-ing,O\n",
	} {
		equal(t, write(t, readWords(t, content, corpus.File{}), corpus.NER, tags), want)
	}
	c := readWords(t, strings.Repeat("Ana went to Lugo\nBo came from Vigo\n", 8), corpus.File{})
	equal(t, c.Format(), corpus.FormatText)
	equal(t, c.WordCount(), 64)
}
