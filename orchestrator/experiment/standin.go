package experiment

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
)

// modelsOrStandIns gives a dry run its sources. For one that is not trained yet it takes the
// encoder with an untrained head, which costs the same time and disk, and reads the same scripts.
func (p *previewer) modelsOrStandIns(ctx context.Context, r *run) (models []string, err error) {
	if !r.Method.NeedsSources() {
		return nil, nil
	}
	for _, s := range r.sources {
		model, ready := p.out.modelOf(s, p.known)
		if !ready {
			if model, err = p.standIn(ctx, s); err != nil {
				return nil, err
			}
		}
		models = append(models, model)
	}
	return models, nil
}

func (p *previewer) standIn(ctx context.Context, s *source) (string, error) {
	tags := p.corpora[s.language].labels
	if p.task == corpus.Dep && len(s.labelMap) == 0 { // without their subtypes, treebanks can share one
		tags = slices.Clone(tags)
		for i, tag := range tags {
			tags[i] = corpus.BaseRelation(tag)
		}
	}
	head, names := task.HeadFor(p.task), labels.Target(p.task, tags)
	dir := filepath.Join(p.dir, "untrained-source-"+recipe{"encoder": s.job.Encoder, "labels": names, "label_map": s.labelMap}.key())
	if exists(dir) {
		return dir, nil
	}
	encoder, err := checkpoint.Open(ctx, s.job.Encoder, nil)
	if err != nil {
		return "", err
	}
	weights, err := encoder.EncoderWeights()
	if err != nil {
		return "", err
	}
	maps.Copy(weights, head.New(encoder.Config.Hidden, len(names), 1))
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	return dir, encoder.Save(dir, head, weights, names)
}
