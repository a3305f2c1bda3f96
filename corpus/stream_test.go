package corpus_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

func openStream(t *testing.T, file corpus.File) *corpus.Stream {
	t.Helper()
	stream, err := corpus.OpenStream(file)
	check(t, err)
	t.Cleanup(func() { check(t, stream.Close()) })
	return stream
}

func partsOf(t rapid.TB, stream *corpus.Stream) (parts []*corpus.Corpus) {
	t.Helper()
	for part, err := range stream.Parts() {
		check(t, err)
		parts = append(parts, part)
	}
	return parts
}

// outcome is all that a caller can learn from a file's parts.
type outcome struct {
	Sentences []corpus.Sentence
	Places    []string
	Written   [6]string // or the error, by task and output format
}

func outcomeOf(parts ...*corpus.Corpus) (o outcome) {
	for _, part := range parts {
		o.Sentences = append(o.Sentences, part.Sentences...)
		for i, sentence := range part.Sentences {
			o.Places = append(o.Places, part.Place(i, len(sentence.Words)-1))
		}
	}
	for i, task := range []corpus.Task{corpus.NER, corpus.POS, corpus.Dep} {
		o.Written[2*i] = writeParts(parts, task, (*corpus.Corpus).Write)
		o.Written[2*i+1] = writeParts(parts, task, (*corpus.Corpus).WriteJSONL)
	}
	return o
}

func writeParts(parts []*corpus.Corpus, task corpus.Task, write func(*corpus.Corpus, io.Writer, corpus.Task, []corpus.Prediction) error) string {
	var out strings.Builder
	for _, part := range parts {
		predictions := make([]corpus.Prediction, len(part.Sentences))
		for i, sentence := range part.Sentences {
			for j := range sentence.Words {
				predictions[i].Tags = append(predictions[i].Tags, []string{"B-X", "I-X", "B-X", "O"}[(sentence.Line+j)%4])
				predictions[i].Heads = append(predictions[i].Heads, j)
			}
		}
		if err := write(part, &out, task, predictions); err != nil {
			return err.Error()
		}
	}
	return out.String()
}

func TestAStreamReadsAndWritesAsTheWholeFileDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		file, partSentences := drawFile(t, r), rapid.IntRange(1, 3).Draw(r, "part's sentences")
		whole, wholeErr := corpus.ReadWords(file)
		stream, err := corpus.OpenStreamSized(file, partSentences, pick(r, "part's bytes", 1000, 30, 1), rapid.IntRange(4, 40).Draw(r, "fragment"))
		equal(r, fmt.Sprint(err), fmt.Sprint(wholeErr))
		if err != nil || wholeErr != nil {
			return
		}
		equal(r, stream.File(), file)
		equal(r, stream.Format(), whole.Format())
		equal(r, stream.Sentences(), len(whole.Sentences))
		equal(r, stream.WordCount(), whole.WordCount())
		for _, task := range []corpus.Task{corpus.NER, corpus.POS, corpus.Dep} {
			equal(r, fmt.Sprint(stream.CheckWritable(task)), fmt.Sprint(whole.CheckWritable(task)))
		}
		for range stream.Parts() {
			break // an abandoned pass must not disturb the next
		}
		parts := partsOf(r, stream)
		check(r, stream.Close())
		equal(r, outcomeOf(parts...), outcomeOf(whole))
		if whole.Format() != corpus.FormatJSONL && slices.ContainsFunc(parts, func(part *corpus.Corpus) bool { return len(part.Sentences) > partSentences }) {
			r.Error("a part has too many sentences")
		}
	})
}

func TestTheLastLineDecidesHowTheFirstPartIsWritten(t *testing.T) {
	parts := partsOf(t, openStream(t, save(t, strings.Repeat("a O\n\n", 1000)+"b S-LOC\n", corpus.File{})))
	equal(t, len(parts), 2)
	equal(t, write(t, parts[0], corpus.NER, slices.Repeat([][]string{{"B-PER"}}, 1000)), strings.Repeat("a S-PER\n\n", 1000))
}

func TestOpenStreamFindsErrorsOnTheLastLine(t *testing.T) {
	columns, prose := strings.Repeat(clean, 1500), strings.Repeat("Ana came home.\n", 1500)
	zipped := gzipped(t, columns)
	for name, test := range map[string]struct{ content, line, cause string }{
		"Latin-1":          {prose + "Ru\xedz", ":1501", "--encoding latin1"},
		"zero byte":        {prose + "a\x00", ":1501", "zero byte"},
		"missing column":   {columns + "a\n", ":9001", "fill every column"},
		"long word":        {columns + strings.Repeat("a", 1<<19) + " O\n", ":9001", "10000 characters"},
		"short CoNLL-U":    {strings.Repeat(treebank, 1500) + "1\ta\n", ":12001", "2 columns"},
		"stray blank line": {strings.Repeat("1\ta\tO\n\n", 1500) + "2\tb\tO\n", ":3001", "blank line"},
		"long sentence":    {prose + strings.Repeat("a ", 1<<18), ":1501", "5000 words"},
		"no letters":       {prose + strings.Repeat(". ", 5002), ":1501", "no letter"},
		"cut gzip":         {zipped[:len(zipped)-1], "", "damaged gzip"},
	} {
		t.Run(name, func(t *testing.T) {
			file := save(t, test.content, corpus.File{})
			_, err := corpus.OpenStream(file)
			wantError(t, err, "in"+test.line+": ", test.cause)
			_, wholeErr := corpus.ReadWords(file)
			equal(t, fmt.Sprint(err), fmt.Sprint(wholeErr))
		})
	}
}

func TestASentenceAtTheLimitMayEndInTheNextFragment(t *testing.T) {
	text := strings.Repeat("a ", corpus.MaxSentenceWords-1) + "a.b"
	stream, err := corpus.OpenStreamSized(save(t, text, corpus.File{Format: corpus.FormatText}), 1, 1, len(text)-1)
	check(t, err)
	equal(t, stream.WordCount(), corpus.MaxSentenceWords)
	check(t, stream.Close())
}

func TestAChangedFileGivesAnErrorAndNoChangedText(t *testing.T) {
	const sentence = "Ana came home.\n"
	original := strings.Repeat(sentence, 40000)
	for name, changed := range map[string]string{
		"same size": strings.TrimSuffix(original, sentence) + "Eva came home.\n",
		"longer":    original + "Eva left.\n",
		"shorter":   original[:len(original)/2],
		"empty":     "",
	} {
		t.Run(name, func(t *testing.T) {
			file := save(t, original, corpus.File{Format: corpus.FormatTokens})
			stream := openStream(t, file)
			check(t, os.WriteFile(file.Path, []byte(changed), 0o600))
			var last error
			for part, err := range stream.Parts() {
				if last = err; err == nil && slices.ContainsFunc(part.Sentences, func(s corpus.Sentence) bool { return s.Key() != "Ana\ncame\nhome." }) {
					t.Error("a part has changed text")
				}
			}
			wantError(t, last, file.Path+": the file changed")
		})
	}
}

func TestAPipeCanBeReadTwiceAndLeavesNoFile(t *testing.T) {
	temporary, original := t.TempDir(), os.Stdin
	t.Setenv("TMPDIR", temporary)
	t.Cleanup(func() { os.Stdin = original })
	for _, isStandardInput := range []bool{true, false} {
		pipe, feed, err := os.Pipe()
		check(t, err)
		_, err = feed.WriteString(gzipped(t, clean))
		check(t, err)
		check(t, feed.Close())
		path := fmt.Sprint("/dev/fd/", pipe.Fd())
		if isStandardInput {
			path, os.Stdin = "-", pipe
		}
		stream := openStream(t, corpus.File{Path: path})
		check(t, pipe.Close())
		for range 2 {
			equal(t, summary(partsOf(t, stream)[0]), "Ana|Ruíz|vino ¶ Sí")
		}
		left, err := os.ReadDir(temporary)
		check(t, err)
		equal(t, len(left), 0)
	}

	t.Setenv("TMPDIR", temporary+"/missing")
	_, err := corpus.OpenStream(corpus.File{Path: "-"})
	wantError(t, err, "standard input: ", "TMPDIR")
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAStreamsHeapDoesNotGrowWithTheFile(t *testing.T) {
	word := strings.Repeat("a", 50) // long words make a large file that is quick to read
	for name, unit := range map[string]string{
		"columns":       strings.Repeat(word+" O\n", 4) + "\n",
		"CoNLL-U":       "# text = " + word + word + "\n" + treebank,
		"spreadsheet":   strings.Repeat(word+",O\n", 4) + ",\n",
		"JSON Lines":    `{"tokens": ["` + word + word + `"], "tags": ["O"]}` + "\n",
		"text":          "So " + word + " " + word + ".\n",
		"one long line": "So " + word + " " + word + ". ",
	} {
		t.Run(name, func(t *testing.T) {
			const smallBytes = 200_000
			peak := func(bytes int) (peak int) {
				file := save(t, strings.Repeat(unit, bytes/len(unit)), corpus.File{})
				before := liveHeap()
				stream, err := corpus.OpenStreamSized(file, 1000, 1<<16, 1<<12)
				check(t, err)
				for _, err := range stream.Parts() {
					check(t, err)
					peak = max(peak, liveHeap()-before)
				}
				check(t, stream.Close())
				return peak
			}
			if small, large := peak(smallBytes), peak(10*smallBytes); large > small+smallBytes {
				t.Errorf("%d bytes of heap, and %d for a file ten times as large", small, large)
			}
		})
	}
}
