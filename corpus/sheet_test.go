package corpus_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

const (
	cleanSummary = "Ana/B-PER|Ruíz/I-PER|vino/O ¶ Sí/O"
	cleanSheet   = "word,tag\nAna,B-PER\nRuíz,I-PER\nvino,O\n,\nSí,O\n"
	idSheet      = "sentence_id,word,tag\n1,Ana,B-PER\n1,Ruíz,I-PER\n1,vino,O\n2,Sí,O\n"
)

func withoutHeader(sheet string) string { return sheet[strings.Index(sheet, "\n")+1:] }

var exports = map[string]string{
	"empty rows":            cleanSheet,
	"ids":                   idSheet,
	"no header":             withoutHeader(cleanSheet),
	"ids and no header":     withoutHeader(idSheet),
	"blank lines":           strings.Replace(cleanSheet, "\n,\n", "\n\n", 1),
	"Kaggle":                "Sentence #,Word,POS,Tag\nSentence: 1,Ana,NNP,B-PER\n,Ruíz,NNP,I-PER\n,vino,VBD,O\nSentence: 2,Sí,UH,O\n",
	"Kaggle and no header":  "Sentence: 1,Ana,B-PER\n,Ruíz,I-PER\n,vino,O\nSentence: 2,Sí,O\n",
	"plain id":              strings.Replace(idSheet, "sentence_id", "id", 1),
	"ids within documents":  "doc,sent,token,ner\na,1,Ana,B-PER\na,1,Ruíz,I-PER\na,1,vino,O\nb,1,Sí,O\n",
	"word numbers":          "id,form,label\n1,Ana,B-PER\n2,Ruíz,I-PER\n3,vino,O\n1,Sí,O\n",
	"pandas index":          ",word,tag\n0,Ana,B-PER\n1,Ruíz,I-PER\n2,vino,O\n3,,\n4,Sí,O\n",
	"stray empty row":       strings.Replace(idSheet, "1,vino", ",,\n1,vino", 1),
	"titles":                "Galician news,,\nAuthor,Jo,\n,,\n" + idSheet,
	"title and no header":   "My small corpus,\n" + withoutHeader(cleanSheet),
	"header in capitals":    strings.Replace(idSheet, "sentence_id,word,tag", " Sentence ID , WORD ,NER Tag", 1),
	"header in any tongue":  strings.Replace(idSheet, "sentence_id,word,tag", "Jumla,Kalma,Alama", 1),
	"repeated header":       strings.Replace(cleanSheet, "\n,\n", "\nword,tag\n", 1),
	"tag first":             "tag,word,sentence\nB-PER,Ana,1\nI-PER,Ruíz,1\nO,vino,1\nO,Sí,2\n",
	"notes":                 "word,tag,note\nAna,B-PER,\"two\n\nlines, \"\"so\"\"\"\nRuíz,I-PER\nvino,O,5\" disk\n,,\nSí,O,\n",
	"all quoted":            "\"Ana\",\"B-PER\"\n\"Ruíz\",\"I-PER\"\n\"vino\",\"O\"\n\"\",\"\"\n\"Sí\",\"O\"\n",
	"space after delimiter": strings.ReplaceAll(idSheet, ",", ", "),
	"trailing delimiter":    strings.ReplaceAll(idSheet, "\n", ",\n"),
	"sep line":              "sep=,\n" + cleanSheet,
	"comment":               "# made by hand\n" + cleanSheet,
	"DOCSTART":              strings.Replace(cleanSheet, "\n,\n", "\n-DOCSTART-,O\n", 1),
}

func TestExportsReadAsTheColumnFileAndWriteBackUnchanged(t *testing.T) {
	for name, export := range exports {
		for _, delimiter := range []string{",", ";", "\t"} {
			t.Run(name+delimiter, func(t *testing.T) {
				text := strings.ReplaceAll(export, ",", delimiter)
				for _, content := range []string{text, utf16LE("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")), strings.TrimSuffix(text, "\n")} {
					c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
					check(t, err)
					equal(t, summary(c), cleanSummary)
					equal(t, write(t, readWords(t, content, corpus.File{}), corpus.NER, c.Tags()), content)
				}
			})
		}
	}
}

func TestReadLabeledExports(t *testing.T) {
	for name, test := range map[string]struct {
		task                   corpus.Task
		columns, content, want string
	}{
		"lower case":           {corpus.NER, "", "Ana,b-per\nRuíz,i-per\nvino,o\n", "Ana/B-PER|Ruíz/I-PER|vino/O"},
		"lower case and tabs":  {corpus.NER, "", "Ana\tb-per\nRuíz\ti-per\nvino\to\n", "Ana/B-PER|Ruíz/I-PER|vino/O"},
		"mixed case":           {corpus.NER, "", "Ana,B-per\nRuíz,I-PER\nLugo,B-Loc\n", "Ana/B-PER|Ruíz/I-PER|Lugo/B-LOC"},
		"types' own case":      {corpus.NER, "", "Up,B-creative-work\nII,i-Creative-work\n", "Up/B-creative-work|II/I-creative-work"},
		"universal tags":       {corpus.POS, "", "word;tag\nAna;propn\nvino;Verb\n", "Ana/PROPN|vino/VERB"},
		"other tags":           {corpus.POS, "", "word,tag\nAna,n\nvino,v\n", "Ana/n|vino/v"},
		"Penn tags":            {corpus.POS, "", "The,DT\ndog,NN\nran,VBD\n.,.\n", "The/DT|dog/NN|ran/VBD|./."},
		"Kaggle's POS":         {corpus.POS, "", exports["Kaggle"], "Ana/NNP|Ruíz/NNP|vino/VBD ¶ Sí/UH"},
		"odd words":            {corpus.NER, "", "word,tag\n\",\",O\n\"\"\"\",O\n#,O\n#tag,O\n26 000,O\n=1+1,O\n007,O\n", `,/O|"/O|#/O|#tag/O|26 000/O|=1+1/O|007/O`},
		"Excel's tabs":         {corpus.NER, "", "a\tO\n\",\"\tO\n\"\"\"\"\tO\n", `a/O|,/O|"/O`},
		"pandas' tabs":         {corpus.NER, "", "a\tO\n\t\n\"\"\"\"\tO\n", `a/O ¶ "/O`},
		"a column file":        {corpus.NER, "", "a\tO\n\n\"\"\"\"\tO\n", `a/O ¶ """"/O`},
		"ids in a column file": {corpus.NER, "2,3", "d1\t\"a\tO\nd1\tb\tO\n\nd1\tc\tO\n", `"a/O|b/O ¶ c/O`},
		"unquoted tabs":        {corpus.NER, "", "word\ttag\n\"\tO\na\tO\n\"\tO\n", `"/O|a/O|"/O`},
		"unquoted commas":      {corpus.NER, "", "word,tag\n\",O\na,O\n\",O\n", `"/O|a/O|"/O`},
		"stated delimiter":     {corpus.NER, "", "sep=|\nAna|B-PER\n,|O\n", "Ana/B-PER|,/O"},
		"columns by name":      {corpus.NER, "kalma,b", "Kalma,A,B\nAna,O,B-PER\n", "Ana/B-PER"},
		"columns by number":    {corpus.NER, "1,3", "word,gold,guess\nAna,O,B-PER\n", "Ana/B-PER"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(save(t, test.content, corpus.File{Columns: test.columns}), test.task)
			check(t, err)
			equal(t, summary(c), test.want)
		})
	}
}

func TestBadExportsNameRowAndRemedy(t *testing.T) {
	for name, test := range map[string]struct{ content, line, remedy string }{
		"blank tag":           {strings.Replace(idSheet, "I-PER", "", 1), ":3", `"Ruíz" has no tag in column 3 ("tag")`},
		"blank first tag":     {strings.Replace(withoutHeader(cleanSheet), "B-PER", "", 1), ":1", "tag every word"},
		"only entities typed": {"word,tag\nAna,B-PER\nvino,\nayer,\n", ":3", "tag every word"},
		"blank word":          {strings.Replace(idSheet, "Ruíz", "", 1), ":3", "no word"},
		"unquoted comma":      {strings.Replace(idSheet, "Ruíz", "3,5", 1), ":3", "put quotes"},
		"unclosed quote":      {strings.Replace(idSheet, "Ruíz", `"Ruíz`, 1), ":3", "does not close"},
		"quote on line 1":     {`"` + withoutHeader(cleanSheet), ":1", "does not close"},
		"two stray quotes":    {"word,tag\n\"Ana,O\nvino\",O\n", ":2", "line break"},
		"formula's remains":   {strings.Replace(idSheet, "Ruíz", "#NAME?", 1), ":3", "as text"},
		"unknown header":      {strings.Replace(cleanSheet, "word,tag", "Kalma,Alama", 1), ":1", "--columns"},
		"two tag columns":     {"word,gold,guess\nAna,B-PER,B-PER\n", ":2", "--columns 1,3"},
		"a sentence a row":    {"text,tags\nAna came home,B-PER O O\n", ":2", "whole sentences"},
		"no words":            {"sentence_id,tag\n1,O\n1,O\n", ":1", "no column holds words"},
		"only a header":       {"word,tag\n,\n", ":1", "empty"},
		"xlsx":                {"PK\x03\x04\x00", "", "cut short"},
		"xls":                 {"\xd0\xcf\x11\xe0\xa1\xb1", "", "save it as .xlsx"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(save(t, test.content, corpus.File{}), corpus.NER)
			wantError(t, err, "in"+test.line+": ", test.remedy)
		})
	}
}

func TestWriteExports(t *testing.T) {
	for name, test := range map[string]struct {
		task                corpus.Task
		content, tags, want string
	}{
		"replaced":     {corpus.NER, "word;tag;note\n-a; S-LOC ;x\nb;\"O\";\n", "B-PER I-PER", "word;tag;note\n-a; B-PER ;x\nb;\"E-PER\";\n"},
		"filled in":    {corpus.NER, "word,tag,note\na,,x\nb\n", "B-PER O", "word,tag,note\na,B-PER,x\nb,O\n"},
		"added":        {corpus.NER, "Title,,\nid,word,note\n1,a,\n1,b\n,,\n", "B-PER O", "Title,,,\nid,word,note,ner\n1,a,,B-PER\n1,b,,O\n,,,\n"},
		"other task":   {corpus.POS, "word,tag\na,B-PER\nb,O \n", "PROPN X", "word,tag,pos\na,B-PER,PROPN\nb,O ,X\n"},
		"all quoted":   {corpus.NER, "\"id\",\"word\"\r\n1,\"a\"\r\n1,\"b\"", "O O", "\"id\",\"word\",\"ner\"\r\n1,\"a\",\"O\"\r\n1,\"b\",\"O\""},
		"no formulas":  {corpus.POS, "word,pos\na,\nb,\nc,\nd,\n", "=X -LRB- +1 @x", "word,pos\na,'=X\nb,'-LRB-\nc,'+1\nd,'@x\n"},
		"odd labels":   {corpus.POS, "word,pos\na,\nb,\n", `, "`, "word,pos\na,\",\"\nb,\"\"\"\"\n"},
		"no header":    {corpus.NER, "a,\nb,\nc,\n", "O O B-PER", "a,O\nb,O\nc,B-PER\n"},
		"text in cell": {corpus.NER, "id,text\n1,\"Yes, Ana came\"\n", "O O B-PER O", "Yes\tO\n,\tO\nAna\tB-PER\ncame\tO\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			tags := [][]string{strings.Fields(test.tags)}
			equal(t, write(t, readWords(t, test.content, corpus.File{}), test.task, tags), test.want)
			again, err := corpus.ReadLabeled(save(t, test.want, corpus.File{}), test.task)
			check(t, err)
			equal(t, again.Tags(), tags)
		})
	}
}

func TestOneColumnHasAHeaderOnlyInASpreadsheet(t *testing.T) {
	const content = "Word\nAna\n,\nvino\n"
	file := save(t, content, corpus.File{})
	equal(t, summary(readWords(t, content, file)), "Word|Ana|,|vino")
	check(t, os.Rename(file.Path, file.Path+".csv"))
	c, err := corpus.ReadWords(corpus.File{Path: file.Path + ".csv"})
	check(t, err)
	equal(t, write(t, c, corpus.NER, [][]string{{"B-PER", "O", "O"}}), "Word;ner\nAna;B-PER\n,;O\nvino;O\n")
}

func TestATitleIsNotReadAsAWord(t *testing.T) {
	list := strings.Repeat("Ana\nvino\n.\n\n", 4)
	for _, content := range []string{"My corpus\n" + clean, "WORD TAG\n" + clean, "Corpus 2024\n\n" + clean, "News from Lugo\n" + list, "My corpus\n\n" + list} {
		_, err := corpus.ReadWords(save(t, content, corpus.File{}))
		wantError(t, err, "in:1: ", "title or header")
	}
	for _, content := range []string{"Ana PER\n" + clean, "Hà Nội\n" + list, "26 000\n\n" + list} {
		readWords(t, content, corpus.File{})
	}
}

// encoding/csv is the independent writer, and the reader of what is written back.
func TestAnyExportKeepsItsWordsAndItsOtherCells(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		marks := pick(r, "sentences marked by", "ids", "first ids", "empty rows")
		records := [][]string{{"sentence", "word", "note"}}
		var want []string
		var tags [][]string
		for i := range rapid.IntRange(1, 4).Draw(r, "sentences") {
			words := rapid.SliceOfN(rapid.SampledFrom([]string{"Ana", ",", ";", `"`, `"a"`, "#", "=1", "26 000", "中", "_", "7", "O"}), 1, 4).Draw(r, "words")
			want, tags = append(want, strings.Join(words, "|")), append(tags, nil)
			for j, word := range words {
				id := ""
				if marks == "ids" || marks == "first ids" && j == 0 {
					id = fmt.Sprint(i)
				}
				records, tags[i] = append(records, []string{id, word, pick(r, "note", "", "a,b", "a;\nb", `"hm"`, " x")}), append(tags[i], "B-X")
			}
			if marks == "empty rows" {
				records = append(records, []string{"", "", ""})
			}
		}
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = pick(r, "delimiter", ',', ';', '\t'), rapid.Bool().Draw(r, "CRLF")
		check(r, writer.WriteAll(records))
		c, err := corpus.ReadWords(save(t, text.String(), corpus.File{}))
		check(r, err)
		equal(r, summary(c), strings.Join(want, " ¶ "))

		reader := csv.NewReader(strings.NewReader(write(t, c, corpus.NER, tags)))
		reader.Comma = writer.Comma
		written, err := reader.ReadAll()
		check(r, err)
		for i, record := range records {
			added := map[string]string{"word": "ner", "": ""}
			tag, isWordless := added[record[1]]
			if !isWordless {
				tag = "B-X"
			}
			equal(r, written[i], append(record, tag))
		}
	})
}
