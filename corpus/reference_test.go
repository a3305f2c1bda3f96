//go:build reference

package corpus_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func dataPath(t *testing.T, name string) string {
	t.Helper()
	folder := os.Getenv("POLYVIEW_DATA")
	if folder == "" {
		t.Fatal("set POLYVIEW_DATA to the folder of reference corpora")
	}
	return filepath.Join(folder, name)
}

func unzipped(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	if strings.HasSuffix(path, ".gz") {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		check(t, err)
		data, err = io.ReadAll(reader)
		check(t, err)
	}
	return string(data)
}

// The folder's README has a table row for each corpus, with its encoding and counts.
func TestPublishedCorporaLoadAndWriteBack(t *testing.T) {
	checked := 0
	for row := range strings.Lines(unzipped(t, dataPath(t, "README.md"))) {
		cells := strings.Split(strings.NewReplacer(" ", "", ",", "", "`", "").Replace(row), "|")
		if len(cells) != 12 {
			continue
		}
		name, encoding := cells[1], cells[5]
		sentences, _ := strconv.Atoi(cells[8])
		words, _ := strconv.Atoi(cells[9])
		if sentences == 0 || strings.Contains(name, "conlleval") {
			continue
		}
		checked++
		t.Run(name, func(t *testing.T) {
			file, task := corpus.File{Path: dataPath(t, name)}, corpus.POS
			if encoding == "ISO-8859-1" {
				file.Encoding = "latin1"
			}
			if strings.HasPrefix(name, "ner/") {
				task = corpus.NER
			}
			c, err := corpus.ReadLabeled(file, task)
			check(t, err)
			if len(c.Sentences) != sentences || c.WordCount() != words {
				t.Errorf("%d sentences and %d words, want %d and %d", len(c.Sentences), c.WordCount(), sentences, words)
			}
			got, want := write(t, c, task, c.Tags()), unzipped(t, file.Path)
			if !strings.Contains(cells[7], "IOB1") && !slices.EqualFunc(c.Tags(), c.WrittenTags(), slices.Equal) {
				// An I- that opens an entity in an IOB2 file comes back as B-.
				mend := strings.NewReplacer(" I-", " B-", "\tI-", "\tB-")
				got, want = mend.Replace(got), mend.Replace(want)
			}
			if got != want {
				t.Error("writing the gold tags changed the file")
			}
			if task == corpus.POS {
				checkTreesWriteBack(t, file)
			}
		})
	}
	if checked == 0 {
		t.Error("the README lists no corpus")
	}
}

func checkTreesWriteBack(t *testing.T, file corpus.File) {
	t.Helper()
	c, err := corpus.ReadLabeled(file, corpus.Dep)
	check(t, err)
	trees := make([]corpus.Prediction, len(c.Sentences))
	for i, sentence := range c.Sentences {
		trees[i] = corpus.Prediction{Tags: sentence.Tags, Heads: sentence.Heads}
	}
	var want strings.Builder
	for line := range strings.Lines(unzipped(t, file.Path)) {
		cells := strings.Split(line, "\t")
		if len(cells) == 10 && line[0] != '#' {
			if strings.Contains(cells[0], ".") {
				continue
			}
			cells[8] = "_"
		}
		want.WriteString(strings.Join(cells, "\t"))
	}
	if regexp.MustCompile(`(?m)^# empty_node = .*\n`).ReplaceAllString(writeTrees(t, c, trees...), "") != want.String() {
		t.Error("writing the gold trees changed more than the enhanced graph")
	}
}

func TestPublishedOverlap(t *testing.T) {
	train, err := corpus.ReadWords(corpus.File{Path: dataPath(t, "ner/es/train.txt.gz"), Encoding: "latin1"})
	check(t, err)
	test, err := corpus.ReadWords(corpus.File{Path: dataPath(t, "ner/es/test.txt.gz"), Encoding: "latin1"})
	check(t, err)
	equal(t, corpus.Overlap(train.Sentences, test.Sentences), 309)
}
