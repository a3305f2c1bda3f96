package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
)

const treeSheet = "sentence_id,id,word,deprel,head\n1,1,Ana,nsubj,2\n1,2,vino,root,0\n2,1,Sí,root,0\n"

func TestReadPredictions(t *testing.T) {
	for name, test := range map[string]struct {
		task          corpus.Task
		content, want string
	}{
		"our own":    {corpus.NER, `{"words":["a","b"],"labels":["B-PER","O"],"confidences":[0.5,1]}`, "[{[B-PER O] [] [0.5 1] []}]"},
		"a pipeline": {corpus.NER, `{"text":"a b c","entities":[{"entity_group":"PER","score":0.75,"word":"a b","start":0,"end":3}]}`, "[{[B-PER I-PER O] [] [0.75 0.75 0] []}]"},
		"a column":   {corpus.POS, "a NOUN 0.5\nb VERB 1.0\n", "[{[NOUN VERB] [] [0.5 1] []}]"},
		"a sheet":    {corpus.NER, "word;gold;pred;score\na;O;B-LOC;0,25\nb;O;;\n", "[{[B-LOC ?] [] [0.25 0] []}]"},
		"odd tags":   {corpus.POS, "a NOUN\nb SPACE\nc VERB\nd _\ne DET\n", "[{[NOUN SPACE VERB ? DET] [] [] []}]"},
		"junk":       {corpus.NER, "a B-PER\nb maybe\nc O\n", "[{[B-PER ? O] [] [] []}]"},
		"no tree":    {corpus.Dep, `{"tokens":["a","b","c","d"],"head":[2,1,3,9],"deprel":["ROOT","dobj","dep",null]}`, "[{[ROOT dobj dep ?] [2 1 -1 -1] [] []}]"},
	} {
		t.Run(name, func(t *testing.T) {
			_, predictions, err := corpus.ReadPredictions(save(t, test.content, corpus.File{}), test.task)
			check(t, err)
			equal(t, fmt.Sprint(predictions), test.want)
		})
	}
	_, _, err := corpus.ReadPredictions(save(t, "word,tag,score\na,O,93\n", corpus.File{}), corpus.NER)
	wantError(t, err, "in:2: ", "from 0 to 1")
	_, _, err = corpus.ReadPredictions(save(t, "word,tag\na,\n", corpus.File{}), corpus.NER)
	wantError(t, err, "in:2: ", "no tag")
}

func TestOnlyReadPartialLeavesWordsOpen(t *testing.T) {
	for name, test := range map[string]struct {
		task          corpus.Task
		content, want string
	}{
		"entities":     {corpus.NER, "a ?\nb I-PER\nc O\nd I-LOC\ne ?\n", "[? I-PER O B-LOC ?] []"},
		"mostly open":  {corpus.POS, "word,tag\na,?\nb,noun\nc,?\n", "[? NOUN ?] []"},
		"a span":       {corpus.NER, `{"text": "a b c", "label": [[0, 1, "PER"], [2, 3, "?"]]}`, "[B-PER ? O] []"},
		"a treebank":   {corpus.Dep, strings.NewReplacer("3\tcase", "_\t_", "3\tdet", "?\tdet", "nummod", "?").Replace(treebank), "[? det root ?] [-1 -1 0 3]"},
		"a tree sheet": {corpus.Dep, strings.Replace(treeSheet, "nsubj,2", "?,?", 1), "[? root] [-1 0]"},
	} {
		t.Run(name, func(t *testing.T) {
			file := save(t, test.content, corpus.File{})
			c, err := corpus.ReadPartial(file, test.task)
			check(t, err)
			equal(t, fmt.Sprint(c.Sentences[0].Tags, c.Sentences[0].Heads), test.want)
			_, err = corpus.ReadLabeled(file, test.task)
			wantError(t, err, file.Path+":", "remove the sentence")
		})
	}
	_, err := corpus.ReadPartial(save(t, "word,tag\na,B-PER\nb,\n", corpus.File{}), corpus.NER)
	wantError(t, err, "in:3: ", "O for no entity", "? to leave")
	_, err = corpus.ReadPartial(save(t, "1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n", corpus.File{}), corpus.Dep)
	wantError(t, err, "every word is left open")
}

func TestTreesInASheet(t *testing.T) {
	c, err := corpus.ReadLabeled(save(t, strings.Replace(treeSheet, "nsubj,2", "Nsubj,2.0", 1), corpus.File{}), corpus.Dep)
	check(t, err)
	equal(t, summary(c), "Ana/nsubj|vino/root ¶ Sí/root")
	equal(t, c.Sentences[0].Heads, []int{2, 0})
	equal(t, c.Place(1, 0), c.File.Path+":4")
	trees := []corpus.Prediction{{Tags: []string{"nsubj", "root"}, Heads: []int{2, 0}}, {Tags: []string{"root"}, Heads: []int{0}}}
	equal(t, writeTrees(t, readWords(t, "sentence_id,id,word,deprel,head\n1,1,Ana\n1,2,vino,,\n2,1,Sí,x\n", corpus.File{}), trees...), treeSheet)

	_, err = corpus.ReadLabeled(save(t, strings.Replace(treeSheet, "1,2,vino", "1,3,vino", 1), corpus.File{}), corpus.Dep)
	wantError(t, err, "in:3: ", "number the words from 1")
}
