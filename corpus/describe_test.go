package corpus_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func describe(t *testing.T, content string, options corpus.File) corpus.Description {
	t.Helper()
	file := save(t, content, options)
	d, err := corpus.Describe(file)
	check(t, err)
	d.File = "in"
	for i := range d.Labels {
		d.Labels[i].Problem = strings.TrimPrefix(d.Labels[i].Problem, file.Path)
	}
	return d
}

func TestDescribeForPeopleAndScripts(t *testing.T) {
	d := describe(t, gzipped(t, utf16LE("\ufeff"+exports["Kaggle"])), corpus.File{})
	equal(t, d.String(), `file:      in
format:    csv with ",", utf-16le, gzipped
columns:   words in column 2 ("Word"), sentence ids in column 1 ("Sentence #"), ner labels in column 4 ("Tag"), pos labels in column 3 ("POS")
sentences: 2
words:     4
longest:   3 words, at line 2
ner:       IOB2; PER 1
pos:       other; NNP 2, UH 1, VBD 1`)

	written, err := json.Marshal(describe(t, cleanJSON, corpus.File{}))
	check(t, err)
	equal(t, string(written), `{"file":"in","format":"jsonl","encoding":"utf-8","gzipped":false,"raw_text":false,`+
		`"columns":[{"holds":"words","name":"tokens"},{"holds":"ner labels","name":"ner_tags"}],"sentences":2,"words":4,`+
		`"longest_sentence":3,"longest_sentence_line":1,"labels":[{"task":"ner","scheme":"IOB2","counts":{"PER":1}}]}`)
}

func TestDescribeFindsEachTasksLabels(t *testing.T) {
	for name, test := range map[string]struct{ columns, content, want string }{
		"treebank":     {"", treebank, "pos universal; ADP 1, DET 1, NUM 1, SYM 1|dep case 1, det 1, nummod 1, root 1"},
		"many parts":   {"", strings.Repeat("a I-LOC\nb I-LOC\n\n", 2500) + "c I-PER\n", "ner IOB1; LOC 2500, PER 1"},
		"named column": {"1,2", clean, "ner IOB2; PER 1"},
		"raw text":     {"", "Ana came home.\n", ""},
		"no spans yet": {"", `{"text": "Ana", "label": []}`, ""},
		"no tags yet":  {"", "word,tag\nAna,\n", ""},
		"blank tag":    {"", strings.Replace(idSheet, "I-PER", "", 1), `ner not usable: :3: "Ruíz" has no tag`},
		"two columns":  {"", "a B-PER B-PER\nb O O\n", "ner not usable: :1: columns 2 and 3"},
		"numbers":      {"", numberedJSON, `ner not usable: :1: the tags in "ner_tags" are numbers`},
	} {
		t.Run(name, func(t *testing.T) {
			var found []string
			for _, labels := range describe(t, test.content, corpus.File{Columns: test.columns}).Labels {
				found = append(found, string(labels.Task)+" "+labels.String())
			}
			if got := strings.Join(found, "|"); !strings.HasPrefix(got, test.want) || len(found) != len(strings.FieldsFunc(test.want, func(r rune) bool { return r == '|' })) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestADescriptionSaysWhenAFileIsUnusable(t *testing.T) {
	wantError(t, describe(t, strings.Replace(idSheet, "I-PER", "", 1), corpus.File{}).Err(), "has no tag")
	open := describe(t, strings.Replace(idSheet, "I-PER", "?", 1), corpus.File{})
	check(t, open.Err())
	equal(t, open.Labels[0].String(), "IOB2; PER 1; 1 words left open")
}
