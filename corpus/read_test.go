package corpus_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/polyview/polyview/corpus"
)

const clean = "Ana B-PER\nRuíz I-PER\nvino O\n\nSí O\n\n"

const treebank = "# text = del _ 26 000\n" +
	"1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n" +
	"1\tde\tde\tADP\tSP\t_\t3\tcase\t_\t_\n" +
	"2\tel\tel\tDET\tDA\t_\t3\tdet\t_\tSpaceAfter=No\n" +
	"2.1\tes\t_\tAUX\t_\t_\t_\t_\t3:cop\t_\n" +
	"3\t_\t_\tSYM\tF\t_\t0\troot\t_\t_\n" +
	"4\t26 000\t_\tNUM\tZ\t_\t3\tnummod\t_\t_\n\n"

func utf16LE(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err := writer.Write([]byte(text))
	check(t, err)
	check(t, writer.Close())
	return out.String()
}

func TestSavedFormsReadAlikeAndWriteBackUnchanged(t *testing.T) {
	for name, test := range map[string]struct{ content, encoding string }{
		"clean":           {content: clean},
		"BOM":             {content: "\ufeff" + clean},
		"joined BOMs":     {content: "\ufeff" + strings.Replace(clean, "Sí", "\ufeffSí", 1)},
		"UTF-16":          {content: utf16LE("\ufeff" + clean)},
		"UTF-16 unmarked": {utf16LE(clean), "utf-16le"},
		"Latin-1":         {strings.ReplaceAll(clean, "í", "\xed"), "latin1"},
		"CRLF":            {content: strings.ReplaceAll(clean, "\n", "\r\n")},
		"CR":              {content: strings.ReplaceAll(clean, "\n", "\r")},
		"CR CR LF":        {content: strings.ReplaceAll(clean, "\n", "\r\r\n")},
		"trailing blanks": {content: strings.ReplaceAll(clean, "\n", " \t\n")},
		"tabs":            {content: strings.ReplaceAll(clean, " ", "\t")},
		"some tabs":       {content: strings.Replace(clean, " ", "\t", 2)},
		"aligned":         {content: strings.ReplaceAll(clean, " ", "    ")},
		"no last newline": {content: strings.TrimSpace(clean)},
		"DOCSTART":        {content: "-DOCSTART- O\n\n" + strings.Replace(clean, "Sí", "-DOCSTART- -X- O\nSí", 1)},
		"comments":        {content: "# sent_id = 1\n# note\n" + clean},
		"index from 0":    {content: "0\tAna\tB-PER\n1\tRuíz\tI-PER\n2\tvino\tO\n\n0\tSí\tO\n"},
		"Universal NER":   {content: "# text = Ana X\n1\tAna\tB-PER\t-\tjo\n2\tRuíz\tI-PER\t-\tjo\n3\tvino\tO\t-\t-\n\n1\tSí\tO\t-\t-\n"},
		"GermEval":        {content: "#\turl\t[date]\t\n1\tAna\tB-PER\tO\n2\tRuíz\tI-PER\tB-LOC\n3\tvino\tO\tO\n\n1\tSí\tO\tO\n"},
		"CoNLL-2003":      {content: "Ana NNP B-NP B-PER\nRuíz NNP I-NP I-PER\nvino VBD B-VP O\n\nSí UH O O\n"},
		"IOB1":            {content: strings.Replace(clean, "B-", "I-", 1)},
		"BIOES":           {content: strings.Replace(clean, "I-", "E-", 1)},
		"BILOU":           {content: strings.Replace(clean, "I-", "L-", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			for _, content := range []string{test.content, gzipped(t, test.content)} {
				options := corpus.File{Encoding: test.encoding}
				c, err := corpus.ReadLabeled(save(t, content, options), corpus.NER)
				check(t, err)
				equal(t, summary(c), "Ana/B-PER|Ruíz/I-PER|vino/O ¶ Sí/O")
				words := readWords(t, content, options)
				equal(t, summary(words), "Ana|Ruíz|vino ¶ Sí")
				equal(t, write(t, words, corpus.NER, c.Tags()), test.content)
			}
		})
	}
}

func TestReadLabeled(t *testing.T) {
	for name, test := range map[string]struct {
		task                   corpus.Task
		columns, content, want string
	}{
		"hash words":       {corpus.NER, "", "#tag O\n# O\nx O\n\n# O\n", "#tag/O|#/O|x/O ¶ #/O"},
		"odd words":        {corpus.NER, "", "_ O\n\u200e O\n[SEP] O\n</s> O\ntwo-week O\n, O\n\" O\n", "_/O|\u200e/O|[SEP]/O|</s>/O|two-week/O|,/O|\"/O"},
		"space in a word":  {corpus.NER, "", "a O\n26 000 B-NUM\nb O\n", "a/O|26 000/B-NUM|b/O"},
		"numbers as words": {corpus.NER, "", "1 O\n2 O\n", "1/O|2/O"},
		"I- opens":         {corpus.NER, "", "a B-LOC\nb I-PER\nc O\n", "a/B-LOC|b/B-PER|c/O"},
		"named columns":    {corpus.NER, "3,1", "B-PER O Ana\nO O vino\n", "Ana/B-PER|vino/O"},
		"treebank":         {corpus.POS, "", treebank, "de/ADP|el/DET|_/SYM|26 000/NUM"},
		"XPOS":             {corpus.POS, "2,5", treebank, "de/SP|el/DA|_/F|26 000/Z"},
		"CoNLL-X":          {corpus.POS, "", "1\tDas\t_\tART\tART\t_\t0\tROOT\t_\t_\n", "Das/ART"},
		"UD v1":            {corpus.POS, "", "a NOUN\ny CONJ\nb NOUN\n", "a/NOUN|y/CONJ|b/NOUN"},
		"Penn tags":        {corpus.POS, "", "The DT\ndog NN\nran VBD\n. .\n", "The/DT|dog/NN|ran/VBD|./."},
		"both tasks":       {corpus.POS, "", "Ana PROPN B-PER\nvino VERB O\n", "Ana/PROPN|vino/VERB"},
	} {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(save(t, test.content, corpus.File{Columns: test.columns}), test.task)
			check(t, err)
			equal(t, summary(c), test.want)
		})
	}
}

func TestReadLabeledNamesLineAndRemedy(t *testing.T) {
	for name, test := range map[string]struct {
		task                  corpus.Task
		content, line, remedy string
	}{
		"plain text":        {corpus.NER, "Ana came home late.\n", "1", "--format columns"},
		"no tags":           {corpus.NER, "Ana\nvino\n", "1", "put a tag"},
		"missing tag":       {corpus.NER, "a O\nb\nc O\n", "2", "fill every column"},
		"placeholder":       {corpus.NER, "a O\nb _\nc O\n", "2", "tag every word"},
		"no tag at all":     {corpus.NER, "a O\nb 00\nc O\n", "2", "write O"},
		"bare type":         {corpus.NER, "a O\nb PER\nc B-LOC\n", "2", "B-PER"},
		"type's case":       {corpus.NER, "a B-PER\nb I-per\n", "2", "one way"},
		"joined lines":      {corpus.NER, "a O\nb O c O\nd O\n", "2", "columns"},
		"gold and guess":    {corpus.NER, "a B-PER B-PER\nb O O\n", "1", "--columns 1,3"},
		"chunks":            {corpus.NER, "a B-NP\nb B-VP\n", "1", "chunk tags"},
		"POS for NER":       {corpus.NER, "a NOUN\nb VERB\n", "1", "--task pos"},
		"treebank for NER":  {corpus.NER, treebank, "3", "--task pos"},
		"NER for POS":       {corpus.POS, clean, "1", "--task ner"},
		"misspelt UPOS":     {corpus.POS, strings.Replace(treebank, "DET", "DTE", 1), "4", "--columns 2,4"},
		"untagged treebank": {corpus.POS, strings.Replace(treebank, "DET", "_", 1), "4", "tag every word"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(save(t, test.content, corpus.File{}), test.task)
			wantError(t, err, "in:"+test.line+": ", test.remedy)
		})
	}
}

func TestReadWordsRefusesWhatItWouldMisread(t *testing.T) {
	for name, test := range map[string]struct{ content, line, cause string }{
		"empty":            {"", ":1", "empty"},
		"only DOCSTART":    {"-DOCSTART- O\n", ":1", "empty"},
		"Latin-1":          {"a O\nRu\xedz O\n", ":2", "--encoding latin1"},
		"UTF-16 unmarked":  {utf16LE("a O\n"), ":1", "--encoding utf-16le"},
		"cut gzip":         {gzipped(t, clean)[:20], "", "gzip"},
		"cut JSON array":   {"[\n  {\n    \"text\": \"a\"\n  }\n", ":2", "cut short"},
		"numbered text":    {"1\tAna came home.\n2\tSo did I.\n", ":1", "whole sentences"},
		"tag first":        {"B-PER\tAna\nO\tvino\nO\tayer\n", ":1", "--columns"},
		"decimal index":    {"1.0\ta\tO\n2.0\tb\tO\n3.0\tc\tO\n", ":1", "--columns"},
		"no blank line":    {"1\ta\tO\n2\tb\tO\n1\tc\tO\n", ":3", "blank line"},
		"stray blank line": {"1\ta\tO\n\n2\tb\tO\n\n1\tc\tO\n", ":3", "blank line"},
		"lost index":       {"#N/A\ta\tO\n2\tb\tO\n3\tc\tO\n", ":2", "follows"},
		"short CoNLL-U":    {strings.Replace(treebank, "\tDA", "", 1), ":4", "9 columns"},
		"split CoNLL-U":    {strings.Replace(treebank, "\n4", "\n\n4", 1), ":8", "blank line"},
		"long column":      {strings.Repeat("a O\n", 5001), ":5001", "5000 words"},
		"long sentence":    {"Fine by me.\n" + strings.Repeat("a ", 5001), ":2", "5000 words"},
		"long word":        {"a O\n" + strings.Repeat("é", 10001) + " O\n", ":2", "10000 characters"},
		"no letters":       {"So be it." + strings.Repeat(")", 200000), ":1", "no letter"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadWords(save(t, test.content, corpus.File{}))
			wantError(t, err, "in"+test.line+": ", test.cause)
		})
	}
}

func TestBadOptionsNameTheirFlag(t *testing.T) {
	for options, flag := range map[corpus.File]string{
		{Format: "xml"}:       "--format",
		{Encoding: "klingon"}: "--encoding",
		{Columns: "word"}:     "--columns",
		{Columns: "0,1"}:      "--columns",
		{Columns: "1,1"}:      "--columns",
		{Columns: "1,3"}:      "--columns",
	} {
		_, err := corpus.ReadWords(save(t, clean, options))
		wantError(t, err, flag)
	}
	_, err := corpus.ReadLabeled(save(t, clean, corpus.File{}), "chunk")
	wantError(t, err, "ner, pos or dep")
}

func TestStandardInput(t *testing.T) {
	input, err := os.Open(save(t, clean, corpus.File{}).Path)
	check(t, err)
	original := os.Stdin
	t.Cleanup(func() {
		os.Stdin = original
		check(t, input.Close())
	})
	os.Stdin = input
	c, err := corpus.ReadWords(corpus.File{Path: "-"})
	check(t, err)
	equal(t, c.Place(0, 2), "standard input:3")
}

func TestReadScored(t *testing.T) {
	gold, predicted, err := corpus.ReadScored(save(t, "a DT B-NP I-NP\nb NN I-NP O\n", corpus.File{}), corpus.NER)
	check(t, err)
	equal(t, summary(gold), "a/B-NP|b/I-NP")
	equal(t, summary(predicted), "a/B-NP|b/O")
	equal(t, predicted.WrittenTags(), [][]string{{"I-NP", "O"}})

	for _, goldOnly := range []string{clean, treebank, "a NNP B-NP B-PER\n", "a N B-PER\n", "1\ta\tB-ORG\tB-LOC\n"} {
		_, _, err = corpus.ReadScored(save(t, goldOnly, corpus.File{}), corpus.NER)
		wantError(t, err, "--pred")
	}
}

func TestContentIsReadInPlaceOfAFile(t *testing.T) {
	c, err := corpus.ReadWords(corpus.File{Path: "-", Content: clean, LinesBefore: 10})
	check(t, err)
	equal(t, c.Place(1, 0), "standard input:15")
}
