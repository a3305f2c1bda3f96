package experiment

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// scratch is a folder for the files that one job reads. It keeps the errors of writing them.
type scratch struct {
	dir string
	err error
}

// withScratch makes the folder, over whatever a killed process left, for the length of the call.
func withScratch(dir string, use func(*scratch) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return errors.Join(use(&scratch{dir: dir}), os.RemoveAll(dir))
}

func (s *scratch) file(name string, t *text) corpus.File {
	if t == nil {
		return corpus.File{}
	}
	file, err := t.write(filepath.Join(s.dir, name+".jsonl"))
	s.err = errors.Join(s.err, err)
	return file
}

func (s *scratch) files(name string, t *text) []corpus.File {
	if t == nil {
		return nil
	}
	return []corpus.File{s.file(name, t)}
}

// finetune returns the job that trains a source.
func (s *scratch) finetune(source *source, options orchestrator.Options, out string) (orchestrator.Finetune, error) {
	job := orchestrator.Finetune{Training: source.job, Train: s.files("train", source.sentences)}
	options.Precision, options.Decode = job.Precision, job.Decode
	job.Options, job.Out = options, out
	return job, s.err
}

// transfer returns a run's job, with the models that its sources have.
func (s *scratch) transfer(r *run, models []string, options orchestrator.Options, out string) (orchestrator.Transfer, error) {
	job := r.job
	options.Precision, options.Decode = job.Precision, job.Decode
	job.Options, job.Out, job.Sources = options, out, models
	job.Labeled, job.Unlabeled = s.files("labeled", r.labeled), s.files("unlabeled", r.unlabeled)
	job.Dev, job.Test = s.file("dev", r.dev), s.file("scored", r.scored)
	if r.dev == r.scored { // a job without a test set is scored on its development set
		job.Test = corpus.File{}
	}
	renamings := map[string]map[string]string{}
	for k, source := range r.sources {
		if r.Method.NeedsSourceData() {
			job.SourceData = append(job.SourceData, s.file(fmt.Sprintf("source%d-%s", k+1, fileName(source.name)), source.sentences))
		}
		switch {
		case len(source.labelMap) == 0:
		case r.Method.NeedsSources():
			renamings[models[k]] = source.labelMap
		case source.isTrained(): // a checkpoint's labels are not those of the corpus
			renamings[job.SourceData[k].Path] = source.labelMap
		}
	}
	if len(renamings) > 0 {
		content, _ := yaml.Marshal(renamings) // strings always do
		job.LabelMap = filepath.Join(s.dir, "label-map.yaml")
		s.err = errors.Join(s.err, os.WriteFile(job.LabelMap, content, 0o644))
	}
	return job, s.err
}

var unsafeInNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// fileName makes a part of a file's name from any name.
func fileName(name string) string {
	return fmt.Sprintf("%.24s", unsafeInNames.ReplaceAllString(name, "_"))
}
