//go:build reference

package corpus_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	listed := map[string]bool{"README.md": true}
	for row := range strings.Lines(unzipped(t, dataPath(t, "README.md"))) {
		cells := strings.Split(strings.NewReplacer(" ", "", ",", "", "`", "").Replace(row), "|")
		if len(cells) != 12 {
			continue
		}
		name := cells[1]
		listed[name] = true
		var want [3]int // sentences, words and the longest
		if _, err := fmt.Sscan(strings.Join(cells[8:11], " "), &want[0], &want[1], &want[2]); err != nil {
			continue // the heading, or a report of scores
		}
		t.Run(name, func(t *testing.T) {
			file := corpus.File{Path: dataPath(t, name)}
			if cells[5] == "ISO-8859-1" {
				file.Encoding = "latin1"
			}
			d, err := corpus.Describe(file)
			if want[0] == 0 {
				wantError(t, err, "empty")
				return
			}
			check(t, err)
			equal(t, [3]int{d.Sentences, d.Words, d.Longest}, want)
			switch {
			case strings.Contains(name, "conlleval"):
				file.Columns = "1,3"
				checkTagsWriteBack(t, file, corpus.NER)
			case strings.HasPrefix(name, "ner/"):
				equal(t, d.Labels[0].Scheme, cells[7][:len("IOB2")])
				checkTagsWriteBack(t, file, corpus.NER)
			case strings.Contains(name, ".conllu"):
				checkTagsWriteBack(t, file, corpus.POS)
				checkTreesWriteBack(t, file)
			default:
				checkTagsWriteBack(t, file, corpus.POS)
			}
		})
	}
	check(t, fs.WalkDir(os.DirFS(dataPath(t, ".")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !listed[name] {
			t.Errorf("%s is not in the README's table, so it was not checked", name)
		}
		return err
	}))
}

func checkTagsWriteBack(t *testing.T, file corpus.File, task corpus.Task) {
	t.Helper()
	c, err := corpus.ReadLabeled(file, task)
	check(t, err)
	want := unzipped(t, file.Path)
	if write(t, c, task, c.WrittenTags()) != want {
		t.Error("writing the file's own tags changed it")
	}
	// From IOB2, an I- that opens an entity in an IOB2 file comes back as B-.
	mend := strings.NewReplacer(" I-", " B-", "\tI-", "\tB-")
	if mend.Replace(write(t, c, task, c.Tags())) != mend.Replace(want) {
		t.Error("writing the gold tags changed the file")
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

func checkSplit(t *testing.T, file corpus.File, want []string, anyWords bool) {
	t.Helper()
	c, err := corpus.ReadWords(file)
	check(t, err)
	got, wanted := strings.ReplaceAll(summary(c), "|", " "), strings.ReplaceAll(strings.Join(want, " ¶ "), "|", " ")
	got = regexp.MustCompile(`\p{Cf}`).ReplaceAllString(got, "") // which may stay attached to a word
	if anyWords {
		got, wanted = strings.ReplaceAll(got, " ", ""), strings.ReplaceAll(wanted, " ", "")
	}
	equal(t, got, wanted)
}

// Each sample of what users bring has its counts in expected.json, or the words that a refusal must have.
func TestSamplesOfUsersFiles(t *testing.T) {
	var samples map[string]struct {
		Task             corpus.Task
		Sentences, Words int
		Entities, Tags   map[string]int
		Gold             int    // the number of entities, where their types are not given
		MayBeRefused     bool   `json:"refusal_ok"`
		RefusalNames     string `json:"refusal_names"`
		Flags            string
		Split            []string // the sentences of raw text, with a space between words
		AnyWords         bool     `json:"any_words"` // only the sentences are binding
	}
	data, err := os.ReadFile(dataPath(t, "../inputs/expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("there are no samples beside the corpora")
	}
	check(t, errors.Join(err, json.Unmarshal(data, &samples)))
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			file := corpus.File{Path: dataPath(t, "../inputs/"+name)}
			if words, found := strings.CutPrefix(want.Flags, "--keep-whole "); found {
				file.Splitting, err = file.Splitting.Keeping(strings.Fields(strings.Trim(words, `"`))...)
				check(t, err)
			}
			d, err := corpus.Describe(file)
			if err == nil {
				err = d.Err()
			}
			if err != nil && want.MayBeRefused {
				// The file's own name would often supply the words.
				message := strings.ToLower(strings.ReplaceAll(err.Error(), file.Path, ""))
				if !strings.Contains(message, want.RefusalNames) {
					t.Errorf("the refusal does not name %q: %v", want.RefusalNames, err)
				}
				return
			}
			check(t, err)
			if want.Split != nil {
				checkSplit(t, file, want.Split, want.AnyWords)
			}
			switch {
			case want.AnyWords:
			case want.Words > 0:
				equal(t, [2]int{d.Sentences, d.Words}, [2]int{want.Sentences, want.Words})
			case want.MayBeRefused:
				t.Error("the file has no right reading, and was not refused")
			}
			if want.Task == "" {
				return
			}
			_, err = corpus.ReadLabeled(file, want.Task)
			check(t, err)
			counts := d.Labels[slices.IndexFunc(d.Labels, func(l corpus.Labels) bool { return l.Task == want.Task })].Counts
			switch {
			case want.Gold > 0:
				entities := 0
				for _, count := range counts {
					entities += count
				}
				equal(t, entities, want.Gold)
			case want.Task == corpus.NER:
				equal(t, counts, want.Entities)
			case want.Task == corpus.POS:
				equal(t, counts, want.Tags)
			}
		})
	}
}
