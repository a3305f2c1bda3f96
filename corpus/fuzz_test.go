package corpus_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func FuzzColumns(f *testing.F) {
	fuzzReader(f, corpus.FormatColumns, clean, "# c\n1\tAna\tB-PER\tO\n2\t26 000\tO\tO\n\n-DOCSTART-\n", "Ana\nvino\n", kinds["spaced type"].content, kinds["blank word"].content)
}

func FuzzCoNLLU(f *testing.F) {
	fuzzReader(f, corpus.FormatCoNLLU, treebank, kinds["CoNLL-U Plus"].content, kinds["key in MISC"].content, rangeEntities)
}

func FuzzCSV(f *testing.F) {
	fuzzReader(f, corpus.FormatCSV, append(slices.Sorted(maps.Values(exports)), "id;text\n1;\"Ana came home. So did I.\"\n", kinds["NumPy lists"].content, treeSheet, sortedSheet)...)
}

// FuzzWorkbook changes the sheet inside a workbook, since few changes to the archive would pass its checksums.
func FuzzWorkbook(f *testing.F) {
	book := selected(f, corpus.FormatWorkbook, guess("Ana 007", "B-PER O"), guess("Sí", "O"))
	f.Add(partOf(f, book, firstSheet))
	f.Add(book)
	f.Fuzz(func(t *testing.T, content string) {
		if !strings.HasPrefix(content, "PK") {
			content = withSheet(t, book, content)
		}
		file := corpus.File{Path: "in", Content: content}
		if _, err := corpus.ReadPartial(file, corpus.NER); err != nil {
			wantError(t, err, file.Path)
		}
	})
}

func FuzzJSONL(f *testing.F) {
	fuzzReader(f, corpus.FormatJSONL, cleanJSON, numberedJSON, kinds["doccano"].content, prodigy, "["+kinds["spaCy"].content[:70]+"]", `{"text": "Dr. Bo didn't.\nNo."}`,
		kinds["strings"].content, spaCyDoc, shortExport, rangedTreebank, `{"text":"Al Bo\r\né","ents":[{"entity":"B-X","start":0,"end":1},{"entity":"I-X","start":3,"end":5}],"entities":{"X":["bo"]}}`,
		`{"words":["a","b"],"labels":["root","dep"],"heads":[0,1],"entities":[],"sentence_starts":[0],"offsets":[[0,1],[2,3]]}`)
}

func FuzzText(f *testing.F) {
	fuzzReader(f, corpus.FormatText, "Dr. Bo didn't see l'home. 我来了。\r\n#go 3.50")
}

func FuzzTokens(f *testing.F) { fuzzReader(f, corpus.FormatTokens, "Dr. Bo 's 26\u00a0000\n\nNo") }

func FuzzParagraphs(f *testing.F) { fuzzReader(f, corpus.FormatParagraphs, "Ana\nvino. Sí\n\nNo") }

func FuzzInline(f *testing.F) {
	fuzzReader(f, corpus.FormatInline, "a/DET 1/2/NUM\n# c\n\nb/X", "a|X|O b|X|B-PER\n")
}

func FuzzLabelStudio(f *testing.F) {
	fuzzReader(f, corpus.FormatLabelStudio, labelStudio, halfReviewed)
}

func FuzzParquet(f *testing.F) {
	fuzzReader(f, corpus.FormatParquet, dataSet(f, classLabels), spanDataSet(f))
}

func FuzzInferredFormat(f *testing.F) {
	fuzzReader(f, "", clean, treebank, idSheet, cleanJSON, "Ana came home.\n", utf16LE("\ufeff"+clean), gzipped(f, clean))
}

// fuzzReader checks that input gives an error with the file's name, or sentences
// that are the same in a stream and that survive being written back.
func fuzzReader(f *testing.F, format string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) { checkAnyInput(t, format, content) })
}

func checkAnyInput(t *testing.T, format, content string) {
	file := corpus.File{Path: "in", Format: format, Splitting: []*corpus.Splitting{someSplitting, nil, learntSplitting}[len(content)%3]}
	file.Content = cmp.Or(content, "\n")
	whole, err := corpus.ReadWords(file)
	stream, streamErr := corpus.OpenStreamSized(file, 1, 20, 16)
	if err != nil || streamErr != nil {
		wantError(t, err, file.Path)
		wantError(t, streamErr, file.Path)
		return
	}
	equal(t, outcomeOf(partsOf(t, stream)...), outcomeOf(whole))
	_, _ = stream.Convert(t.Context(), io.Discard, outputFormats[len(content)%len(outputFormats)], "")
	check(t, stream.Close())
	_, _, _ = corpus.ReadScored(file, corpus.NER)
	_, _, _ = corpus.ReadPredictions(file, tasks[len(content)%len(tasks)])
	checkWritesBack(t, whole, content)
}

func checkWritesBack(t *testing.T, whole *corpus.Corpus, content string) {
	file := whole.File
	if tagged, err := corpus.ReadLabeled(file, corpus.POS); err == nil && isASCII(content) && whole.Format() != corpus.FormatParquet && whole.Format() != corpus.FormatWorkbook {
		// A spreadsheet's tags come back in capitals and its formulas after an apostrophe. A line of JSON with a text gains its words.
		bare := func(text string) string {
			return strings.ToUpper(strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text)), ""))
		}
		switch written := tryWrite(tagged, corpus.POS, tagged.Tags()); {
		case written == "" || strings.Contains(strings.ToLower(content), "guess_checksum") || tagged.Format() == corpus.FormatJSONL:
		case tagged.Format() == corpus.FormatCSV:
			rows := func(text string) (rows []string) { // sorted ones come back in order
				for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
					rows = append(rows, bare(line))
				}
				slices.Sort(rows)
				return rows
			}
			if bare(written) != bare(content) {
				equal(t, rows(written), rows(content))
			}
		default:
			equal(t, written, content)
		}
	}
	// Where columns are inferred, new tags are new evidence, so the words may be found elsewhere.
	if whole.Format() != corpus.FormatJSONL && whole.Format() != corpus.FormatCoNLLU || !isASCII(content) {
		return
	}
	var tags [][]string
	for _, sentence := range whole.Sentences {
		tags = append(tags, slices.Repeat([]string{"NOUN"}, len(sentence.Words)))
	}
	if whole.CheckWritable(corpus.POS) != nil {
		return
	}
	file.Content, file.Format = write(t, whole, corpus.POS, tags), whole.Format()
	again, err := corpus.ReadLabeled(file, corpus.POS)
	check(t, err)
	equal(t, fmt.Sprint(corpus.SameWords(whole, again), again.Tags()), fmt.Sprint(nil, tags))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

// tryWrite returns nothing for tags that a file may hold but a model may not predict.
func tryWrite(c *corpus.Corpus, task corpus.Task, tags [][]string) string {
	var out strings.Builder
	if c.Write(&out, task, predictionsOf(tags)) != nil {
		return ""
	}
	return out.String()
}
