package eval_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// facts are what a corpus says about places in its text, by metric. An F1 is that of two such sets.
type facts map[string]map[string]bool

func (f facts) add(metric string, parts ...any) {
	if f[metric] == nil {
		f[metric] = map[string]bool{}
	}
	f[metric][fmt.Sprintln(parts...)] = true
}

func (f facts) f1(other facts, metric string) float64 {
	shared := 0
	for fact := range f[metric] {
		if other[metric][fact] {
			shared++
		}
	}
	return 200 * float64(shared) / float64(max(1, len(f[metric])+len(other[metric])))
}

// drawSplitting cuts a text anywhere, and labels it at random.
func drawSplitting(t *rapid.T, task corpus.Task, text []rune) (*corpus.Corpus, facts) {
	labels := map[corpus.Task][]string{corpus.NER: {"O", "B-PER", "I-PER", "B-LOC"}, corpus.POS: {"NOUN", "VERB"}, corpus.Dep: {"obj", "obj:x", "det"}}[task]
	c, said := &corpus.Corpus{}, facts{}
	for at := 0; at < len(text); {
		var s corpus.Sentence
		edges := []int{at}
		for words := rapid.IntRange(1, 5).Draw(t, "words"); words > 0 && at < len(text); words-- {
			end := min(len(text), at+rapid.IntRange(1, 2).Draw(t, "length"))
			s.Words, s.Tags = append(s.Words, string(text[at:end])), append(s.Tags, rapid.SampledFrom(labels).Draw(t, "tag"))
			at, edges = end, append(edges, end)
		}
		said.add("Sentences", edges[0], at)
		for i, tag := range s.Tags {
			said.add("Words", edges[i:i+2])
			if task == corpus.POS {
				said.add("headline", edges[i:i+2], tag)
			}
			if task == corpus.Dep {
				head := rapid.IntRange(0, i).Draw(t, "head")
				s.Heads = append(s.Heads, head)
				headEdges := edges[max(0, head-1):min(2*head, head+1)] // none for the root
				said.add("UAS", edges[i:i+2], headEdges)
				said.add("headline", edges[i:i+2], headEdges, tag[:3])
			}
		}
		for _, entity := range corpus.Spans(s.Tags) {
			if task == corpus.NER {
				said.add("headline", edges[entity.Start], edges[entity.End], entity.Type)
			}
		}
		c.Sentences = append(c.Sentences, s)
	}
	return c, said
}

func TestTwoSplittingsAreScoredAsSetsOfOffsets(t *testing.T) {
	for _, task := range []corpus.Task{corpus.NER, corpus.POS, corpus.Dep} {
		t.Run(string(task), rapid.MakeCheck(func(t *rapid.T) {
			text := rapid.SliceOfN(rapid.SampledFrom([]rune("aé")), 1, 25).Draw(t, "text")
			goldCorpus, wanted := drawSplitting(t, task, text)
			gold := eval.Gold{Task: task, Corpus: goldCorpus}
			systems, said := make([]eval.System, 2), make([]facts, 2)
			for k := range systems {
				var predicted *corpus.Corpus
				var err error
				predicted, said[k] = drawSplitting(t, task, text)
				if systems[k], err = gold.Match(predicted, task); err != nil {
					t.Fatal(err)
				}
			}
			test, predictions, err := gold.Test(systems...)
			if err != nil {
				t.Fatal(err)
			}
			for k, system := range systems {
				scores := test.Score(predictions[k])
				got := map[string]float64{"headline": scores.Headline(), "UAS": scores.UAS, "Words": 100, "Sentences": 100}
				for _, metric := range system.Metrics {
					if metric.Name == "Words" || metric.Name == "Sentences" {
						got[metric.Name] = metric.F1
					}
				}
				for name, f1 := range got {
					if want := wanted.f1(said[k], name); math.Abs(f1-want) > 1e-9 {
						t.Errorf("system %d: %s is %v, not %v", k, name, f1, want)
					}
				}
				if scores.Words != goldCorpus.WordCount() || scores.Sentences != len(goldCorpus.Sentences) {
					t.Errorf("counted %d words in %d sentences", scores.Words, scores.Sentences)
				}
			}
		}))
	}
}

// treebankOf writes a sentence whose tokens are like "cat", "do=de+o" or, with entity tags, "do=de/O+o/B-LOC".
func treebankOf(name, tokens string) corpus.File {
	var text strings.Builder
	id := 0
	for token := range strings.FieldsSeq(tokens) {
		if form, words, isRange := strings.Cut(token, "="); isRange {
			fmt.Fprintf(&text, "%d-%d\t%s\t_\t_\t_\t_\t_\t_\t_\t_\n", id+1, id+1+strings.Count(words, "+"), form)
			token = words
		}
		for word := range strings.SplitSeq(token, "+") {
			id++
			form, tag, _ := strings.Cut(word+"/O", "/")
			fmt.Fprintf(&text, "%d\t%s\t_\tX\t_\t_\t%d\tdep\t_\tNER=%s\n", id, form, id-1, strings.TrimSuffix(tag, "/O"))
		}
	}
	return corpus.File{Path: name, Content: text.String() + "\n"}
}

func compareFiles(task corpus.Task, goldFile, systemFile corpus.File) (eval.Scores, error) {
	read := corpus.ReadTreebank
	if task != corpus.UD {
		read = func(file corpus.File) (*corpus.Corpus, error) { return corpus.ReadLabeled(file, task) }
	}
	gold, err := read(goldFile)
	if err != nil {
		return eval.Scores{}, err
	}
	system, err := read(systemFile)
	if err != nil {
		return eval.Scores{}, err
	}
	return eval.Compare(task, gold, system, false)
}

// The counts are those that udtools 0.2.9 gives.
func TestTheWordsOfMultiwordTokensAreAlignedByTheirForms(t *testing.T) {
	for _, c := range []struct {
		gold, system       string
		tokens, words, uas int
	}{
		{"vai do=de+o mar", "vai do mar", 3, 2, 1},
		{"vai do=de+o mar", "vai d o mar", 2, 3, 2},
		{"vai Do=De+o mar", "vai Do=de+O mar", 3, 4, 4},
		{"ab=x+y cd=z+w e", "a bc=y+z de=w+e", 0, 4, 3},
		{"ab=x+y c", "ab=y+x c", 2, 2, 0},
		{"İz=İ+z", "İz=i+z", 1, 1, 0},
		{"ΩΣα=ΩΣ+α", "ΩΣα=ως+α", 1, 2, 2},
	} {
		scores, err := compareFiles(corpus.UD, treebankOf("gold", c.gold), treebankOf("system", c.system))
		if err != nil {
			t.Fatal(err)
		}
		correct := map[string]int{}
		for _, metric := range scores.Metrics {
			correct[metric.Name] = metric.Correct
		}
		if got := []int{correct["Tokens"], correct["Words"], correct["UAS"]}; !cmp.Equal(got, []int{c.tokens, c.words, c.uas}) {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestEntitiesInMultiwordTokens(t *testing.T) {
	for _, c := range []struct {
		gold, system string
		f1           float64
	}{
		{"do=de+o/B-LOC Porto/I-LOC", "do/B-LOC Porto/I-LOC", 100}, // no characters are those of o alone
		{"inRome=in+Rome/B-LOC", "in Ro/B-LOC me/I-LOC", 100},
		{"inRome=in+Rome/B-LOC", "inRome/B-LOC", 0},
		{"xy=a/B-PER+b/B-LOC", "xy=c/B-LOC+d/B-PER+e/B-PER", 80},
		{"do=de+o/B-LOC Porto/I-LOC", "de o/B-LOC Por/I-LOC to/I-LOC", 100}, // the file has the words, and not the token
		{"Ada\u200e/B-PER ran", "Ada/B-PER ran", 100},
	} {
		scores, err := compareFiles(corpus.NER, treebankOf("gold", c.gold), treebankOf("system", c.system))
		if err != nil || scores.F1 != c.f1 {
			t.Errorf("%v: got %v, %v", c, scores.F1, err)
		}
	}
}

func TestWhatCannotBeAlignedIsNamed(t *testing.T) {
	gold := treebankOf("gold", "vai do=de+o mar só")
	misnumbered := treebankOf("system", "vai do=de+o mar só")
	misnumbered.Content = strings.Replace(misnumbered.Content, "2-3", "2-9", 1)
	for _, c := range []struct {
		task   corpus.Task
		system corpus.File
		want   string
	}{
		{corpus.UD, treebankOf("system", "vai do lar só"), `the texts differ: gold:5 has "mar", but system:3 has "lar"`},
		{corpus.UD, treebankOf("system", "vai de o mar só"), `gold:3 has "do", but system:2 has "de"`},
		{corpus.POS, treebankOf("system", "vai de o lar só"), `gold:5 has "mar", but system:4 has "lar"`},
		{corpus.Dep, treebankOf("system", "vai do mar"), `gold:6 has "só", but system:3 ends the file`},
		{corpus.UD, treebankOf("system", "vai do mar so\u0301"), "the same Unicode normal form"},
		{corpus.UD, misnumbered, "system:1: the multiword token 2-9 does not fit"},
		{corpus.UD, treebankOf("system", "vai do=o"+strings.Repeat("+o", 1000)+" mar só"), "more than 1000 words"},
		{corpus.UD, corpus.File{Path: "system", Content: "vai VERB\ndo ADP\n"}, "--task ud is for CoNLL-U"},
	} {
		if _, err := compareFiles(c.task, gold, c.system); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
