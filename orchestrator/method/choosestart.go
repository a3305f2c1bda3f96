package method

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/start"
	"github.com/polyview/polyview/orchestrator/training"
)

// judged is how many unlabelled sentences stand in for the labelled ones in a zero-shot run.
const judged = 50

// Choice is how a run came by its start. It is made once, and recorded.
type Choice struct {
	// Sources are the indices of those whose weights are averaged, the best first.
	Sources []int `json:"sources"`
	// Headless are those among them whose heads are left out.
	Headless []int `json:"headless,omitempty"`
	// Score is the start's on the labelled sentences, which no source has seen.
	Score float64 `json:"score"`
	// Teachers is the better of the sources' mean and the best source that is not in the start, and Alone is each source's.
	Teachers float64   `json:"teachers"`
	Alone    []float64 `json:"alone"`
}

// Lack is the share of the start's errors that teaching may mend, from 0 to 1. What the members of a
// soup know is in it already, so its teachers' lead counts only as far as it comes from others.
func (c Choice) Lack() float64 {
	outside, useful, best := 0, 0, slices.Max(c.Alone)
	for k, alone := range c.Alone {
		if alone < usefulShare*best {
			continue
		}
		useful++
		if !slices.Contains(c.Sources, k) {
			outside++
		}
	}
	return max(c.Teachers-c.Score, 0) / max(100-c.Score, 1) * float64(outside) / float64(useful)
}

// judge scores candidates for the start.
type judge struct {
	Spec
	gold  []corpus.Sentence
	mean  float64
	alone []float64
}

func (s Spec) newJudge(ctx context.Context) (judge, error) {
	j := judge{Spec: s, gold: s.Data.Labeled}
	if len(s.Sources) == 0 {
		return j, nil
	}
	if len(j.gold) == 0 {
		j.gold = slices.Clone(s.Data.Unlabeled[:min(judged, len(s.Data.Unlabeled))])
	}
	mean, err := s.Combine(ctx, aggregation.Uniform, j.gold)
	if err != nil {
		return judge{}, err
	}
	if len(s.Data.Labeled) == 0 {
		for i, said := range mean {
			j.gold[i].Tags, j.gold[i].Heads = said.Tags, said.Heads
		}
	}
	alone, err := s.Alone(ctx, j.gold)
	for _, predictions := range alone {
		j.alone = append(j.alone, j.score(predictions))
	}
	j.mean = j.score(mean)
	return j, err
}

func (j judge) score(predictions []corpus.Prediction) float64 {
	return dataset.ScoreSettled(j.Task, j.gold, predictions)
}

// try takes a forward pass in the precision that the start would be trained in.
func (j judge) try(ctx context.Context, candidate start.Start) (float64, error) {
	weights, err := candidate.Weights(j.Head(), j.Labels, j.Settings.Settings.Seed)
	if err != nil {
		return 0, err
	}
	config := candidate.Encoder.Config
	target := &encoder.Encoder{Config: config, Weights: weights, Precision: training.ChoosePrecision(j.Settings.Engine, j.Host.Precision, config, j.Host.Runtime)}
	j.Start = candidate
	read, err := j.Read(ctx, network.Network{Head: j.Head(), Target: target}, j.gold, "")
	if err != nil {
		return 0, err
	}
	return j.score(read.Target), nil
}

func (j judge) choice(sources []int, score float64) Choice {
	teachers := j.mean
	for k, alone := range j.alone {
		if !slices.Contains(sources, k) {
			teachers = max(teachers, alone)
		}
	}
	return Choice{Sources: sources, Score: score, Teachers: teachers, Alone: j.alone}
}

// SoupOf returns the start that averages those sources.
func (s Spec) SoupOf(sources, headless []int) start.Start {
	var members []start.Member
	for _, k := range sources {
		members = append(members, start.Member{Model: s.Sources[k].About().Model, Mapping: s.Aligned[k].Mapping, Headless: slices.Contains(headless, k)})
	}
	return start.Soup(members...)
}

// Judge scores a start that the user has named.
func (s Spec) Judge(ctx context.Context, given start.Start) (Choice, error) {
	j, err := s.newJudge(ctx)
	if err != nil || len(j.gold) == 0 {
		return Choice{}, err
	}
	score, err := j.try(ctx, given)
	return j.choice(nil, score), err
}

// ChooseStart finds the best source among the candidates, and the largest soup of it and its kin that is about as good.
// Without candidates, its choice has no sources.
func (s Spec) ChooseStart(ctx context.Context, candidates []int) (Choice, error) {
	j, err := s.newJudge(ctx)
	if err != nil || len(candidates) == 0 {
		return j.choice(nil, 0), err
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(j.alone[b], j.alone[a]) })
	best := candidates[0]
	soup, headless, err := j.kinOf(best, candidates[1:])
	if err != nil {
		return Choice{}, err
	}
	for ; len(soup) > 1; soup = soup[:len(soup)-1] {
		score, err := j.try(ctx, s.SoupOf(soup, headless))
		if err != nil || score >= soupShare*j.alone[best] {
			choice := j.choice(soup, score)
			choice.Headless = slices.DeleteFunc(headless, func(k int) bool { return !slices.Contains(soup, k) })
			return choice, err
		}
	}
	return j.choice(soup, j.alone[best]), nil
}

// kinOf returns the best source and the useful others that can be averaged with it, and those of them whose heads can't.
func (j judge) kinOf(best int, others []int) (soup, headless []int, err error) {
	soup, first := []int{best}, j.Sources[best].About().Model
	for _, k := range others {
		other := j.Sources[k].About().Model
		kin, err := first.IsKin(other)
		if err != nil {
			return nil, nil, err
		}
		if !kin || j.alone[k] < usefulShare*j.alone[best] {
			continue
		}
		fits, err := first.HeadFits(other)
		if err != nil {
			return nil, nil, err
		}
		soup = append(soup, k)
		if !fits {
			headless = append(headless, k)
		}
	}
	return soup, headless, nil
}

// usefulShare of the best source's score tells a weak source from a useless one.
const usefulShare = 0.5

// soupShare is how much of its best member's score a soup must keep. One that is a little behind
// before training is ahead after it; one of models that have drifted too far apart is far behind.
const soupShare = 0.8
