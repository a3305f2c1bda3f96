package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// pricer makes the dry runs of an experiment's jobs.
type pricer struct {
	*runner
	standIns  string                           // a temporary folder
	estimates map[string]orchestrator.Estimate // by shape
	wrong     problems
}

func (p *pricer) priceSource(ctx context.Context, name string, s *source) orchestrator.Estimate {
	job := p.finetune(s, p.out.path(runsDir, "dry-run"))
	job.DryRun, job.SaveEvery = true, 0 // without states, so that OutBytes is what stays
	result, err := job.Run(ctx)
	return p.estimateOf(name, result, err)
}

func (p *pricer) priceRun(ctx context.Context, r *run) orchestrator.Estimate {
	shape := shapeOf(r)
	if _, found := p.estimates[shape]; !found && ctx.Err() == nil {
		var result *orchestrator.Result
		job, err := p.transfer(r, p.out.path(runsDir, "dry-run"), func(s *source) (string, error) { return p.modelOrStandIn(ctx, s) })
		job.DryRun = true
		if err == nil {
			result, err = job.Run(ctx)
		}
		p.estimates[shape] = p.estimateOf(r.workName(), result, err)
	}
	return p.estimates[shape]
}

// estimateOf notes each problem once, and counts it as no time.
func (p *pricer) estimateOf(name string, result *orchestrator.Result, err error) orchestrator.Estimate {
	if err == nil {
		return *result.Estimate
	}
	if !slices.ContainsFunc(p.wrong, func(other string) bool { return strings.HasSuffix(other, err.Error()) }) {
		p.wrong = append(p.wrong, fmt.Sprintf("%s: %s: %v", p.at.file, name, err))
	}
	return orchestrator.Estimate{}
}

// shapeOf is the same for runs that differ only in what takes no time: their samples, seeds, rates and weights.
func shapeOf(r *run) string {
	timed := where(settings.Of(&r.given), func(row settings.Row) bool {
		return row.Name != "seed" && (row.Kind() != reflect.Float64 || row.Name == "mu")
	})
	return recipe.HashOf([]any{r.target.name, r.Method, r.Labeled, r.Unlabeled, r.scored.digest, settings.Rows(timed).Values()})
}

// modelOrStandIn takes for a source that is not trained yet its encoder with an untrained
// head, which costs the same time and disk, and reads the same scripts.
func (p *pricer) modelOrStandIn(ctx context.Context, s *source) (string, error) {
	if p.out.has(s) {
		return p.out.modelOf(s)
	}
	tags := slices.Clone(p.corpora[s.language].labels)
	if mainTask(p.task) == corpus.Dep && len(s.labelMap) == 0 { // without their subtypes, treebanks can share one
		for i, tag := range tags {
			tags[i] = corpus.BaseRelation(tag)
		}
	}
	head, names, from := task.HeadFor(mainTask(p.task)), labels.Target(mainTask(p.task), tags), originName(recipe.Finetune, s.given)
	base := cmp.Or(from.encoder, from.start)
	dir := filepath.Join(p.standIns, "untrained-source-"+recipe.HashOf([]any{base, names, s.labelMap}))
	if host.Exists(dir) {
		return dir, nil
	}
	encoder, err := p.host.Open(ctx, base)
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
	return dir, encoder.Save(dir, head, weights, names, nil)
}
