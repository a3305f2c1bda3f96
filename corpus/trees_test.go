package corpus_test

import (
	"io"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

func writeTrees(t *testing.T, c *corpus.Corpus, trees ...corpus.Prediction) string {
	t.Helper()
	var out strings.Builder
	check(t, c.Write(&out, corpus.Dep, trees))
	return out.String()
}

func TestReadTrees(t *testing.T) {
	for content, heads := range map[string][]int{
		treebank: {3, 3, 0, 3},
		strings.Replace(treebank, "3\tnummod", "0\tnummod", 1): {3, 3, 0, 0},
	} {
		c, err := corpus.ReadLabeled(save(t, content, corpus.File{}), corpus.Dep)
		check(t, err)
		equal(t, summary(c), "de/case|el/det|_/root|26 000/nummod")
		equal(t, c.Sentences[0].Heads, heads)
	}
}

func TestBadTreesNameTheirLine(t *testing.T) {
	for want, change := range map[string][2]string{
		`in:4: "el" has no HEAD`:      {"3\tdet", "_\tdet"},
		`in:4: the HEAD "2.1"`:        {"3\tdet", "2.1\tdet"},
		`in:4: "el" has no DEPREL`:    {"3\tdet", "3\t_"},
		`in:4: the DEPREL "det x"`:    {"3\tdet", "3\tdet x"},
		`in:4: "el" has the head 5`:   {"3\tdet", "5\tdet"},
		`in:4: "el" has the head -1`:  {"3\tdet", "-1\tdet"},
		`in:4: "el" is its own head`:  {"3\tdet", "2\tdet"},
		`in:6: "_" is in a cycle`:     {"0\troot", "4\troot"},
		"in:1: this reads as columns": {treebank, clean},
		"in:1: this reads as text":    {treebank, "Ana vino ayer.\n"},
	} {
		_, err := corpus.ReadLabeled(save(t, strings.Replace(treebank, change[0], change[1], 1), corpus.File{}), corpus.Dep)
		wantError(t, err, want)
	}
	_, err := corpus.ReadLabeled(save(t, treebank, corpus.File{Columns: "2,4"}), corpus.Dep)
	wantError(t, err, "--columns")
	_, _, err = corpus.ReadScored(save(t, treebank, corpus.File{}), corpus.Dep)
	wantError(t, err, "--pred or --model")
}

func TestWriteTrees(t *testing.T) {
	const (
		before = "0.1\tx\t_\t_\t_\t_\t_\t_\t0:root\t_\n"
		after  = "2.1\ty\t_\t_\t_\t_\t_\t_\t1:conj\t_\n"
		token  = "1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n"
		input  = "# c\n" + before + token + "1\ta\tl\tX\t_\t_\t0\troot\t0:root\tM=1\n2\tb\t_\t_\t_\t_\t_\t_\t_\t_\n" + after + "\n"
		output = "# c\n# empty_node = " + before + "# empty_node = " + after + token +
			"1\ta\tl\tX\t_\t_\t2\tnmod:poss\t_\tM=1\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
		fresh = "# sent_id = 1\n# text = a b\n1\ta\t_\t_\t_\t_\t2\tnmod:poss\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
	)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	tree := corpus.Prediction{Tags: []string{"nmod:poss", "root"}, Heads: []int{2, 0}}
	for content, want := range map[string]string{
		input:                    output,
		output:                   output,
		windows(input):           windows(output),
		strings.TrimSpace(input): strings.TrimSuffix(output, "\n"),
		"a b\n":                  fresh,
		"a B-PER\nb O\n":         fresh,
	} {
		equal(t, writeTrees(t, readWords(t, content, corpus.File{}), tree), want)
	}

	var out strings.Builder
	check(t, readWords(t, input, corpus.File{}).WriteJSONL(&out, corpus.Dep, []corpus.Prediction{tree}))
	equal(t, out.String(), `{"words":["a","b"],"labels":["nmod:poss","root"],"heads":[2,0]}`+"\n")

	file := save(t, input+input, corpus.File{})
	whole, err := corpus.ReadWords(file)
	check(t, err)
	stream, err := corpus.OpenStreamSized(file, 1, 1, 40)
	check(t, err)
	equal(t, outcomeOf(partsOf(t, stream)...), outcomeOf(whole))
	check(t, stream.Close())
}

func TestOnlyTreesWithOneRootAreWritten(t *testing.T) {
	c := readWords(t, "a b c\n", corpus.File{})
	for want, heads := range map[string][]int{
		"0 predicted heads":    nil,
		`"c" is a second root`: {0, 1, 0},
		"cycle":                {0, 3, 2},
		"has the head 4":       {0, 1, 4},
	} {
		trees := []corpus.Prediction{{Tags: []string{"root", "dep", "dep"}, Heads: heads}}
		wantError(t, c.Write(io.Discard, corpus.Dep, trees), want)
		wantError(t, c.WriteJSONL(io.Discard, corpus.Dep, trees), want)
	}
}
