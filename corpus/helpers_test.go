package corpus_test

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

// TestMain fixes the seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t rapid.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t rapid.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// save writes content to a file named "in", to be read with the given options.
func save(t *testing.T, content string, options corpus.File) corpus.File {
	t.Helper()
	options.Path = filepath.Join(t.TempDir(), "in")
	check(t, os.WriteFile(options.Path, []byte(content), 0o600))
	return options
}

func readWords(t *testing.T, content string, options corpus.File) *corpus.Corpus {
	t.Helper()
	c, err := corpus.ReadWords(save(t, content, options))
	check(t, err)
	return c
}

func predictionsOf(tags [][]string) []corpus.Prediction {
	predictions := make([]corpus.Prediction, len(tags))
	for i := range tags {
		predictions[i].Tags = tags[i]
	}
	return predictions
}

func write(t *testing.T, c *corpus.Corpus, task corpus.Task, tags [][]string) string {
	t.Helper()
	var out strings.Builder
	check(t, c.Write(&out, task, predictionsOf(tags)))
	return out.String()
}

// summary gives "word/tag|word/tag" for each sentence, with " ¶ " between them.
func summary(c *corpus.Corpus) string {
	var sentences []string
	for _, sentence := range c.Sentences {
		var words []string
		for i, word := range sentence.Words {
			if sentence.Tags != nil {
				word += "/" + sentence.Tags[i]
			}
			words = append(words, word)
		}
		sentences = append(sentences, strings.Join(words, "|"))
	}
	return strings.Join(sentences, " ¶ ")
}
