package orchestrator

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
)

// trustSample is how many training sentences give the mean weights when nothing is scored.
const trustSample = 300

// viewScores holds nil for a view that the network lacks.
type viewScores struct {
	target, aggregated *eval.Scores
	trust              []float64 // each source's mean α over the words
}

// score fills in the final table.
func (r *transferRun) score(ctx context.Context) (err error) {
	var sentences []*sentence
	r.result.ScoredOn, sentences = r.data.scored()
	var views viewScores
	if len(sentences) > 0 {
		views, err = r.scoreViews(ctx, sentences, r.stage("scoring", "sentences", len(sentences)))
	} else if r.network.Sources != nil && r.network.Target != nil {
		trained := slices.Concat(r.data.unlabeled, r.data.labeled)
		_, views.trust, err = r.tagViews(ctx, trained[:min(trustSample, len(trained))], func(int) {})
	}
	if err != nil {
		return err
	}
	r.result.Target, r.result.Aggregated = views.target, views.aggregated
	for k, source := range r.sources {
		row := SourceResult{Name: source.checkpoint.Name, Scores: r.scoreSource(k, sentences)}
		if views.trust != nil {
			row.Weight = &views.trust[k]
		}
		r.result.Sources = append(r.result.Sources, row)
	}
	return nil
}

func (r *transferRun) scoreSource(k int, sentences []*sentence) *eval.Scores {
	aligner := aggregation.NewAligner(r.Task, r.sources[k].Source, r.labels)
	decoder := task.NewDecoder(r.Task, r.labels, r.Decode)
	var tags [][]string
	for _, s := range sentences {
		tags = append(tags, decoder.Decode(aligner.Align(s.soft[k].Probabilities)).Tags)
	}
	return r.scoreTags(sentences, tags)
}

func (r *transferRun) scoreViews(ctx context.Context, sentences []*sentence, advance func(int)) (viewScores, error) {
	tags, trust, err := r.tagViews(ctx, sentences, advance)
	if err != nil {
		return viewScores{}, err
	}
	return viewScores{r.scoreTags(sentences, tags[network.Target]), r.scoreTags(sentences, tags[network.Aggregated]), trust}, nil
}

// tagViews returns the tags from each view that the network has, and the sources' mean weights.
func (r *transferRun) tagViews(ctx context.Context, sentences []*sentence, advance func(int)) (tags map[network.Part][][]string, trust []float64, err error) {
	var parts []network.Part
	tags = map[network.Part][][]string{}
	if r.network.Target != nil {
		parts, tags[network.Target] = append(parts, network.Target), make([][]string, len(sentences))
	}
	if r.network.Sources != nil {
		parts, tags[network.Aggregated] = append(parts, network.Aggregated, network.Trust), make([][]string, len(sentences))
		trust = make([]float64, len(r.sources))
	}
	frozen, err := r.network.Freeze(ctx, r.runtime(), parts...)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()

	decoder, words := task.NewDecoder(r.Task, r.labels, r.Decode), 0
	err = frozen.Read(ctx, examplesOf(sentences, r.encoder), func(i int, reading network.Reading) {
		for view := range tags {
			tags[view][i] = decoder.Decode(reading[view]).Tags
		}
		for at, weight := range reading[network.Trust] {
			trust[at%len(trust)] += float64(weight)
		}
		words += len(sentences[i].Words)
		advance(1)
	})
	for k := range trust {
		trust[k] /= float64(words)
	}
	return tags, trust, err
}

func (r *transferRun) scoreTags(sentences []*sentence, tags [][]string) *eval.Scores {
	if tags == nil {
		return nil
	}
	scores := eval.Score(r.Task, tagsOf(sentences), tags)
	return &scores
}
