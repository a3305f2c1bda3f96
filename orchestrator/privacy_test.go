package orchestrator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
)

const marker = "zqmarker"

// hide moves a model to a path with the marker in every part, and notes that path as training scripts do.
func (w *world) hide(model, name string) string {
	hidden := filepath.Join(w.dir, marker, name+marker)
	w.check(os.CopyFS(hidden, os.DirFS(model)))
	var config map[string]any
	w.check(json.Unmarshal(w.read(hidden, "config.json"), &config))
	config["_name_or_path"], config["output_dir"], config["training"] = marker, marker, map[string]string{"data": hidden}
	content, err := json.Marshal(config)
	w.check(err)
	w.check(os.WriteFile(filepath.Join(hidden, "config.json"), content, 0o644))
	return hidden
}

// secret returns a corpus with the marker in its path and in every sentence.
func (w *world) secret(name string, tag tagging) corpus.File {
	path := filepath.Join(w.dir, marker, name+marker)
	firstWords := regexp.MustCompile(`(^|\n\n)(1\t)?w\d+`)
	w.check(os.WriteFile(path, firstWords.ReplaceAll(w.read(w.corpus(8, tag).Path), []byte("${1}${2}"+marker)), 0o644))
	return corpus.File{Path: path}
}

func (w *world) expectNowhere(dir string, secrets ...string) {
	w.Helper()
	files, err := os.ReadDir(dir)
	w.check(err)
	for _, file := range files {
		content := bytes.ToLower(w.read(dir, file.Name()))
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(strings.ToLower(secret))) {
				w.Errorf("%s has %q", file.Name(), secret)
			}
		}
	}
}

func (w *world) expectNotExported(model string, secrets ...string) {
	w.Helper()
	w.expectNowhere(w.export(model, graphs.INT8), secrets...)
	forTraining := orchestrator.ExportTraining{Model: model, Out: w.path()}
	w.check(forTraining.Run(w.Context()))
	w.expectNowhere(forTraining.Out, secrets...)
}

func TestAModelAndItsExportsHoldNoPathAndNoSentence(t *testing.T) {
	for task, tag := range map[corpus.Task]tagging{corpus.NER: entity, corpus.Dep: relation} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			w.encoder = w.hide(w.encoder, "encoder")
			first := w.finetune(w.secret("train", tag))
			first.Out, first.Settings.Epochs, first.MaxUnknown = filepath.Join(w.dir, marker, "source"+marker), 1, 1
			first.Settings.LearningRate = 1e-5 // so that it stays close enough to the encoder to be a start
			_, err := first.Run(t.Context())
			w.check(err)
			w.expectNowhere(first.Out, marker, w.dir)

			for _, method := range []orchestrator.Method{orchestrator.DirectMean, orchestrator.SoftSim, orchestrator.Sub} {
				job := w.transfer(tag, first.Out)
				job.Labeled, job.Unlabeled = []corpus.File{w.secret("labeled", tag)}, []corpus.File{w.secret("unlabeled", tag)}
				job.Dev, job.Test, job.SourceData = w.secret("dev", tag), w.secret("test", tag), first.Train
				job.Method, job.Settings.Epochs, job.MultiView.RefineSteps, job.MaxUnknown = method, 1, 1, 1
				if method == orchestrator.SoftSim {
					job.Start = first.Out
				}
				job.Store, job.Out = filepath.Join(w.dir, marker, "store"), filepath.Join(w.dir, "shared", fmt.Sprint(marker, method))
				for range 2 { // the second finds the run finished
					result, err := job.Run(t.Context())
					w.check(err)
					if !strings.Contains(result.Table(), first.Out) {
						t.Errorf("the table doesn't name the source as the user did:\n%s", result.Table())
					}
				}
				w.expectNowhere(job.Out, marker, w.dir)
				w.tag(job.Out, orchestrator.ModelOptions{View: orchestrator.SourcesView}, vocabulary[:3])
				if method == orchestrator.Sub {
					w.expectNotExported(job.Out, marker, w.dir)
					if card := w.read(job.Out, "README.md"); !bytes.Contains(card, []byte("passes on to this one:\n\n- local source 1, licence unknown")) {
						t.Errorf("the card doesn't name the start:\n%s", card)
					}
				}
			}
		})
	}
}

func TestTheExportOfAReleasedModelHoldsNoPath(t *testing.T) {
	w := released(t)
	w.expectNotExported(w.in("model"), `"folder"`, "../encoder", "../source", w.dir)
}

func TestAModelsSplittingHoldsNoNameAndNoRareWord(t *testing.T) {
	w := newWorld(t, corpus.NER)
	file := w.corpus(8, entity)
	const often, once = "w1 O\nCarlos. B-LOC\naprox. O\nw2 O\n\n", "w1 O\noncol. O\nw2 O\n\n"
	w.check(os.WriteFile(file.Path, append([]byte(strings.Repeat(often, 3)+once), w.read(file.Path)...), 0o644))
	job := w.finetune(file)
	job.Settings.Epochs, job.MaxUnknown = 1, 1
	_, err := job.Run(t.Context())
	w.check(err)
	w.expectNowhere(job.Out, "carlos", "oncol")
	if manifest := w.read(job.Out, "polyview.json"); !bytes.Contains(manifest, []byte(`"aprox."`)) {
		t.Errorf("the common abbreviation is missing:\n%s", manifest)
	}
}
