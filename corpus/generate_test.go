package corpus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

func pick[T any](r *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(r, label)
}

func drawJoined(r *rapid.T, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 60).Draw(r, "pieces"), "")
}

// drawTable mixes tags from several sets, so that a part alone would suggest another column or scheme.
func drawTable(r *rapid.T) string {
	layout := pick(r, "layout", "%[2]s", "%[2]s %[3]s", "%[2]s\t%[3]s\t%[4]s", "%[1]d\t%[2]s\t%[3]s\t%[4]s",
		"%[1]d\t%[2]s\t_\t%[3]s\t_\t_\t0\t_\t_\tNER=%[4]s", "%[1]d\t%[2]s\t_\t_\t_\t_\t0\t_\t_\t_")
	tagSets := [][]string{
		{"O", "B-PER", "I-PER"}, {"O", "O", "I-LOC", "B-LOC", "S-LOC"}, {"O", "U-PER", "M-PER", "_"},
		{"B-NP", "I-NP", "B-PER"}, {"NOUN", "VERB", "NN"}, {"_", "_", "_", "O"},
	}
	first, second := pick(r, "first tags", tagSets...), pick(r, "second tags", tagSets...)
	var text strings.Builder
	for range rapid.IntRange(1, 8).Draw(r, "sentences") {
		text.WriteString(pick(r, "heading", "", "", "", "# sent_id = 1\n", "-DOCSTART- O\n", "-DOCSTART-\n\n", "\n \n", "\ufeff"))
		for i := range rapid.IntRange(1, 4).Draw(r, "words") {
			word := pick(r, "word", "Ana", "Ruíz", "vino", "中", "😀", ".", "#tag", "7")
			fmt.Fprintf(&text, layout+"\n", i+1, word, pick(r, "tag", first...), pick(r, "tag", second...))
		}
		text.WriteString("\n")
	}
	return text.String() + pick(r, "ending", "", "", "", "\n\n", "# the end\n", "2\tstray\tO\tO\n")
}

func drawProse(r *rapid.T) string {
	return drawJoined(r, "Ana ", "vino ", "it", "Sí", "Dr. ", "l'", "n't", "...", ". ", ".", "? ", "3.50 ", "(", ") ", `"`, " ", "我来了。", "😀", "\u0301", "\u00a0", "\u2028", "\ufeff", "\n", "\n\n",
		"[1]", "»", "www.a.b/c?D", "\u200b", "եկավ: ", "a long stretch of words that goes on ")
}

var someSplitting = &corpus.Splitting{Whole: []string{"dr.", "...", "'yan"}, Prefixes: []string{"l'"}, Suffixes: []string{"n't", "'s"}, SplitsHyphens: true, Characters: true}

// learntSplitting has weights for every question, and a contraction that is shorter than its words.
var learntSplitting = func() *corpus.Splitting {
	words := strings.Fields("Ana vi no it t o ( Sí ) 3.50 ) 3.50_Ana Dr . Ana )")
	words[11] = "3.50 Ana"
	wording := &corpus.Wording{Text: "Ana vino it (Sí) 3.50) 3.50 Ana Dr. Ana)", Fused: []corpus.Fused{{Start: 1, End: 3, Text: "vino"}, {Start: 3, End: 6, Text: "it"}}}
	return corpus.LearnSplitting(slices.Repeat([]corpus.Sentence{{Words: words, Wording: wording}}, 3))
}()

func drawSplitting(r *rapid.T) *corpus.Splitting {
	return pick(r, "splitting", nil, someSplitting, someSplitting.ByLine(), learntSplitting)
}

func drawSheet(r *rapid.T) string {
	text := pick(r, "heading", "", "id,word,tag\n", "sep=,\nA small corpus,,\nSentence #,Word,Note\n") +
		drawJoined(r, "1,Ana,B-PER\n", "1,vino,O\n", ",Ruíz,s-per\n", "2,\",\",O\n", "3,中,\"a\nb\"\n", "3,a\n", ",,\n", "\n", "# note\n")
	return strings.ReplaceAll(text, ",", pick(r, "delimiter", ",", ";", "\t"))
}

func drawJSONLines(r *rapid.T) string {
	if rapid.Bool().Draw(r, "raw text") {
		return drawJoined(r, `{"text": "Dr. Bo vino. Sí"}`+"\n", `{"id":1,"text":""}`+"\n", `{"text": "中\n\u00e9", "tokens": 2}`+"\n", "\n")
	}
	return drawJoined(r, cleanJSON, `{"tokens":["a"]}`+"\n", `{"tokens":["a"],"tags":["S-X"],"upos":null}`+"\n", `{"tokens":[]}`+"\n", "\n")
}

func drawDebris(r *rapid.T) string {
	return drawJoined(r, "a", "1", "2", "O", "B-X", "NOUN", "_", "#", "# ", ",", " ", "\t", "\n", "\n", "\r", "\ufeff", "-DOCSTART-", treebank)
}

// drawFile saves a file of any format, valid or not, in any way that a user might.
func drawFile(t *testing.T, r *rapid.T) corpus.File {
	var text string
	var options corpus.File
	switch pick(r, "kind", "table", "prose", "sheet", "JSON", "debris") {
	case "sheet":
		text = drawSheet(r)
	case "JSON":
		text = drawJSONLines(r)
	case "table":
		text, options.Columns = drawTable(r), pick(r, "columns", "", "", "", "", "1", "2,3")
	case "prose":
		text, options.Format = drawProse(r), pick(r, "format", "text", "", "tokens", "paragraphs", "sentences")
	default:
		text, options.Format = drawDebris(r), pick(r, "format", "", "conllu", "columns", "csv", "text", "tokens")
	}
	options.Splitting = drawSplitting(r)
	if rapid.Bool().Draw(r, "no last newline") {
		text = strings.TrimRight(text, "\n")
	}
	text = strings.ReplaceAll(text, "\n", pick(r, "line end", "\n", "\r\n", "\r", "\r\r\n"))

	type saving struct {
		name    string
		encoder encoding.Encoding
	}
	saved := pick(r, "encoding", saving{"", unicode.UTF8}, saving{"", unicode.UTF8BOM},
		saving{"", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}, saving{"latin1", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		saving{"utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		saving{"latin1", charmap.Windows1252}, saving{"", charmap.Windows1252}, saving{"iso-2022-jp", japanese.ISO2022JP})
	text, err := encoding.ReplaceUnsupported(saved.encoder.NewEncoder()).String(text)
	check(r, err)
	options.Encoding = saved.name
	if rapid.IntRange(0, 3).Draw(r, "gzip") == 3 {
		text = gzipped(t, text)
	}
	return save(t, text, options)
}
