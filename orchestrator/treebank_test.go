package orchestrator_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// morphology gives the words of the made-up grammar their further columns. An odd noun is a plural, whose lemma starts with v.
func morphology(word int) corpus.Morphology {
	m := corpus.Morphology{Lemma: vocabulary[word], UPOS: universal(word), XPOS: universal(word)[:1], Features: corpus.Empty}
	if m.UPOS == "NOUN" {
		m.Features = "Case=Nom|Number=Sing"
		if word%2 == 1 {
			m.Lemma, m.Features = fmt.Sprint("v", word), "Case=Nom|Number=Plur"
		}
	}
	return m
}

func universal(word int) string { return []string{"VERB", "NOUN", "DET", "ADJ"}[word/10] }

// wholeTreebank has all columns but those whose numbers are given, counted from 1.
func (w *world) wholeTreebank(sentences int, without ...int) corpus.File {
	file := w.treebank(sentences, relation)
	lines := strings.Split(string(w.read(file.Path)), "\n")
	for i, line := range lines {
		if cells := strings.Split(line, "\t"); len(cells) > 1 {
			m := morphology(slices.Index(vocabulary, cells[1]))
			copy(cells[2:], []string{m.Lemma, m.UPOS, m.XPOS, m.Features})
			for _, column := range without {
				cells[column-1] = corpus.Empty
			}
			lines[i] = strings.Join(cells, "\t")
		}
	}
	w.check(os.WriteFile(file.Path, []byte(strings.Join(lines, "\n")), 0o644))
	return file
}

func (w *world) treebankModel(without ...int) (string, *orchestrator.Result) {
	job := w.finetune(w.wholeTreebank(160, without...))
	job.Task, job.Test = corpus.UD, w.wholeTreebank(30)
	result, err := job.Run(w.Context())
	w.check(err)
	return job.Out, result
}

func (w *world) predictText(job orchestrator.Predict, name, content string) string {
	var out bytes.Buffer
	job.Input = corpus.File{Path: name, Content: content}
	w.check(job.Run(w.Context(), &out))
	return out.String()
}

// exportedLemmas returns the likeliest edit of each word, as a program that has only the export finds it.
func (w *world) exportedLemmas(model string, words ...string) (edits []string) {
	exported := w.export(model, graphs.FP32)
	var config struct {
		Scheme ud.Scheme `json:"polyview_treebank"`
	}
	w.check(json.Unmarshal(w.read(exported, "config.json"), &config))
	trained, err := checkpoint.Open(w.Context(), model, nil)
	w.check(err)
	window, labels := trained.Encode(words)[0], config.Scheme.LabelsOf(ud.Lemma)
	row := func(numbers []int64) graphs.Tensor { return graphs.NewTensor(numbers, 1, len(numbers)) }
	inputs := graphs.Tensors{
		"input_ids": row(graphs.Convert[int64](window.Pieces)), "attention_mask": row(slices.Repeat([]int64{1}, len(window.Pieces))),
		"token_type_ids": row(make([]int64, len(window.Pieces))),
	}
	program := graphs.Program{ONNX: w.read(exported, "model.onnx"), Inputs: slices.Collect(maps.Keys(inputs)), Outputs: []string{"lemma_logits"}}
	session, err := runtime.Open(w.Context(), program, runtime.Options{Threads: 1})
	w.check(err)
	outputs, err := session.Run(inputs)
	w.check(errors.Join(err, session.Close()))
	for _, first := range window.Firsts {
		logits := outputs["lemma_logits"].Floats()[int(first)*len(labels):][:len(labels)]
		edits = append(edits, labels[slices.Index(logits, slices.Max(logits))])
	}
	return edits
}

const wholeSentence = `1	w35	w35	ADJ	A	_	2	amod	_	_
2	w13	v13	NOUN	N	Case=Nom|Number=Plur	3	nsubj	_	_
3	w3	w3	VERB	V	_	0	root	_	_
`

func TestOneModelGivesEveryColumnOfATreebank(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	model, result := w.treebankModel()
	if c := result.Columns; result.Target.LAS < 95 || c == nil || c.XPOS == nil || c.Lowest() < 99 {
		t.Fatal(result.Table())
	}
	predict := orchestrator.Predict{Model: model}
	if got := w.predictText(predict, "raw.txt", "w35 w13 w3\n"); !strings.Contains(got, wholeSentence) {
		t.Errorf("from raw text:\n%s", got)
	}
	const begun = "1\tw35\t_\t_\t_\t_\t_\t_\t_\t_\n2\tw13\tmine\t_\t_\t_\t_\t_\t_\t_\n3\tw3\t_\t_\t_\t_\t_\t_\t_\t_\n"
	if got := w.predictText(predict, "begun.conllu", begun); got != wholeSentence {
		t.Errorf("into a treebank:\n%s", got)
	}
	predict.KeepLabels = true
	if got := w.predictText(predict, "begun.conllu", begun); got != strings.Replace(wholeSentence, "v13", "mine", 1) {
		t.Errorf("around a label that is kept:\n%s", got)
	}
	predict = orchestrator.Predict{Model: model, OutputFormat: corpus.FormatJSONL}
	if got := w.predictText(predict, "raw.txt", "w35 w13 w3\n"); !strings.Contains(got, `"upos":["ADJ","NOUN","VERB"],"xpos":["A","N","V"],"feats":["_","Case=Nom|Number=Plur","_"],"lemmas":["w35","v13","w3"]`) {
		t.Errorf("as JSON: %s", got)
	}

	for word, lemma := range w.exportedLemmas(model, "w12", "w13") {
		if want := []string{"lower\t\t\t\t", "lower\tw\tv\t\t"}[word]; lemma != want {
			t.Errorf("the export gives word %d the edit %q", word, lemma)
		}
	}
	for _, scored := range []corpus.Task{corpus.UD, corpus.POS, corpus.Dep} {
		scores, err := orchestrator.Evaluate{Task: scored, Gold: corpus.File{Path: "gold.conllu", Content: wholeSentence}, Model: model}.Run(t.Context())
		w.check(err)
		if written, _ := json.Marshal(scores); scores.Headline() != 100 || scored == corpus.UD && !bytes.Contains(written, []byte(`"blex":100`)) {
			t.Errorf("eval --task %s gives %s", scored, written)
		}
	}

	// It goes on from its own heads, so a single step leaves them right.
	again := w.finetune(w.wholeTreebank(16))
	again.Task, again.Encoder, again.Start, again.Test = corpus.UD, "", model, w.wholeTreebank(30)
	again.Settings.Epochs, again.Settings.LearningRate, again.Settings.HeadRate = 1, 1e-6, 1e-6
	continued, err := again.Run(t.Context())
	w.check(err)
	if c := continued.Columns; min(*c.UPOS, *c.Features, *c.Lemmas) < 99 {
		t.Errorf("as a start: %v", c)
	}
}

func TestAModelLearnsOnlyTheColumnsThatItsSentencesHave(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	model, result := w.treebankModel(5, 6, 7, 8)
	said := w.tag(model, orchestrator.ModelOptions{}, []string{"w13"})[0]
	if result.Task != corpus.POS || said.Heads != nil || !slices.Equal(said.Morphology, []corpus.Morphology{{Lemma: "v13", UPOS: "NOUN"}}) {
		t.Errorf("a model for %s says %v", result.Task, said)
	}
	const glossed = "1\tw13\t_\t_\tnn\tMine=Yes\t_\t_\t_\t_\n"
	if got := w.predictText(orchestrator.Predict{Model: model}, "a.conllu", glossed); got != "1\tw13\tv13\tNOUN\tnn\tMine=Yes\t_\t_\t_\t_\n" {
		t.Errorf("the other columns became %q", got)
	}
}

func TestTaggersAndParsersEachTeachTheirOwnHead(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	parser := w.source(32, relation)
	whole, _ := w.treebankModel()
	w.task = corpus.POS
	tagger := w.source(48, universal)
	w.task = corpus.Dep

	for name, sources := range map[string][]string{"a tagger and a parser": {tagger, parser}, "a model for both": {whole}} {
		job := w.transfer(relation, sources...)
		job.Task, job.Test, job.Start, job.Settings.Epochs = corpus.UD, w.wholeTreebank(30), settings.StartEncoder, 16
		job.Labeled = nil // so only the sources can have taught either
		if result, _ := w.run(job); result.Target.LAS < 90 || result.Columns == nil || *result.Columns.UPOS < 95 || result.Columns.Lemmas != nil {
			t.Errorf("%s:\n%s", name, result.Table())
		}
	}

	// The default run adapts the parser with all heads, and that teaches beside the tagger.
	job := w.transfer(relation, tagger, w.source(32, renaming("amod", "nmod")))
	job.Task, job.Effort, job.Test, job.Labeled = corpus.UD, settings.Standard, w.wholeTreebank(30), []corpus.File{w.wholeTreebank(50)}
	if result, _ := w.run(job); result.Target.LAS < 90 || min(*result.Columns.UPOS, *result.Columns.Lemmas) < 95 || result.Expected == nil {
		t.Errorf("the default run:\n%s", result.Table())
	}

	choose := orchestrator.NewSelect(corpus.UD)
	choose.Sources, choose.Unlabeled, choose.Count, choose.Store = []string{tagger, parser}, job.Unlabeled, 5, job.Store
	var chosen bytes.Buffer
	_, err := choose.Run(t.Context(), &chosen)
	w.check(err)
	read, err := corpus.ReadLabeled(corpus.File{Path: "chosen.conllu", Content: chosen.String()}, corpus.UD)
	w.check(err)
	for _, sentence := range read.Sentences {
		for i, word := range sentence.Words {
			if number := slices.Index(vocabulary, word); sentence.Morphology[i].UPOS != universal(number) || sentence.Tags[i] != relation(number) {
				t.Fatalf("select wrote\n%s", &chosen)
			}
		}
	}
}

func TestATreebankJobNamesWhatDoesNotFit(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	tagger := w.model(32, corpus.UniversalTags)
	spoilt := func(old, with string) corpus.File {
		return corpus.File{Path: "mine.conllu", Content: strings.Replace(wholeSentence, old, with, 1)}
	}
	for want, labeled := range map[string]corpus.File{
		"no source is a parser":              w.wholeTreebank(5),
		`mine.conllu:2: "w13" has the UPOS`:  spoilt("NOUN", "noun"),
		`mine.conllu:2: "w13" has the FEATS`: spoilt("Case=Nom|", "nom|"),
		"no word has a UPOS or a HEAD":       w.wholeTreebank(5, 4, 7, 8),
		"--task ud is for CoNLL-U":           {Path: "mine.txt", Content: "w1 NOUN\n"},
	} {
		job := w.transfer(relation, tagger)
		job.Task, job.Labeled = corpus.UD, []corpus.File{labeled}
		if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, not %s", err, want)
		}
	}
}
