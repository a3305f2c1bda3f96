package corpus

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func writeAll(t *testing.T, streams func(func(*Stream, error) bool), named string) string {
	var out strings.Builder
	var output *Output
	for stream, err := range streams {
		if err == nil && output == nil {
			output, err = stream.NewOutput(&out, POS, named, "")
		}
		if err != nil {
			t.Fatal(err)
		}
		for part, err := range stream.Parts() {
			var predictions []Prediction
			for _, sentence := range part.Sentences {
				predictions = append(predictions, Prediction{Tags: slices.Repeat([]string{"X"}, len(sentence.Words))})
			}
			if err := errors.Join(err, output.Write(part, predictions)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return out.String()
}

func TestAFollowedPipeGivesWhatItsFileWould(t *testing.T) {
	const text = "Ada lives. Bo too.\n\n山\nlast line"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(zipper, text); errors.Join(err, zipper.Close()) != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ format, content string }{
		"text": {FormatText, text}, "tokens": {FormatTokens, "\ufeff" + text}, "gzip": {FormatText, zipped.String()},
		"UTF-16":    {FormatText, "\xff\xfea\x00\n\x00b\x00"},
		"JSON":      {FormatJSONL, "{\"id\":1,\"text\":\"\"}\n{\"id\":2,\"text\":\"A b. C d.\"}\n{\"id\":3,\"text\":\"\"}\n"},
		"an array":  {FormatJSONL, "[\n{\"text\":\"A b\"},\n{\"text\":\"C\"}\n]\n"},
		"long line": {FormatText, "First.\n" + strings.Repeat("A"+strings.Repeat("a", 999)+" b. ", 1100) + "\nlast"},
	} {
		for _, named := range []string{"", FormatJSONL} {
			file := File{Path: "pipe", Format: c.format}
			pipe := io.Reader(strings.NewReader(c.content))
			if len(c.content) < followBytes {
				pipe = iotest.OneByteReader(pipe)
			}
			got := writeAll(t, follow(t.Context(), file, pipe), named)
			file.Content = c.content
			if want := writeAll(t, func(yield func(*Stream, error) bool) { yield(OpenStream(file)) }, named); got != want {
				t.Errorf("%s as %q:\n%.400s\nwant\n%.400s", name, named, got, want)
			}
		}
	}
}
