package corpus_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/polyview/polyview/corpus"
)

const megabyte = 1 << 20

// endless is a pipe that repeats a unit for as long as it is read. stop returns how much was.
func endless(t *testing.T, start, unit string) (path string, stop func() int) {
	t.Helper()
	pipe, feed, err := os.Pipe()
	check(t, err)
	block, fed := []byte(strings.Repeat(unit, 1+(1<<16)/len(unit))), make(chan int)
	go func() {
		total, err := feed.WriteString(start)
		for ; err == nil && total < 100*megabyte; total += len(block) {
			_, err = feed.Write(block)
		}
		_ = feed.Close()
		fed <- total
	}()
	return fmt.Sprint("/dev/fd/", pipe.Fd()), func() int {
		check(t, pipe.Close())
		return <-fed
	}
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestEndlessInputIsRefusedEarly(t *testing.T) {
	longBlank := strings.Repeat(" ", 1000) + "\n"
	for name, test := range map[string]struct {
		format, start, unit, want string
		megabytes                 int
	}{
		"word in text":         {"", "Fine by me.\n", "a", ":2: the word", 2},
		"word in columns":      {"", clean, "a", ":7: the word", 2},
		"word in CoNLL-U":      {"", treebank + "1\t", "a", ":9: the word", 2},
		"word in a cell":       {"", cleanSheet, "a", ":7: the word", 2},
		"word in JSON":         {"", cleanJSON + `{"tokens": ["`, "a", ":3: the word", 17},
		"sentence in text":     {"", "", "abc ", ":1: a sentence has more than 5000", 2},
		"sentence of tokens":   {"tokens", "", "abc ", ":1: a sentence has more than 5000", 2},
		"sentence in columns":  {"", "", "a O\n", ":5001: a sentence", 1},
		"sentence in a sheet":  {"", "id,word,tag\n", "1,a,O\n", ":5002: a sentence", 1},
		"line of columns":      {"", clean, "abc O ", ":7: the line is longer than 1 MB", 2},
		"line of JSON":         {"", cleanJSON + `{"tokens": [`, `"abcdefgh",`, ":3: the line is longer than 16 MB", 17},
		"unclosed quote":       {"", cleanSheet + `"`, "abcdefgh,O\n", ":7: a quote opens", 2},
		"comment":              {"", treebank + "# ", "abc ", ":9: the line is longer", 2},
		"comments":             {"", treebank, "#" + longBlank, "16 MB of blanks", 17},
		"blank lines of text":  {"", "Fine by me.\n", longBlank, "16 MB of blanks", 17},
		"blank lines of JSON":  {"", cleanJSON, longBlank, "16 MB of blanks", 17},
		"spaces after a stop":  {"", "Fine by me.", " ", ":1: more than 16 MB of blanks", 17},
		"spaces before a word": {"", "", " ", ":1: more than 16 MB of blanks", 17},
	} {
		t.Run(name, func(t *testing.T) {
			path, stop := endless(t, test.start, test.unit)
			_, err := corpus.ReadWords(corpus.File{Path: path, Format: test.format})
			wantError(t, err, path, test.want)
			if read := stop(); read > test.megabytes*megabyte {
				t.Errorf("read %d bytes, want at most %d MB", read, test.megabytes)
			}
		})
	}
}

func TestAStreamCopiesNoMoreOfAPipeThanItChecks(t *testing.T) {
	path, stop := endless(t, "", "a")
	_, err := corpus.OpenStream(corpus.File{Path: path})
	wantError(t, err, ":1: the word")
	if read := stop(); read > 2*megabyte {
		t.Errorf("read %d bytes", read)
	}
}

func TestGzipBombsAreRefusedInLittleMemory(t *testing.T) {
	for unit, want := range map[string]string{
		"a":                                ":7: the word",
		"a O\n":                            ":5007: a sentence",
		strings.Repeat("a", 99) + " O\n\n": "unpack it first",
	} {
		// Gzip members may follow each other, so a gigabyte takes no time to make.
		file := save(t, gzipped(t, clean)+strings.Repeat(gzipped(t, strings.Repeat(unit, megabyte/len(unit))), 1024), corpus.File{})
		allocated := allocatedBy(func() {
			_, err := corpus.ReadLabeled(file, corpus.NER)
			wantError(t, err, file.Path, want)
		})
		if allocated > 100*megabyte {
			t.Errorf("%s: allocated %d MB", want, allocated/megabyte)
		}
	}
}

func TestAHugeListIsCountedAndNotKept(t *testing.T) {
	content := `{"tokens": [` + strings.Repeat("1,", 500_000) + "1]}"
	file := save(t, content, corpus.File{Format: corpus.FormatJSONL})
	allocated := allocatedBy(func() {
		_, err := corpus.ReadWords(file)
		wantError(t, err, "in:1: a sentence has more than 5000")
	})
	if allocated > 50*len(content) {
		t.Errorf("allocated %d bytes for %d", allocated, len(content))
	}
}

func TestTheLongestSentenceIsKeptWholeInEveryFormat(t *testing.T) {
	const others = corpus.MaxSentenceWords - 1
	long := strings.Repeat("é", 10_000)
	for name, content := range map[string]string{
		"columns": strings.Repeat("a O\n", others) + long + " B-PER\n",
		"csv":     strings.Repeat("a,O\n", others) + long + ",B-PER\n",
		"jsonl":   `{"tokens":[` + strings.Repeat(`"a",`, others) + `"` + long + `"],"tags":[` + strings.Repeat(`"O",`, others) + `"B-PER"]}`,
	} {
		t.Run(name, func(t *testing.T) {
			c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.NER)
			check(t, err)
			equal(t, c.Sentences[0].Words[others], long)
			equal(t, corpus.Spans(c.Sentences[0].Tags), []corpus.Span{{Type: "PER", Start: others, End: others + 1}})
			_, err = corpus.ReadWords(save(t, strings.Replace(content, "é", "éé", 1), corpus.File{}))
			wantError(t, err, "10000 characters")
		})
	}
}

func TestAContextStopsTheCheckButNotTheOpenStream(t *testing.T) {
	silent, feed, err := os.Pipe()
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	file := save(t, clean, corpus.File{})
	for _, path := range []string{fmt.Sprint("/dev/fd/", silent.Fd()), file.Path} {
		if _, err := corpus.OpenStreamContext(ctx, corpus.File{Path: path}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the context's error", path, err)
		}
	}
	check(t, errors.Join(feed.Close(), silent.Close()))

	ctx, cancel = context.WithCancel(t.Context())
	stream, err := corpus.OpenStreamContext(ctx, file)
	check(t, err)
	cancel()
	equal(t, summary(partsOf(t, stream)[0]), "Ana|Ruíz|vino ¶ Sí")
	check(t, stream.Close())
}

func TestDamagedGzipIsBlamedForTheTextThatItGarbles(t *testing.T) {
	zipped := []byte(gzipped(t, "\xff\n"+strings.Repeat(clean, 20000)))
	zipped[len(zipped)-5] ^= 1 // in the checksum
	_, err := corpus.ReadWords(save(t, string(zipped), corpus.File{}))
	wantError(t, err, "damaged gzip")
}
