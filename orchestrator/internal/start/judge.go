package start

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/recipe"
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
	outside, useful, best := 0, 0, slices.Max(append([]float64{0}, c.Alone...))
	for k, alone := range c.Alone {
		if alone < recipe.UsefulShare*best {
			continue
		}
		useful++
		if !slices.Contains(c.Sources, k) {
			outside++
		}
	}
	return max(c.Teachers-c.Score, 0) / max(100-c.Score, 1) * float64(outside) / float64(max(useful, 1))
}

// judge scores candidates for the start.
type judge struct {
	finder
	gold  []corpus.Sentence
	mean  float64
	alone []float64
}

func (f finder) newJudge(ctx context.Context) (judge, error) {
	j := judge{finder: f, gold: f.Data.Labeled}
	if len(f.Sources) == 0 {
		return j, nil
	}
	if len(j.gold) == 0 {
		j.gold = slices.Clone(f.Data.Unlabeled[:min(judged, len(f.Data.Unlabeled))])
	}
	mean, err := f.Combine(ctx, aggregation.Uniform, j.gold)
	if err != nil {
		return judge{}, err
	}
	if len(f.Data.Labeled) == 0 {
		for i, said := range mean {
			j.gold[i].Tags, j.gold[i].Heads = said.Tags, said.Heads
		}
	}
	alone, err := f.Alone(ctx, j.gold)
	for _, predictions := range alone {
		j.alone = append(j.alone, j.score(predictions))
	}
	j.mean = j.score(mean)
	return j, err
}

func (j judge) score(predictions []corpus.Prediction) float64 {
	return eval.Test{Task: j.Task, Gold: j.gold, SkipsOpen: true}.Score(predictions).Headline()
}

// try takes a forward pass in the precision that the start would be trained in.
func (j judge) try(ctx context.Context, candidate Start) (float64, error) {
	model, err := candidate.Network(j.Task, j.Labels, j.given.Settings.Seed)
	if err != nil {
		return 0, err
	}
	said, err := j.ReadFast(ctx, model, j.gold, "")
	if err != nil {
		return 0, err
	}
	return j.score(said), nil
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

// judgeNamed scores a start that the user has named.
func (f finder) judgeNamed(ctx context.Context, named Start) (*Choice, error) {
	j, err := f.newJudge(ctx)
	if err != nil || len(j.gold) == 0 {
		return &Choice{}, err
	}
	score, err := j.try(ctx, named)
	return new(j.choice(nil, score)), err
}

// choose finds the best source among the candidates, and the largest soup of it and its kin that is about as good.
// Without candidates, its choice has no sources.
func (f finder) choose(ctx context.Context, candidates []int) (Choice, error) {
	j, err := f.newJudge(ctx)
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
		candidate, _ := f.chosen(Choice{Sources: soup, Headless: headless}) // a soup opens nothing
		score, err := j.try(ctx, candidate)
		if err != nil || score >= recipe.SoupShare*j.alone[best] {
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
		if !kin || j.alone[k] < recipe.UsefulShare*j.alone[best] {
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
