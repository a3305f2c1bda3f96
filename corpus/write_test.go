package corpus_test

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

func TestWrite(t *testing.T) {
	const entities = "B-PER I-PER B-PER"
	for name, test := range map[string]struct {
		task                corpus.Task
		content, tags, want string
	}{
		"IOB1":         {corpus.NER, "a I-LOC\nb O\nc O\n", entities, "a I-PER\nb I-PER\nc B-PER\n"},
		"BIOES":        {corpus.NER, "a S-LOC\nb O\nc O\n", entities, "a B-PER\nb E-PER\nc S-PER\n"},
		"BILOU":        {corpus.NER, "a U-LOC\nb O\nc O\n", entities, "a B-PER\nb L-PER\nc U-PER\n"},
		"word list":    {corpus.NER, "a\r\nb \r\nc", entities, "a\tB-PER\r\nb\tI-PER \r\nc\tB-PER"},
		"placeholders": {corpus.NER, "a _\nb _\nc _\n", entities, "a B-PER\nb I-PER\nc B-PER\n"},
		"other task":   {corpus.POS, "a B-PER\nb O\n", "PROPN VERB", "a B-PER PROPN\nb O VERB\n"},
		"lemmas stay":  {corpus.POS, "Dogs\tdog\nran\trun\n", "NOUN VERB", "Dogs\tdog\tNOUN\nran\trun\tVERB\n"},
		"text for NER": {corpus.NER, "\ufeffAna vino.\r\n", "B-PER O O", "\ufeffAna\tB-PER\r\nvino\tO\r\n.\tO\r\n\r\n"},
		"text for POS": {corpus.POS, "Ana vino.\n", "PROPN VERB PUNCT", "# sent_id = 1\n# text = Ana vino.\n" +
			"1\tAna\t_\tPROPN\t_\t_\t_\t_\t_\t_\n2\tvino\t_\tVERB\t_\t_\t_\t_\t_\tSpaceAfter=No\n3\t.\t_\tPUNCT\t_\t_\t_\t_\t_\t_\n\n"},
		"treebank for POS": {corpus.POS, treebank, "X DET SYM ADJ", strings.NewReplacer("ADP", "X", "NUM", "ADJ").Replace(treebank)},
		"treebank for NER": {corpus.NER, treebank, "O B-ORG I-ORG O", strings.NewReplacer(
			"case\t_\t_", "case\t_\tNER=O", "=No", "=No|NER=B-ORG", "root\t_\t_", "root\t_\tNER=I-ORG", "nummod\t_\t_", "nummod\t_\tNER=O").Replace(treebank)},
	} {
		t.Run(name, func(t *testing.T) {
			tags := [][]string{strings.Fields(test.tags)}
			equal(t, write(t, readWords(t, test.content, corpus.File{}), test.task, tags), test.want)

			again, err := corpus.ReadLabeled(save(t, test.want, corpus.File{}), test.task)
			check(t, err)
			equal(t, again.Tags(), tags)
			equal(t, write(t, again, test.task, tags), test.want)
		})
	}
}

func TestWriteRefusesWhatWouldDamageTheFile(t *testing.T) {
	c := readWords(t, "a O\n", corpus.File{Encoding: "latin1"})
	for want, predictions := range map[string][]corpus.Prediction{
		"0 predictions":    nil,
		"2 predicted tags": {{Tags: []string{"O", "O"}}},
		"LABEL_0":          {{Tags: []string{"LABEL_0"}}},
		"in latin1":        {{Tags: []string{"B-人"}}},
	} {
		wantError(t, c.Write(io.Discard, corpus.NER, predictions), want)
	}
	wantError(t, readWords(t, "a B-PER B-PER\nb O O\n", corpus.File{}).CheckWritable(corpus.NER), "--columns")
}

func TestWriteJSONL(t *testing.T) {
	var out strings.Builder
	check(t, readWords(t, clean, corpus.File{}).WriteJSONL(&out, corpus.NER, []corpus.Prediction{
		{Tags: []string{"B-PER", "I-PER", "O"}, Confidences: []float32{0.9, 0.5, 1}},
		{Tags: []string{"O"}, Confidences: []float32{1}},
	}))
	equal(t, out.String(), `{"words":["Ana","Ruíz","vino"],"labels":["B-PER","I-PER","O"],"confidences":[0.9,0.5,1],"entities":[{"type":"PER","start":0,"end":2,"text":"Ana Ruíz"}]}
{"words":["Sí"],"labels":["O"],"confidences":[1],"entities":[]}
`)
}

func TestWrittenFilesReadBack(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "Ruíz", "#", "#tag", "_", "7", "2-3", ",", ";", `"`, "=", "{", "O", "\u200e", "中"})
	tag := rapid.SampledFrom([]string{"O", "B-PER", "I-PER", "B-LOC", "I-LOC"})
	rapid.Check(t, func(r *rapid.T) {
		lines := []string{"an ordinary sentence so that most of the words are words"}
		for _, words := range rapid.SliceOfN(rapid.SliceOfN(word, 1, 3), 1, 3).Draw(r, "words") {
			lines = append(lines, strings.Join(words, " "))
		}
		c := readWords(t, strings.Join(lines, "\n"), corpus.File{Format: corpus.FormatTokens})
		var tags [][]string
		for _, sentence := range c.Sentences {
			tags = append(tags, rapid.SliceOfN(tag, len(sentence.Words), len(sentence.Words)).Draw(r, "tags"))
		}
		again, err := corpus.ReadLabeled(save(t, write(t, c, corpus.NER, tags), corpus.File{}), corpus.NER)
		check(r, err)
		check(r, corpus.SameWords(c, again))
		for i, sentence := range again.Sentences {
			equal(r, corpus.Spans(sentence.Tags), corpus.Spans(tags[i]))
		}
	})
}

func TestAnyInputGivesWordsOrNamesTheFile(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "1", "2", "O", "B-X", "NOUN", "_", "#", "# ", ",", `"`, "[", " ", " ", "\t", "\n", "\n", "\r", "\u00a0", "\ufeff", "-DOCSTART-", treebank})
	rapid.Check(t, func(r *rapid.T) {
		file := save(t, strings.Join(rapid.SliceOf(part).Draw(r, "parts"), ""), corpus.File{
			Format:  rapid.SampledFrom([]string{"", "", "conllu", "columns", "csv", "jsonl", "text", "tokens"}).Draw(r, "format"),
			Columns: rapid.SampledFrom([]string{"", "", "2", "2,1"}).Draw(r, "columns"),
		})
		_, _, scoredErr := corpus.ReadScored(file, corpus.NER)
		_, labeledErr := corpus.ReadLabeled(file, corpus.POS)
		_, treesErr := corpus.ReadLabeled(file, corpus.Dep)
		c, err := corpus.ReadWords(file)
		for _, err := range []error{scoredErr, labeledErr, treesErr, err} {
			if err != nil {
				wantError(r, err, file.Path)
			}
		}
		if err == nil && c.WordCount() == 0 {
			r.Error("no words and no error")
		}
	})
}
