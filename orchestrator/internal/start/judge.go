package start

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// judged is how many unlabelled sentences stand in for the labelled ones in a zero-shot run.
const judged = 50

// Choice is how a run came by its starts. It is made once, and recorded.
type Choice struct {
	// Family is the student's start, if that is made of sources.
	Family
	// Encoder is the one that the effort chose, if any. It is the student's start unless a soup of it is.
	Encoder string `json:"encoder,omitempty"`
	// Knowledge is nil if the job could not tell whether that encoder, or the one that the settings name, knows the language.
	Knowledge *Knowledge `json:"knowledge,omitempty"`
	// Families are all the soups, the best first.
	Families []Family `json:"families,omitempty"`
	// Alone is each source's score on the labelled sentences, which none has seen.
	Alone []float64 `json:"alone"`
}

// Family is some sources that were fine-tuned from one encoder.
type Family struct {
	// Sources are the indices of those whose weights are averaged, the best first.
	Sources []int `json:"sources"`
	// Headless are those among them whose heads are left out.
	Headless []int `json:"headless,omitempty"`
	// Score is their soup's.
	Score float64 `json:"score"`
}

// judge scores candidates for the start.
type judge struct {
	finder
	gold  []corpus.Sentence
	alone []float64
}

func (f finder) newJudge(ctx context.Context) (judge, error) {
	j := judge{finder: f, gold: f.Data.Labeled}
	if len(j.gold) == 0 {
		j.gold = slices.Clone(f.Data.Unlabeled[:min(judged, len(f.Data.Unlabeled))])
		mean, err := f.Combine(ctx, aggregation.Uniform, j.gold)
		if err != nil {
			return judge{}, err
		}
		for i, said := range mean {
			j.gold[i].Tags, j.gold[i].Heads = said.Tags, said.Heads
		}
	}
	alone, err := f.Alone(ctx, j.gold)
	for _, predictions := range alone {
		j.alone = append(j.alone, j.score(predictions))
	}
	return j, err
}

func (j judge) score(predictions []corpus.Prediction) float64 {
	return eval.Test{Task: j.Task, Gold: j.gold, SkipsOpen: true}.Score(predictions).Headline()
}

// try takes a forward pass in the precision that the start would be trained in.
func (j judge) try(ctx context.Context, candidate Start) (float64, error) {
	model, err := candidate.Network(j.Task, j.Labels, nil, j.given.Settings.Seed)
	if err != nil {
		return 0, err
	}
	said, err := j.ReadFast(ctx, model, j.gold, "")
	if err != nil {
		return 0, err
	}
	return j.score(said), nil
}

// families makes a soup of the best candidate and its kin, and goes on with those that are no kin of those.
func (j judge) families(ctx context.Context, candidates []int) (families []Family, err error) {
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(j.alone[b], j.alone[a]) })
	for len(candidates) > 0 {
		var family Family
		family, candidates, err = j.kinOf(candidates[0], candidates[1:])
		if err == nil {
			family, err = j.trim(ctx, family)
		}
		if err != nil {
			return nil, err
		}
		families = append(families, family)
	}
	return families, nil
}

// trim drops the worst members until the soup is about as good as the best.
func (j judge) trim(ctx context.Context, family Family) (_ Family, err error) {
	for best := j.alone[family.Sources[0]]; ; family.Sources = family.Sources[:len(family.Sources)-1] {
		family.Score, family.Headless = best, slices.DeleteFunc(family.Headless, func(k int) bool { return !slices.Contains(family.Sources, k) })
		if len(family.Sources) > 1 {
			family.Score, err = j.try(ctx, j.soup(family))
		}
		if err != nil || family.Score >= recipe.SoupShare*best {
			return family, err
		}
	}
}

// kinOf returns a source with the useful others that can be averaged with it, and those that are no kin.
func (j judge) kinOf(best int, others []int) (family Family, strangers []int, err error) {
	family.Sources = []int{best}
	first := j.Sources[best].About().Model
	for _, k := range others {
		other := j.Sources[k].About().Model
		kin, err := first.IsKin(other)
		if err != nil {
			return Family{}, nil, err
		}
		if !kin {
			strangers = append(strangers, k)
		}
		if !kin || j.alone[k] < recipe.UsefulShare*j.alone[best] || j.addsAType(k, best) {
			continue
		}
		fits, err := first.HeadFits(other)
		if err != nil {
			return Family{}, nil, err
		}
		family.Sources = append(family.Sources, k)
		if !fits {
			family.Headless = append(family.Headless, k)
		}
	}
	return family, strangers, nil
}

// addsAType reports whether a source knows an entity type that the best one lacks. In a soup it would be outvoted on that type, so it teaches instead.
func (j judge) addsAType(k, best int) bool {
	own, bests := j.Aligned[k].Mapping.Known(j.Task, j.Labels), j.Aligned[best].Mapping.Known(j.Task, j.Labels)
	return j.Task == corpus.NER && slices.ContainsFunc(dataset.Indices(len(own)), func(label int) bool { return own[label] && !bests[label] })
}
