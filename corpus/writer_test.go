package corpus_test

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

var (
	tasks         = []corpus.Task{corpus.NER, corpus.POS, corpus.Dep}
	outputFormats = []string{"columns", "conllu", "csv", "xlsx", "jsonl", "label-studio", "doccano"}
)

// drawRecord starts with plain words, since a file of nothing but tags and numbers is rightly doubted.
func drawRecord(r *rapid.T, task corpus.Task, mayBeOpen, isSure bool) corpus.Record {
	odd := rapid.SampledFrom([]string{"a", "e\u0301", "😀", "#", "#tag", "_", "7", "2-3", "26 000", ",", ";", `"`, "=cmd|x", "'=", "-", "?", "{", "O", "Dr.", "中", "word", "<b>"})
	record := corpus.Record{Words: append([]string{"Ana", "vino", "hoy"}, rapid.SliceOfN(odd, 0, 3).Draw(r, "words")...)}
	var labels corpus.Prediction
	for i := range record.Words {
		choices := map[corpus.Task][]string{corpus.NER: {"O", "B-PER", "B-work of art"}, corpus.POS: {"NOUN", "X", "VERB"}, corpus.Dep: {"nmod:poss", "root"}}[task]
		if i > 0 && task == corpus.NER && strings.HasSuffix(labels.Tags[i-1], "-PER") {
			choices = append(choices, "I-PER")
		}
		lowestHead := 0
		if mayBeOpen && i > 1 {
			choices, lowestHead = append(choices, corpus.Open), corpus.OpenHead
		}
		labels.Tags = append(labels.Tags, pick(r, "tag", choices...))
		if task == corpus.Dep {
			labels.Heads = append(labels.Heads, rapid.IntRange(lowestHead, i).Draw(r, "head"))
		}
		if !isSure {
			labels.Confidences = append(labels.Confidences, pick[float32](r, "confidence", 0.25, 1))
		}
	}
	record.Labels = map[corpus.Task]corpus.Prediction{task: labels}
	return record
}

func TestEveryWrittenFormatReadsBack(t *testing.T) {
	for _, format := range outputFormats {
		for _, task := range tasks {
			if _, err := corpus.NewWriter(io.Discard, format, task); err != nil {
				wantError(t, err, "can't hold", "conllu, csv, xlsx or jsonl")
				continue
			}
			t.Run(format+" "+string(task), rapid.MakeCheck(func(r *rapid.T) {
				var out strings.Builder
				writer, err := corpus.NewWriter(&out, format, task)
				check(r, err)
				mayBeOpen, isSure := rapid.Bool().Draw(r, "open"), rapid.Bool().Draw(r, "sure")
				var want []corpus.Sentence
				for range rapid.IntRange(1, 3).Draw(r, "sentences") {
					record := drawRecord(r, task, mayBeOpen, isSure)
					check(r, writer.Write(record))
					want = append(want, corpus.Sentence{Words: record.Words, Tags: record.Labels[task].Tags, Heads: record.Labels[task].Heads})
				}
				check(r, writer.Close())
				read := corpus.ReadLabeled
				if mayBeOpen {
					read = corpus.ReadPartial
				}
				c, err := read(save(t, out.String(), corpus.File{}), task)
				check(r, err)
				for i := range c.Sentences {
					c.Sentences[i].Line, c.Sentences[i].Wording = 0, nil
				}
				equal(r, c.Sentences, want)
			}))
		}
	}
}

// Whatever joins words to tags, the file is read with them or refused.
func TestNoTaggedFileIsTakenForRawText(t *testing.T) {
	tagSets := [][]string{
		{"B-PER", "I-PER", "O"}, {"B_LOC", "O", "O"}, {"B-ORG", "0", "0"}, {"PER-B", "O"}, {"b-per", "o"}, {"NOUN", "VERB", "DET"},
	}
	wordALine := append([][]string{{"B", "I", "O"}, {"PER", "O", "O"}, {"NN", "VBZ", "DT"}, {"n", "v", "adj"}, {"Noun", "Verb"}}, tagSets...)
	rapid.Check(t, func(r *rapid.T) {
		tags, joint, between, ending := pick(r, "tags", tagSets...), pick(r, "joint", " ", "\t", ",", ";", "/", "|", "_", ":", " | "), " ", "\n"
		if rapid.Bool().Draw(r, "a word a line") {
			between, ending = "\n", "\n\n"
			if strings.Contains(" \t/", joint) {
				tags = pick(r, "any tags", wordALine...)
			}
		}
		tagFirst := between == "\n" && tags[0] == "B-PER" && rapid.Bool().Draw(r, "tag first")
		var text strings.Builder
		for range rapid.IntRange(3, 6).Draw(r, "sentences") {
			var items []string
			for i := range rapid.IntRange(4, 6).Draw(r, "words") {
				pair := []string{pick(r, "word", "casa", "Ana", "vino", "de", "sol"), tags[i%len(tags)]}
				if tagFirst {
					slices.Reverse(pair)
				}
				items = append(items, strings.Join(pair, joint))
			}
			text.WriteString(strings.Join(items, between) + ending)
		}
		c, err := corpus.ReadWords(saveAs(t, pick(r, "extension", "", ".txt", ".csv", ".conll"), text.String()))
		if err != nil {
			return
		}
		for _, sentence := range c.Sentences {
			for _, word := range sentence.Words {
				if !slices.Contains([]string{"casa", "Ana", "vino", "de", "sol"}, word) {
					r.Fatalf("%q is read as %s, with the word %q", &text, c.Format(), word)
				}
			}
		}
	})
}

func predict(t *testing.T, input corpus.File, task corpus.Task, named, path string, predictions ...corpus.Prediction) string {
	t.Helper()
	var out strings.Builder
	stream := openStream(t, input)
	output, err := stream.NewOutput(&out, task, named, path)
	check(t, err)
	check(t, output.Write(partsOf(t, stream)[0], predictions))
	check(t, output.Close())
	return out.String()
}

func TestTheOutputsExtensionChoosesItsFormat(t *testing.T) {
	entity := corpus.Prediction{Tags: []string{"B-PER", "O"}}
	for _, test := range []struct{ content, named, path, want string }{
		{"Ana O\nvino O\n", "", "out.txt", "Ana B-PER\nvino O\n"},
		{"Ana O\nvino O\n", "", "out.tsv", "Ana B-PER\nvino O\n"},
		{"Ana O\nvino O\n", "columns", "out.csv", "Ana\tB-PER\nvino\tO\n\n"},
		{"Ana O\nvino O\n", "", "out.CSV", "\ufeffsentence_id,word,ner\n1,Ana,B-PER\n1,vino,O\n"},
		{"word;tag\nAna;\nvino;\n", "", "out.csv", "word;tag\nAna;B-PER\nvino;O\n"},
		{`{"tokens":["Ana","vino"]}`, "", "out.json", `{"tokens":["Ana","vino"],"ner_tags":["B-PER","O"]}`},
		{"😀 Ana\n", "doccano", "-", `{"text":"😀 Ana","label":[[0,2,"PER"]],"tokens":["😀","Ana"]}` + "\n"},
		{"😀  Ana\n", "", "out.json", "[\n" + `{"data":{"text":"😀  Ana","tokens":["😀","Ana"]},"predictions":[{"model_version":"polyview","result":[` +
			`{"id":"r1","from_name":"label","to_name":"text","type":"labels","value":{"start":0,"end":1,"text":"😀","labels":["PER"]}}]}]}` + "\n]\n"},
	} {
		equal(t, predict(t, save(t, test.content, corpus.File{}), corpus.NER, test.named, test.path, entity), test.want)
	}
	_, err := corpus.NewWriter(io.Discard, "xml")
	wantError(t, err, "--output-format", "label-studio")
	_, err = openStream(t, save(t, clean, corpus.File{})).NewOutput(io.Discard, corpus.NER, "", "out.parquet")
	wantError(t, err, "out.parquet: ", ".csv")
}

func TestASheetMarksDoubtAndHasNoFormulas(t *testing.T) {
	tree := corpus.Prediction{Tags: []string{"root", "obj", "-x"}, Heads: []int{0, 1, 1}, Confidences: []float32{0.99, 0.5, 0.8}}
	written := predict(t, save(t, "=cmd|x @a;=b -\n", corpus.File{Format: corpus.FormatTokens}), corpus.Dep, "", "out.csv", tree)
	rows, err := csv.NewReader(strings.NewReader(written)).ReadAll()
	check(t, err)
	equal(t, fmt.Sprint(rows), "[[\ufeffsentence_id word_id word head deprel doubtful confidence] [1 1 '=cmd|x 0 root  0.990] [1 2 '@a;=b 1 obj check 0.500] [1 3 - 1 '-x  0.800]]")
}

func TestLabelStudioConfigKeepsTypesAsText(t *testing.T) {
	var view struct {
		Labels []struct {
			Value string `xml:"value,attr"`
		} `xml:"Labels>Label"`
	}
	check(t, xml.Unmarshal([]byte(corpus.LabelStudioConfig([]string{"PER", `R&D "<x>"`})), &view))
	equal(t, fmt.Sprint(view.Labels), `[{PER} {R&D "<x>"}]`)
}

func TestConvertKeepsWhatTheFormatCanHold(t *testing.T) {
	for format, want := range map[string]string{"": "[pos dep] []", "csv": "[pos dep] []", "jsonl": "[pos dep] []", "columns": "[pos] [dep]", "doccano": "[] [pos dep]"} {
		var out strings.Builder
		done, err := openStream(t, save(t, treebank, corpus.File{})).Convert(t.Context(), &out, format, "")
		check(t, err)
		equal(t, fmt.Sprint(done.Kept, done.Dropped), want)
		equal(t, summary(readWords(t, out.String(), corpus.File{})), "de|el|_|26 000")
		for _, task := range done.Kept {
			original, err := corpus.ReadLabeled(save(t, treebank, corpus.File{}), task)
			check(t, err)
			again, err := corpus.ReadLabeled(save(t, out.String(), corpus.File{}), task)
			check(t, err)
			equal(t, fmt.Sprint(again.Tags(), again.Sentences[0].Heads), fmt.Sprint(original.Tags(), original.Sentences[0].Heads))
		}
	}
}
